// The steps of the match, unpacked one reel at a time.

/** @import { Edits, Frame, Item, RawReel, Step, Summary } from "./types.js" */

const REELS_KEPT = 6;

/** @param {Element} block */
export async function unpackBlock(block) {
  const bytes = Uint8Array.from(atob(block.textContent ?? ""), (byte) => byte.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/**
 * The frames of a track.
 * @template Entry
 * @param {Edits} frames
 * @param {Entry[]} fresh
 */
function unroll(frames, fresh) {
  /** @type {Entry[]} */
  let latest = [];
  let taken = 0;
  return frames.map((edits) => {
    const frame = [];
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

/**
 * @template Track
 * @param {{views: number[], tracks: Track[]}} shared
 * @param {number} view
 */
const trackOf = ({ views, tracks }, view) => tracks[views[view]];

class Reel {
  /**
   * @param {RawReel} raw
   * @param {Map<string, number>} lookNumbers numbers that equal looks of all reels share
   */
  constructor(raw, lookNumbers) {
    this.raw = raw;
    const [words, looks, [look, id, facing, enter, points]] = raw;
    const lookKeys = looks.map((look) => {
      const text = JSON.stringify(look);
      if (!lookNumbers.has(text)) lookNumbers.set(text, lookNumbers.size);
      return lookNumbers.get(text);
    });
    /** @type {Item[]} */
    this.items = look.map((_, n) => ({
      look: looks[look[n]],
      id: words[id[n]],
      facing: facing[n],
      enter: enter[n],
      points: points[n],
      key: `${lookKeys[look[n]]} ${facing[n]} ${points[n]} ${words[id[n]]}`,
    }));
    /** @type {Frame[][]} */
    this.views = [];
  }

  /** @param {number[]} strides */
  itemsAt(strides) {
    let at = 0;
    return strides.map((stride) => {
      at += stride;
      return this.items[at];
    });
  }

  /**
   * @param {number} view
   * @returns {Frame[]}
   */
  frames(view) {
    if (this.views[view]) return this.views[view];
    const [words, , , stageTracks, itemTracks, factTracks, privateNames] = this.raw;
    const [itemEdits, strides] = trackOf(itemTracks, view);
    const [factEdits, names, values] = trackOf(factTracks, view);
    const freshItems = this.itemsAt(strides);
    const freshFacts = names.map((name, n) => ({ name: words[name], value: words[values[n]] }));
    const unseen = new Set(
      freshFacts.filter(({ name }) => view > 0 && privateNames.includes(name.split("(")[0])),
    );
    const [items, facts] = [unroll(itemEdits, freshItems), unroll(factEdits, freshFacts)];
    const stages = unroll(...trackOf(stageTracks, view));
    this.views[view] = stages.map(([stage], n) => ({
      stage,
      items: items[n],
      facts: facts[n].filter((fact) => !unseen.has(fact)),
    }));
    return this.views[view];
  }

  /**
   * @param {number} index
   * @returns {Step}
   */
  step(index) {
    const [words, , , , , , , [lines, names, values], omitted, decisions] = this.raw;
    return {
      decisions: decisions[index].map(([seat, move, fuel, marks]) => {
        return { seat, move, fuel, marks: this.itemsAt(marks) };
      }),
      firings: lines[index].map((line, n) => {
        return { line, name: words[names[index][n]], value: words[values[index][n]] };
      }),
      omitted: omitted[index],
    };
  }
}

export class Film {
  /**
   * @param {Summary} summary
   * @param {Element[]} blocks
   */
  constructor(summary, blocks) {
    this.summary = summary;
    this.blocks = blocks;
    /** @type {Map<number, Reel>} */
    this.reels = new Map();
    /** @type {Map<string, number>} */
    this.lookNumbers = new Map();
  }

  /**
   * Makes the steps around `step` readable, as far as the largest pace reaches.
   * @param {number} step
   */
  async load(step) {
    for (const near of [step - 65, step + 65]) {
      const [number] = this.locate(near);
      const reel =
        this.reels.get(number) ??
        new Reel(await unpackBlock(this.blocks[number]), this.lookNumbers);
      // A map keeps the order of insertion, so its first key is the one unused for longest.
      this.reels.delete(number);
      this.reels.set(number, reel);
    }
    for (const number of [...this.reels.keys()].slice(0, -REELS_KEPT)) this.reels.delete(number);
  }

  /**
   * The reel of the nearest step that there is, and the step's place in it.
   * @param {number} step
   */
  locate(step) {
    const { steps, reelSteps } = this.summary;
    const nearest = Math.max(0, Math.min(step, steps));
    return [Math.floor(nearest / reelSteps), nearest % reelSteps];
  }

  /**
   * The state after `step`.
   * @param {number} step
   * @param {number} view
   */
  frame(step, view) {
    const [number, index] = this.locate(step);
    return /** @type {Reel} */ (this.reels.get(number)).frames(view)[index];
  }

  /**
   * What happened in `step`.
   * @param {number} step
   */
  step(step) {
    const [number, index] = this.locate(step);
    return /** @type {Reel} */ (this.reels.get(number)).step(index);
  }
}
