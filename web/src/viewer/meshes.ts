// The solids, each one across and centred on the origin, as triangles of positions and normals.

import { times, unit } from "./space.ts";
import type { Point } from "./types.ts";

/** A grid of quadrilaterals over a surface. */
function surface(columns: number, rows: number, vertex: (u: number, v: number) => Point) {
  const numbers = [];
  for (let quad = 0; quad < columns * rows; quad++) {
    const [column, row] = [quad % columns, Math.floor(quad / columns)];
    for (const corner of [0, 1, 2, 2, 1, 3]) {
      numbers.push(...vertex((column + (corner & 1)) / columns, (row + (corner >> 1)) / rows));
    }
  }
  return numbers;
}

function onSphere(u: number, v: number): Point {
  const [around, down] = [2 * Math.PI * u, Math.PI * v];
  return [Math.cos(around) * Math.sin(down), Math.sin(around) * Math.sin(down), Math.cos(down)];
}

const rolled = (point: Point, turns: number): Point =>
  point.map((_, axis) => point[(axis + turns) % 3]);

export const MESHES = {
  ball: surface(20, 12, (u, v) => [...times(onSphere(u, v), 0.5), ...onSphere(u, v)]),
  // It lies along the x axis.
  tube: surface(20, 1, (u, v) => {
    const [y, z] = onSphere(u, 0.5);
    return [v - 0.5, y / 2, z / 2, 0, y, z];
  }),
  cube: [0, 1, 2, 3, 4, 5].flatMap((face) => {
    const side = face < 3 ? 1 : -1;
    const normal = rolled([side, 0, 0], face);
    return surface(1, 1, (u, v) => [...rolled([side / 2, u - 0.5, v - 0.5], face), ...normal]);
  }),
  gem: [0, 1, 2, 3, 4, 5, 6, 7].flatMap((face) => {
    const signs = [1, 2, 4].map((bit) => (face & bit ? 0.62 : -0.62));
    const corner = (axis: number) => signs.map((sign, n) => (n === axis ? sign : 0));
    return [0, 1, 2].flatMap((axis) => [...corner(axis), ...unit(signs)]);
  }),
};
