// Arithmetic on numbers and points.

import type { Point } from "./types.ts";

export const clamp = (number: number, low: number, high: number): number =>
  Math.max(low, Math.min(number, high));

export const plus = (a: Point, b: Point): Point => a.map((length, axis) => length + b[axis]);

export const minus = (a: Point, b: Point): Point => a.map((length, axis) => length - b[axis]);

export const times = (a: Point, factor: number): Point => a.map((length) => length * factor);

export const mix = (a: Point, b: Point, progress: number): Point =>
  plus(a, times(minus(b, a), progress));

export const dot = (a: Point, b: Point): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export const distance = (a: Point, b: Point): number =>
  Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);

export const cross = ([a, b, c]: Point, [x, y, z]: Point): Point => [
  b * z - c * y,
  c * x - a * z,
  a * y - b * x,
];

/** A direction of length one. No direction is east. */
export const unit = (a: Point): Point =>
  Math.hypot(...a) < 1e-6 ? [1, 0, 0] : times(a, 1 / Math.hypot(...a));

/** Forward, left and up for something that faces this way and stays as upright as it can. */
export function axesOf(facing: Point) {
  const forward = unit(facing);
  const left = unit(cross([0, 0, 1], forward));
  return [forward, left, cross(forward, left)];
}
