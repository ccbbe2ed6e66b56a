// What lies between two steps.

import { distance, mix, unit } from "./space.ts";
import type { Figure, Frame, Point, Sprite } from "./types.ts";

/** What a step does: where each figure that leaves goes, if anywhere, and which are new. */
type Change = { goes: Map<string, Figure | undefined>; comes: Set<Figure> };

const changes: WeakMap<Frame, Change> = new WeakMap();

function nearest(figures: Iterable<Figure>, point: Point) {
  let found: Figure | undefined;
  let least = Infinity;
  for (const figure of figures) {
    const away = distance(figure.points[0], point);
    if (away < least) [found, least] = [figure, away];
  }
  return found;
}

/** A figure that leaves becomes the nearest arriving one of the same identity. */
function changeOf(before: Frame, after: Frame): Change {
  const known = before === after ? undefined : changes.get(before);
  if (known) return known;
  const [old, kept] = [before, after].map(({ figures }) => new Set(figures.map(({ key }) => key)));
  const comes = new Set(after.figures.filter(({ key }) => !old.has(key)));
  const arriving: Map<string, Set<Figure>> = new Map();
  for (const figure of comes) {
    if (figure.id) arriving.set(figure.id, (arriving.get(figure.id) ?? new Set()).add(figure));
  }
  const goes = new Map();
  for (const { id, key, points } of before.figures.filter(({ key }) => !kept.has(key))) {
    const successor = nearest(arriving.get(id) ?? [], points[0]);
    goes.set(key, successor);
    if (!successor) continue;
    comes.delete(successor);
    arriving.get(id)?.delete(successor);
  }
  if (before !== after) changes.set(before, { goes, comes });
  return { goes, comes };
}

export function still({ look, points, facing }: Figure, presence = 1): Sprite {
  return { look, points, spine: points, facing, presence };
}

/** The length over which a look tapers, as in `scene/picture.rs`. */
const TAPER_LENGTH = 400;

/** For each point of a line, the share of its full size that a look has there. */
export function scalesOf(points: Point[], taper: number) {
  const scales = points.map(() => 1);
  for (let n = points.length - 1, left = TAPER_LENGTH; n > 0 && left > 0; n--) {
    scales[n] -= (taper / 100) * (left / TAPER_LENGTH) ** 2;
    left -= distance(points[n], points[n - 1]);
  }
  return scales;
}

function tween(from: Figure, to: Figure, progress: number): Sprite {
  const nth = ({ points }: Figure, n: number): Point => points[Math.min(n, points.length - 1)];
  const points = [];
  const spine = [];
  for (let n = 0; n < Math.max(from.points.length, to.points.length); n++) {
    // Where each point takes the place of the one before, the line slides round its corners.
    if (n > 0 && distance(nth(to, n), nth(from, n - 1)) === 0) spine.push(nth(to, n));
    points.push(mix(nth(from, n), nth(to, n), progress));
    spine.push(points[n]);
  }
  const facing = mix(unit(from.facing), unit(to.facing), Math.min(1, progress * 2.5));
  return { look: (progress < 0.5 ? from : to).look, points, spine, facing, presence: 1 };
}

/**
 * The picture at `time`, which counts steps. A move ends exactly at its step, and begins up to
 * `pace` steps earlier, but not before the figure's previous move has ended.
 */
export function spritesAt(frameAt: (step: number) => Frame, time: number, pace: number) {
  const now = Math.floor(time);
  const { figures } = frameAt(now);
  if (time === now && pace === 1) return figures.map((figure) => still(figure));
  const changeIn = (step: number): Change => changeOf(frameAt(step - 1), frameAt(step));
  const ahead = Array.from({ length: pace }, (_, n) => changeIn(now + 1 + n));

  const sprites = figures.map((figure) => {
    const wait = ahead.findIndex(({ goes }) => goes.has(figure.key));
    const successor = ahead[wait]?.goes.get(figure.key);
    if (!successor) return still(figure, wait === 0 ? now + 1 - time : 1);
    const end = now + 1 + wait;
    const wasThere = (step: number) =>
      step >= 0 && frameAt(step).figures.some(({ key }) => key === figure.key);
    let start = now;
    while (start > end - pace && wasThere(start - 1)) start--;
    return tween(figure, successor, (time - start) / (end - start));
  });
  frameAt(now + 1).figures.forEach((figure, index) => {
    if (!ahead[0].comes.has(figure)) return;
    const entering =
      figure.enter && tween({ ...figure, points: [figure.enter] }, figure, (time - now) ** 2);
    sprites.splice(index, 0, entering ?? still(figure, time - now));
  });
  return sprites;
}
