import assert from "node:assert/strict";
import { test } from "node:test";
import { spritesAt } from "../src/motion.js";

/** @import { Item } from "../src/types.js" */

const look = { lines: [], taper: 0, parts: [] };

/** @type {(id: string, ...points: number[][]) => Item} */
const item = (id, ...points) => {
  const key = `${id} ${points}`;
  return { look, id, facing: [0, 0, 0], enter: null, points: points.map((p) => [...p, 0]), key };
};

/** @type {(steps: Item[][], time: number, pace?: number) => ReturnType<typeof spritesAt>} */
function at(steps, time, pace = 1) {
  const frames = steps.map((items) => ({ stage: undefined, items, facts: [] }));
  return spritesAt((step) => frames[Math.max(0, Math.min(step, frames.length - 1))], time, pace);
}

test("a thing with an identity glides, and one without fades", () => {
  const [glider] = at([[item("a", [0, 0])], [item("a", [100, 0])]], 0.25);
  assert.deepEqual(glider.points, [[25, 0, 0]]);
  const faders = at([[item("", [0, 0])], [item("", [100, 0])]], 0.25);
  assert.deepEqual(
    faders.map(({ points, presence }) => [points[0][0], presence]),
    [
      [100, 0.25],
      [0, 0.75],
    ],
  );
});

test("each thing that leaves takes the nearest free place of its own identity", () => {
  const before = [item("a", [0, 0]), item("a", [10, 0])];
  const after = [item("b", [1, 0]), item("a", [400, 0]), item("a", [100, 0])];
  const moved = at([before, after], 0.5).filter(({ presence }) => presence === 1);
  assert.deepEqual(
    moved.map(({ points }) => points[0][0]),
    [50, 205],
  );
});

test("a path slides round its corners", () => {
  const [path] = at([[item("a", [100, 0], [0, 0])], [item("a", [100, 100], [100, 0])]], 0.5);
  assert.deepEqual(path.spine, [
    [100, 50, 0],
    [100, 0, 0],
    [50, 0, 0],
  ]);
});

test("a move is spread over the pace and ends at its step", () => {
  const steps = [0, 0, 0, 0, 300].map((x) => [item("a", [x, 0])]);
  const places = [0.5, 1, 2, 3.5, 4].map((time) => Math.round(at(steps, time, 3)[0].points[0][0]));
  assert.deepEqual(places, [0, 0, 100, 250, 300]);
});
