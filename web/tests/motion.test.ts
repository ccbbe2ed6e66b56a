import assert from "node:assert/strict";
import { test } from "node:test";
import { spritesAt } from "../src/viewer/motion.ts";

import type { Figure } from "../src/viewer/types.ts";

const look = { lines: [], taper: 0, parts: [] };

const figure = (id: string, ...points: number[][]): Figure => {
  const key = `${id} ${points}`;
  return { look, id, facing: [0, 0, 0], enter: null, points: points.map((p) => [...p, 0]), key };
};

function at(steps: Figure[][], time: number, pace: number = 1): ReturnType<typeof spritesAt> {
  const frames = steps.map((figures) => ({ settings: undefined, figures, facts: [] }));
  return spritesAt((step) => frames[Math.max(0, Math.min(step, frames.length - 1))], time, pace);
}

test("a thing with an identity glides, and one without fades", () => {
  const [glider] = at([[figure("a", [0, 0])], [figure("a", [100, 0])]], 0.25);
  assert.deepEqual(glider.points, [[25, 0, 0]]);
  const faders = at([[figure("", [0, 0])], [figure("", [100, 0])]], 0.25);
  assert.deepEqual(
    faders.map(({ points, presence }) => [points[0][0], presence]),
    [
      [100, 0.25],
      [0, 0.75],
    ],
  );
});

test("each thing that leaves takes the nearest free place of its own identity", () => {
  const before = [figure("a", [0, 0]), figure("a", [10, 0])];
  const after = [figure("b", [1, 0]), figure("a", [400, 0]), figure("a", [100, 0])];
  const moved = at([before, after], 0.5).filter(({ presence }) => presence === 1);
  assert.deepEqual(
    moved.map(({ points }) => points[0][0]),
    [50, 205],
  );
});

test("a path slides round its corners", () => {
  const [path] = at([[figure("a", [100, 0], [0, 0])], [figure("a", [100, 100], [100, 0])]], 0.5);
  assert.deepEqual(path.spine, [
    [100, 50, 0],
    [100, 0, 0],
    [50, 0, 0],
  ]);
});

test("a move is spread over the pace and ends at its step", () => {
  const steps = [0, 0, 0, 0, 300].map((x) => [figure("a", [x, 0])]);
  const places = [0.5, 1, 2, 3.5, 4].map((time) => Math.round(at(steps, time, 3)[0].points[0][0]));
  assert.deepEqual(places, [0, 0, 100, 250, 300]);
});
