// Paints on a 2D canvas. Its y grows downwards, so the pictures' y is negated here.

/** @import { Part, Point, Sprite, Stage, Stroke } from "./types.js" */
import { wiped } from "./dom.js";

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
 * @param {CanvasRenderingContext2D} context
 * @param {Path2D} path
 * @param {Stroke} stroke
 */
function strokePath(context, path, [colour, width]) {
  if (width <= 0) return;
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke(path);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} points
 * @param {Stroke} stroke
 */
export function paintLine(context, points, stroke) {
  const path = new Path2D();
  // A hair's length makes a line of one point a dot.
  path.moveTo(points[0][0] + 0.01, -points[0][1]);
  for (const [x, y] of points) path.lineTo(x, -y);
  strokePath(context, path, stroke);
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
    context.fillText(part.text, 0, 11);
    return;
  }
  if (part.fill) context.fill(outlineOf(part), "evenodd");
  if (part.edge) strokePath(context, outlineOf(part), part.edge);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sprite} sprite
 */
export function paintSprite(context, { look, points, spine, facing, presence }, scale = 1) {
  context.globalAlpha = presence;
  for (const [colour, width] of look.lines) paintLine(context, spine, [colour, width * scale]);
  const angle = -Math.atan2(facing[1], facing[0]);
  const size = scale * (0.7 + 0.3 * presence);
  for (const [x, y] of points) {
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
