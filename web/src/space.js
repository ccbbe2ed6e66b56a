// Arithmetic on numbers and points.

/** @import { Point } from "./types.js" */

/** @type {(number: number, low: number, high: number) => number} */
export const clamp = (number, low, high) => Math.max(low, Math.min(number, high));

/** @type {(a: Point, b: Point) => Point} */
export const plus = (a, b) => a.map((length, axis) => length + b[axis]);

/** @type {(a: Point, b: Point) => Point} */
export const minus = (a, b) => a.map((length, axis) => length - b[axis]);

/** @type {(a: Point, factor: number) => Point} */
export const times = (a, factor) => a.map((length) => length * factor);

/** @type {(a: Point, b: Point, progress: number) => Point} */
export const mix = (a, b, progress) => plus(a, times(minus(b, a), progress));

/** @type {(a: Point, b: Point) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) =>
  Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);

/** @type {(a: Point, b: Point) => Point} */
export const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];

/**
 * A direction of length one. No direction is east.
 * @type {(a: Point) => Point}
 */
export const unit = (a) => (Math.hypot(...a) < 1e-6 ? [1, 0, 0] : times(a, 1 / Math.hypot(...a)));

/**
 * Forward, left and up for something that faces this way and stays as upright as it can.
 * @param {Point} facing
 */
export function axesOf(facing) {
  const forward = unit(facing);
  const left = unit(cross([0, 0, 1], forward));
  return [forward, left, cross(forward, left)];
}
