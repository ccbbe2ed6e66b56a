// The scores over time, behind the scrubber.

import { byId, clearedContext, fitCanvas } from "../shared/dom.ts";
import { paintPart } from "./flat.ts";
import type { Seat, Summary } from "./types.ts";

const DASHES = [[], [7, 4], [2, 4], [12, 4, 2, 4]];

export const scoreAt = ({ scores }: Seat, step: number) =>
  scores.findLast(([from]) => from <= step)?.[1] ?? null;

export function paintChart({ seats, steps }: Summary) {
  const canvas = byId("chart") as HTMLCanvasElement;
  fitCanvas(canvas);
  const context = clearedContext(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineCap = "butt";
  const values = seats.flatMap(({ scores }) => scores.flatMap(([, score]) => score ?? []));
  if (!values.length) return;
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const rim = getComputedStyle(canvas).color;
  const margin = 9;
  const [width, height] = [canvas.clientWidth - 2 * margin, canvas.clientHeight - 2 * margin];
  const x = (step: number) => margin + (width * step) / (steps || 1);
  const y = (score: number) => margin + height * (high > low ? (high - score) / (high - low) : 0.5);
  seats.forEach(({ scores, colour, symbol }, seat) => {
    context.beginPath();
    scores.forEach(([step, score], n) => {
      if (score === null) return;
      context.lineTo(x(step), y(score));
      context.lineTo(x(scores[n + 1]?.[0] ?? steps), y(score));
    });
    context.setLineDash(DASHES[seat % DASHES.length]);
    // A rim keeps a line visible whose colour is near the page's.
    context.strokeStyle = rim;
    context.lineWidth = 3.5;
    context.stroke();
    context.strokeStyle = colour;
    context.lineWidth = 2;
    context.stroke();
    context.setLineDash([]);
    // Each symbol lies on its line at another step, so equal scores do not hide one.
    const at = steps * (1 - (0.3 * seat) / seats.length);
    const score = scoreAt(seats[seat], at);
    if (score === null) return;
    context.save();
    context.transform(0.13, 0, 0, 0.13, x(at), y(score));
    paintPart(context, { ...symbol, edge: [rim, 9] });
    context.restore();
  });
  byId("range").textContent = `scores ${low} to ${high}`;
}
