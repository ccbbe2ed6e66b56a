// Paints on a 2D canvas. Its y grows downwards, so the pictures' y is negated here.

/** @import { Part, Point, Sprite, Stage, Stroke } from "./types.js" */
import { wiped } from "./dom.js";
import { girthsOf } from "./motion.js";

/** @type {WeakMap<Part, Path2D>} */
const outlines = new WeakMap();

/** @param {Part} part */
function outlineOf(part) {
  const known = outlines.get(part);
  if (known) return known;
  const path = new Path2D();
  if (part.form === "disc") path.arc(0, 0, part.size / 2, 0, 2 * Math.PI);
  if (part.form === "box") {
    const [width, height] = part.size;
    path.roundRect(-width / 2, -height / 2, width, height, part.corner);
  }
  for (const corners of part.form === "polygon" ? part.loops : []) {
    path.moveTo(corners[0][0], -corners[0][1]);
    for (const [x, y] of corners) path.lineTo(x, -y);
    path.closePath();
  }
  outlines.set(part, path);
  return path;
}

/**
 * Paints a capsule from each point to the next, as one shape.
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} points
 * @param {Stroke} stroke
 */
export function paintLine(context, points, [colour, width], taper = 0) {
  const radii = girthsOf(points, taper).map((girth) => (girth * width) / 2);
  context.beginPath();
  points.forEach(([x, y], n) => {
    const before = Math.max(0, n - 1);
    const [x0, y0] = points[before];
    const side = Math.atan2(y0 - y, x - x0) - Math.PI / 2;
    context.moveTo(x, -y);
    context.arc(x, -y, radii[n], side, side + Math.PI);
    context.arc(x0, -y0, radii[before], side + Math.PI, side);
    context.arc(x, -y, radii[n], side, side);
  });
  context.fillStyle = colour;
  context.fill();
}

/**
 * Paints a part around the origin.
 * @param {CanvasRenderingContext2D} context
 * @param {Part} part
 */
export function paintPart(context, part) {
  context.fillStyle = part.fill ?? "transparent";
  if (part.form === "text") {
    // Browsers limit the size of type, so it is set at one size and scaled.
    context.scale(part.size / 32, part.size / 32);
    context.font = "600 32px system-ui, sans-serif";
    context.textAlign = "center";
    if (part.edge) {
      context.strokeStyle = part.edge[0];
      context.lineWidth = (part.edge[1] * 32) / part.size;
      context.strokeText(part.text, 0, 11);
    }
    context.fillText(part.text, 0, 11);
    return;
  }
  if (part.fill) context.fill(outlineOf(part), "evenodd");
  if (!part.edge?.[1]) return;
  [context.strokeStyle, context.lineWidth] = part.edge;
  context.stroke(outlineOf(part));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sprite} sprite
 */
export function paintSprite(context, { look, points, spine, facing, presence }, scale = 1) {
  context.globalAlpha = presence;
  for (const [colour, width] of look.lines) {
    paintLine(context, spine, [colour, width * scale], look.taper);
  }
  const angle = -Math.atan2(facing[1], facing[0]);
  const girths = girthsOf(points, look.taper);
  for (const [n, [x, y]] of points.entries()) {
    const size = girths[n] * scale * (0.7 + 0.3 * presence);
    for (const part of look.parts) {
      context.save();
      context.translate(x, -y);
      context.scale(size, size);
      context.rotate(angle);
      context.translate(part.at[0], -part.at[1]);
      if (part.role === "badge") context.rotate(-angle);
      paintPart(context, part);
      context.restore();
    }
  }
  context.globalAlpha = 1;
}

/**
 * Fills a canvas with a flat picture.
 * @param {HTMLCanvasElement} canvas
 * @param {Stage} stage
 * @param {Sprite[]} sprites
 */
export function paintFlat(canvas, { low, high }, sprites) {
  const context = wiped(canvas);
  const [width, height] = [high[0] - low[0], high[1] - low[1]];
  const scale = Math.min(canvas.width / width, canvas.height / height);
  context.save();
  context.translate(canvas.width / 2, canvas.height / 2);
  context.scale(scale, scale);
  context.translate(-low[0] - width / 2, low[1] + height / 2);
  context.beginPath();
  context.roundRect(low[0], -high[1], width, height, Math.min(width, height) / 80);
  context.clip();
  for (const sprite of sprites) paintSprite(context, sprite);
  context.restore();
}

/**
 * The position of the rules at a place in the window, if the picture covers it.
 * @param {HTMLCanvasElement} canvas
 * @param {Stage} stage
 * @param {number} left
 * @param {number} top
 */
export function positionAt(canvas, { low, high, unit }, left, top) {
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const scale = Math.min(width / (high[0] - low[0]), height / (high[1] - low[1]));
  const offset = [left - x - width / 2, y + height / 2 - top];
  const point = offset.map((pixels, axis) => (low[axis] + high[axis]) / 2 + pixels / scale);
  const isInside = point.every((length, axis) => length > low[axis] && length < high[axis]);
  return isInside && point.map((length) => Math.round((length * unit) / 100));
}

/**
 * A seat's emblem, to go beside its name.
 * @param {Part} emblem
 */
export function emblemIcon(emblem) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  canvas.className = "emblem";
  const context = wiped(canvas);
  context.setTransform(0.48, 0, 0, 0.48, 32, 33);
  paintPart(context, { ...emblem, edge: ["#ffffff90", 7] });
  return canvas;
}
