// The board: a flat picture, a solid one, or a table of facts where the game has no picture.

import { byId, clearedContext, fitCanvas } from "../shared/dom.ts";
import type { Camera } from "./camera.ts";
import { OrbitCamera } from "./camera.ts";
import { showFacts } from "./facts.ts";
import { paintFlat, paintLine, paintSprite, positionAt } from "./flat.ts";
import { SolidPainter } from "./solid.ts";
import { minus, plus, unit } from "./space.ts";
import type { Frame, SceneSettings, Sprite } from "./types.ts";

export class BoardView {
  flat = byId("flat") as HTMLCanvasElement;
  solid = byId("solid") as HTMLCanvasElement;
  orbit: OrbitCamera;
  painter: SolidPainter | undefined;
  frameInTable: Frame | undefined;
  settings: SceneSettings | undefined;

  constructor(redraw: () => void) {
    this.orbit = new OrbitCamera(this.solid, redraw);
    new ResizeObserver(redraw).observe(byId("board"));
    this.solid.addEventListener("webglcontextlost", (event) => {
      // Only this lets the browser give it back, as after sleep.
      event.preventDefault();
      redraw();
    });
    this.solid.addEventListener("webglcontextrestored", () => {
      this.painter = undefined;
      redraw();
    });
    for (const kind of ["pointermove", "pointerdown"] as const) {
      byId("board").addEventListener(kind, (event) => this.point(event));
    }
    byId("board").addEventListener("mouseleave", () => byId("pointed").replaceChildren());
  }

  /** Names the position under the pointer, as the rules and the bots write it. */
  point({ clientX, clientY }: PointerEvent) {
    const position =
      this.settings?.solid === false && positionAt(this.flat, this.settings, clientX, clientY);
    byId("pointed").textContent = position ? `(${position.join(", ")})` : "";
  }

  show(frame: Frame, before: Frame, sprites: Sprite[]) {
    const { settings } = frame;
    this.settings = settings;
    byId("board").className = settings ? (settings.solid ? "solid" : "flat") : "table";
    byId("caption").textContent = settings?.caption ?? "";
    if (!settings) {
      if (this.frameInTable !== frame) showFacts(byId("table"), frame.facts, before.facts);
      this.frameInTable = frame;
      return;
    }
    const shape = settings.solid
      ? 1
      : (settings.high[0] - settings.low[0]) / (settings.high[1] - settings.low[1]);
    byId("board").style.setProperty("--shape", `${shape}`);
    fitCanvas(this.flat);
    if (settings.solid) this.showSolid(settings, sprites);
    else paintFlat(this.flat, settings, sprites);
  }

  showSolid(settings: SceneSettings, sprites: Sprite[]) {
    fitCanvas(this.solid);
    const gl = this.solid.getContext("webgl");
    const hasWebGl = gl !== null && !gl.isContextLost();
    if (hasWebGl) this.painter ??= new SolidPainter(gl);
    // Chromium shows a lost canvas as a broken image.
    this.solid.style.opacity = hasWebGl ? "" : "0";
    const camera = this.orbit.camera(settings, this.flat);
    const context = clearedContext(this.flat);
    context.translate(this.flat.width / 2, this.flat.height / 2);
    if (hasWebGl && this.painter?.works) {
      this.painter.paint(settings, camera, sprites);
      paintProjected(context, camera, sprites.filter(hasBadge).map(badgesOf));
      return;
    }
    const { low, high } = settings;
    for (const z of [low[2], high[2]]) {
      const corners = [low, [high[0], low[1]], high, [low[0], high[1]], low];
      const outline = corners.map(([x, y]) => camera.project([x, y, z]));
      paintLine(context, outline, ["#8b94a7", 2]);
    }
    paintProjected(context, camera, sprites);
  }
}

const hasBadge = ({ look }: Sprite) => look.parts.some(({ role }) => role === "badge");

/**
 * Text stays on its solid. A symbol alone floats above it, where it marks the thing even if
 * another one is in front.
 */
function badgesOf(sprite: Sprite): Sprite {
  const parts = sprite.look.parts.filter(({ role }) => role === "badge");
  const look = { ...sprite.look, lines: [], parts };
  if (parts.some(({ form }) => form === "text")) return { ...sprite, look };
  const fill = sprite.look.parts.find(({ role }) => role === "body")?.fill ?? null;
  look.parts = parts.map((part) => ({ ...part, at: [0, 0, 0], fill, edge: ["#ffffff", 4] }));
  return { ...sprite, look, points: sprite.points.map((point) => plus(point, [0, 0, 85])) };
}

/** Paints sprites flat where the camera sees them, the nearest last. */
function paintProjected(context: CanvasRenderingContext2D, { project }: Camera, sprites: Sprite[]) {
  const projected = sprites.map((sprite) => {
    const [first] = sprite.points;
    const facing = minus(project(plus(first, unit(sprite.facing))), project(first));
    const [points, spine] = [sprite.points.map(project), sprite.spine.map(project)];
    return { ...sprite, points, spine, facing };
  });
  projected.sort((a, b) => a.points[0][2] - b.points[0][2]);
  for (const sprite of projected) {
    const scale = sprite.points[0][2];
    if (scale > 0) paintSprite(context, sprite, scale);
  }
}
