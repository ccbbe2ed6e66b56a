// The scrubber: scores over time, with a mark for each fault, forfeit and event.

/** @import { Seat, Summary } from "./types.js" */
import { button, byId, fitCanvas, refill, wiped } from "./dom.js";
import { paintPart } from "./flat.js";

/** @typedef {{step: number, kind: "fault" | "event", text: string, colour?: string}} Landmark */

/** Marks closer than one part in this many would hide each other. */
const SLOTS = 200;
const DASHES = [[], [7, 4], [2, 4], [12, 4, 2, 4]];

/**
 * Every step that deserves a look, in order.
 * @param {Summary} summary
 */
export function landmarksOf({ seats, events, failure, steps }) {
  /** @type {Landmark[]} */
  const found = events.map(([step, seat, text]) => {
    return { step, kind: "event", text, colour: seats[seat ?? -1]?.colour };
  });
  for (const { name, faults, forfeit, colour } of seats) {
    if (forfeit !== null)
      found.push({ step: forfeit, kind: "event", text: `${name} forfeits`, colour });
    for (const { step, kind } of faults) {
      found.push({ step, kind: "fault", text: `${name}: ${kind} fault` });
    }
  }
  if (failure) found.push({ step: steps, kind: "fault", text: "the rules failed" });
  return found.sort((a, b) => a.step - b.step);
}

/**
 * @param {Seat} seat
 * @param {number} step
 */
export const scoreAt = ({ scores }, step) => scores.findLast(([from]) => from <= step)?.[1] ?? null;

/** @param {Summary} summary */
function paintChart({ seats, steps }) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("chart"));
  fitCanvas(canvas);
  const context = wiped(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineCap = "butt";
  const values = seats.flatMap(({ scores }) => scores.flatMap(([, score]) => score ?? []));
  if (!values.length) return;
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const margin = 9;
  const [width, height] = [canvas.clientWidth - 2 * margin, canvas.clientHeight - 2 * margin];
  const x = (/** @type {number} */ step) => margin + (width * step) / (steps || 1);
  const y = (/** @type {number} */ score) =>
    margin + height * (high > low ? (high - score) / (high - low) : 0.5);
  seats.forEach(({ scores, colour, emblem }, seat) => {
    context.beginPath();
    scores.forEach(([step, score], n) => {
      if (score === null) return;
      context.lineTo(x(step), y(score));
      context.lineTo(x(scores[n + 1]?.[0] ?? steps), y(score));
    });
    context.setLineDash(DASHES[seat % DASHES.length]);
    // A rim keeps a dark seat's line visible.
    context.strokeStyle = "#ffffffa0";
    context.lineWidth = 3.5;
    context.stroke();
    context.strokeStyle = colour;
    context.lineWidth = 2;
    context.stroke();
    context.setLineDash([]);
    // Each emblem rides its line at another step, so equal scores do not hide one.
    const at = steps * (1 - (0.3 * seat) / seats.length);
    const score = scoreAt(seats[seat], at);
    if (score === null) return;
    context.save();
    context.transform(0.13, 0, 0, 0.13, x(at), y(score));
    paintPart(context, { ...emblem, edge: ["#ffffffb0", 9] });
    context.restore();
  });
  byId("range").textContent = `scores ${low} to ${high}`;
}

/**
 * @param {Summary} summary
 * @param {Landmark[]} landmarks
 * @param {(step: number) => void} seek
 */
export function buildTimeline(summary, landmarks, seek) {
  const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
  scrubber.max = `${summary.steps}`;
  scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));
  new ResizeObserver(() => paintChart(summary)).observe(byId("chart"));

  const marks = new Map();
  for (const { step, kind, text, colour } of landmarks) {
    const share = step / (summary.steps || 1);
    const slot = `${kind} ${Math.round(share * SLOTS)}`;
    if (marks.has(slot)) continue;
    const mark = button(`mark ${kind}`, kind === "fault" ? "!" : "", () => seek(step));
    mark.title = `Step ${step}: ${text}`;
    mark.ariaLabel = mark.title;
    mark.style.left = `${100 * share}%`;
    if (colour) mark.style.background = colour;
    marks.set(slot, mark);
  }
  refill(byId("marks"), [...marks.values()]);
}
