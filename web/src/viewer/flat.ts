// Paints on a 2D canvas. Its y grows downwards, so the pictures' y is negated here.

import { clearedContext } from "../shared/dom.ts";
import { scalesOf } from "./motion.ts";
import type { Part, Point, SceneSettings, Sprite, Stroke } from "./types.ts";

const outlines: WeakMap<Part, Path2D> = new WeakMap();

function outlineOf(part: Part) {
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

/** Paints a capsule from each point to the next, as one shape. */
export function paintLine(
  context: CanvasRenderingContext2D,
  points: Point[],
  [colour, width]: Stroke,
  taper = 0,
) {
  const radii = scalesOf(points, taper).map((scale) => (scale * width) / 2);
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

/** Paints a part around the origin. */
export function paintPart(context: CanvasRenderingContext2D, part: Part) {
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

export function paintSprite(
  context: CanvasRenderingContext2D,
  { look, points, spine, facing, presence }: Sprite,
  scale = 1,
) {
  context.globalAlpha = presence;
  for (const [colour, width] of look.lines) {
    paintLine(context, spine, [colour, width * scale], look.taper);
  }
  const angle = -Math.atan2(facing[1], facing[0]);
  const scales = scalesOf(points, look.taper);
  for (const [n, [x, y]] of points.entries()) {
    const size = scales[n] * scale * (0.7 + 0.3 * presence);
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

/** Fills a canvas with a flat picture. */
export function paintFlat(
  canvas: HTMLCanvasElement,
  { low, high }: SceneSettings,
  sprites: Sprite[],
) {
  const context = clearedContext(canvas);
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

/** The position of the rules at a place in the window, if the picture covers it. */
export function positionAt(
  canvas: HTMLCanvasElement,
  { low, high, unit }: SceneSettings,
  left: number,
  top: number,
) {
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const scale = Math.min(width / (high[0] - low[0]), height / (high[1] - low[1]));
  const offset = [left - x - width / 2, y + height / 2 - top];
  const point = offset.map((pixels, axis) => (low[axis] + high[axis]) / 2 + pixels / scale);
  const isInside = point.every((length, axis) => length > low[axis] && length < high[axis]);
  return isInside && point.map((length) => Math.round((length * unit) / 100));
}

/** A seat's symbol, to go beside its name. */
export function symbolIcon(symbol: Part) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  canvas.className = "symbol";
  const context = clearedContext(canvas);
  context.setTransform(0.48, 0, 0, 0.48, 32, 33);
  paintPart(context, { ...symbol, edge: ["#8b94a7", 7] });
  return canvas;
}
