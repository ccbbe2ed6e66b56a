// What lies between two steps.

/** @import { Frame, Item, Point, Sprite } from "./types.js" */
import { distance, mix, unit } from "./space.js";

/**
 * What a step does: where each item that leaves goes, if anywhere, and which items are new.
 * @typedef {{goes: Map<string, Item | undefined>, comes: Set<Item>}} Change
 */

/** @type {WeakMap<Frame, Change>} */
const changes = new WeakMap();

/**
 * @param {Iterable<Item>} items
 * @param {Point} point
 */
function nearest(items, point) {
  let found;
  let least = Infinity;
  for (const item of items) {
    const away = distance(item.points[0], point);
    if (away < least) [found, least] = [item, away];
  }
  return found;
}

/**
 * An item that leaves becomes the nearest arriving one of the same identity.
 * @param {Frame} before
 * @param {Frame} after
 * @returns {Change}
 */
function changeOf(before, after) {
  const known = before === after ? undefined : changes.get(before);
  if (known) return known;
  const [old, kept] = [before, after].map(({ items }) => new Set(items.map(({ key }) => key)));
  const comes = new Set(after.items.filter(({ key }) => !old.has(key)));
  /** @type {Map<string, Set<Item>>} */
  const arriving = new Map();
  for (const item of comes) {
    if (item.id) arriving.set(item.id, (arriving.get(item.id) ?? new Set()).add(item));
  }
  const goes = new Map();
  for (const { id, key, points } of before.items.filter(({ key }) => !kept.has(key))) {
    const heir = nearest(arriving.get(id) ?? [], points[0]);
    goes.set(key, heir);
    if (!heir) continue;
    comes.delete(heir);
    arriving.get(id)?.delete(heir);
  }
  if (before !== after) changes.set(before, { goes, comes });
  return { goes, comes };
}

/**
 * @param {Item} item
 * @returns {Sprite}
 */
export function still({ look, points, facing }, presence = 1) {
  return { look, points, spine: points, facing, presence };
}

/** The length over which a look tapers, as in `scene/picture.rs`. */
const TAPER_LENGTH = 400;

/**
 * For each point of a line, the share of its full size that a look has there.
 * @param {Point[]} points
 * @param {number} taper
 */
export function girthsOf(points, taper) {
  const girths = points.map(() => 1);
  for (let n = points.length - 1, left = TAPER_LENGTH; n > 0 && left > 0; n--) {
    girths[n] -= (taper / 100) * (left / TAPER_LENGTH) ** 2;
    left -= distance(points[n], points[n - 1]);
  }
  return girths;
}

/**
 * @param {Item} from
 * @param {Item} to
 * @param {number} progress
 * @returns {Sprite}
 */
function tween(from, to, progress) {
  /** @type {(item: Item, n: number) => Point} */
  const nth = ({ points }, n) => points[Math.min(n, points.length - 1)];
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
 * `pace` steps earlier, but not before the item's previous move has ended.
 * @param {(step: number) => Frame} frameAt
 * @param {number} time
 * @param {number} pace
 */
export function spritesAt(frameAt, time, pace) {
  const now = Math.floor(time);
  const { items } = frameAt(now);
  if (time === now && pace === 1) return items.map((item) => still(item));
  /** @type {(step: number) => Change} */
  const changeIn = (step) => changeOf(frameAt(step - 1), frameAt(step));
  const ahead = Array.from({ length: pace }, (_, n) => changeIn(now + 1 + n));

  const sprites = items.map((item) => {
    const wait = ahead.findIndex(({ goes }) => goes.has(item.key));
    const heir = ahead[wait]?.goes.get(item.key);
    if (!heir) return still(item, wait === 0 ? now + 1 - time : 1);
    const end = now + 1 + wait;
    const wasThere = (/** @type {number} */ step) =>
      step >= 0 && frameAt(step).items.some(({ key }) => key === item.key);
    let start = now;
    while (start > end - pace && wasThere(start - 1)) start--;
    return tween(item, heir, (time - start) / (end - start));
  });
  frameAt(now + 1).items.forEach((item, index) => {
    if (!ahead[0].comes.has(item)) return;
    const entering =
      item.enter && tween({ ...item, points: [item.enter] }, item, (time - now) ** 2);
    sprites.splice(index, 0, entering ?? still(item, time - now));
  });
  return sprites;
}
