// The steps of the match, unpacked one chunk at a time.

import type { Edits, Figure, Frame, RawChunk, SharedLists, Step, Summary } from "./types.ts";

const CHUNKS_KEPT = 6;

export async function unpackBlock(block: Element) {
  const bytes = Uint8Array.from(atob(block.textContent ?? ""), (byte) => byte.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** The frames of a list that changes from step to step. */
function unroll<Entry>(frames: Edits, fresh: Entry[]) {
  let latest: Entry[] = [];
  let taken = 0;
  return frames.map((edits) => {
    const frame: Entry[] = [];
    let at = 0;
    for (const [skip, length, count] of edits) {
      at += skip;
      for (let n = 0; n < length; n++) frame.push(latest[at++]);
      for (let n = 0; n < count; n++) frame.push(fresh[taken++]);
    }
    latest = frame;
    return frame;
  });
}

const listOf = <List>({ views, lists }: SharedLists<List>, view: number) =>
  lists[views[Math.min(view, views.length - 1)]];

class Chunk {
  raw: RawChunk;
  figures: Figure[];
  views: Frame[][] = [];

  /** Equal looks of all chunks share a number in `lookNumbers`. */
  constructor(raw: RawChunk, lookNumbers: Map<string, number>) {
    this.raw = raw;
    const [words, looks, [look, id, facing, enter, points]] = raw;
    const lookKeys = looks.map((look) => {
      const text = JSON.stringify(look);
      if (!lookNumbers.has(text)) lookNumbers.set(text, lookNumbers.size);
      return lookNumbers.get(text);
    });
    this.figures = look.map((_, n) => ({
      look: looks[look[n]],
      id: words[id[n]],
      facing: facing[n],
      enter: enter[n],
      points: points[n],
      key: `${lookKeys[look[n]]} ${facing[n]} ${points[n]} ${words[id[n]]}`,
    }));
  }

  figuresAt(strides: number[]) {
    let at = 0;
    return strides.map((stride) => {
      at += stride;
      return this.figures[at];
    });
  }

  frames(view: number): Frame[] {
    if (this.views[view]) return this.views[view];
    const [words, , , settingsLists, figureLists, factLists, privateNames] = this.raw;
    const [figureEdits, strides] = listOf(figureLists, view);
    const [factEdits, names, values] = listOf(factLists, view);
    const freshFigures = this.figuresAt(strides);
    const freshFacts = names.map((name, n) => ({ name: words[name], value: words[values[n]] }));
    const unseen = new Set(
      freshFacts.filter(({ name }) => view > 0 && privateNames.includes(name.split("(")[0])),
    );
    const [figures, facts] = [unroll(figureEdits, freshFigures), unroll(factEdits, freshFacts)];
    const allSettings = unroll(...listOf(settingsLists, view));
    this.views[view] = allSettings.map(([settings], n) => ({
      settings,
      figures: figures[n],
      facts: facts[n].filter((fact) => !unseen.has(fact)),
    }));
    return this.views[view];
  }

  step(index: number): Step {
    const [words, , , , , , , [lines, names, values], omitted, decisions] = this.raw;
    return {
      decisions: decisions[index].map(([seat, move, fuel, marks]) => {
        return { seat, move, fuel, marks: this.figuresAt(marks) };
      }),
      firings: lines[index].map((line, n) => {
        return { line, name: words[names[index][n]], value: words[values[index][n]] };
      }),
      omitted: omitted[index],
    };
  }
}

export class StepStore {
  summary: Summary;
  blocks: Element[];
  chunks = new Map<number, Chunk>();
  lookNumbers = new Map<string, number>();

  constructor(summary: Summary, blocks: Element[]) {
    this.summary = summary;
    this.blocks = blocks;
  }

  /** Makes the steps around `step` readable, as far as the largest pace reaches. */
  async load(step: number) {
    for (const near of [step - 65, step + 65]) {
      const [number] = this.locate(near);
      const chunk =
        this.chunks.get(number) ??
        new Chunk(await unpackBlock(this.blocks[number]), this.lookNumbers);
      // A map keeps the order of insertion, so its first key is the one unused for longest.
      this.chunks.delete(number);
      this.chunks.set(number, chunk);
    }
    for (const number of [...this.chunks.keys()].slice(0, -CHUNKS_KEPT)) this.chunks.delete(number);
  }

  /** The chunk of the nearest step that there is, and the step's place in it. */
  locate(step: number) {
    const { steps, chunkSteps } = this.summary;
    const nearest = Math.max(0, Math.min(step, steps));
    return [Math.floor(nearest / chunkSteps), nearest % chunkSteps];
  }

  /** The state after `step`. */
  frame(step: number, view: number) {
    const [number, index] = this.locate(step);
    return (this.chunks.get(number) as Chunk).frames(view)[index];
  }

  /** What happened in `step`. */
  step(step: number) {
    const [number, index] = this.locate(step);
    return (this.chunks.get(number) as Chunk).step(index);
  }
}
