// The board: a flat picture, a solid one, or a table of facts where the game has no picture.

/** @import { Camera } from "./orbit.js" */
/** @import { Frame, Sprite, Stage } from "./types.js" */
import { byId, fitCanvas, wiped } from "./dom.js";
import { showFacts } from "./facts.js";
import { paintFlat, paintLine, paintSprite, positionAt } from "./flat.js";
import { Orbit } from "./orbit.js";
import { SolidPainter } from "./solid.js";
import { minus, plus, unit } from "./space.js";

export class StageView {
  flat = /** @type {HTMLCanvasElement} */ (byId("flat"));
  solid = /** @type {HTMLCanvasElement} */ (byId("solid"));
  /** @type {SolidPainter | undefined} */
  painter;
  /** @type {Frame | undefined} */
  tabled;
  /** @type {Stage | undefined} */
  stage;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.orbit = new Orbit(this.solid, redraw);
    new ResizeObserver(redraw).observe(byId("stage"));
    this.solid.addEventListener("webglcontextlost", (event) => {
      // Only this lets the browser give it back, as after sleep.
      event.preventDefault();
      redraw();
    });
    this.solid.addEventListener("webglcontextrestored", () => {
      this.painter = undefined;
      redraw();
    });
    for (const kind of /** @type {const} */ (["pointermove", "pointerdown"])) {
      byId("stage").addEventListener(kind, (event) => this.point(event));
    }
    byId("stage").addEventListener("mouseleave", () => byId("pointed").replaceChildren());
  }

  /**
   * Names the position under the pointer, as the rules and the bots write it.
   * @param {PointerEvent} event
   */
  point({ clientX, clientY }) {
    const position =
      this.stage?.solid === false && positionAt(this.flat, this.stage, clientX, clientY);
    byId("pointed").textContent = position ? `(${position.join(", ")})` : "";
  }

  /**
   * @param {Frame} frame
   * @param {Frame} before
   * @param {Sprite[]} sprites
   */
  show(frame, before, sprites) {
    const { stage } = frame;
    this.stage = stage;
    byId("stage").className = stage ? (stage.solid ? "solid" : "flat") : "table";
    byId("caption").textContent = stage?.caption ?? "";
    if (!stage) {
      if (this.tabled !== frame) showFacts(byId("table"), frame.facts, before.facts);
      this.tabled = frame;
      return;
    }
    const shape = stage.solid ? 1 : (stage.high[0] - stage.low[0]) / (stage.high[1] - stage.low[1]);
    byId("stage").style.setProperty("--shape", `${shape}`);
    fitCanvas(this.flat);
    if (stage.solid) this.showSolid(stage, sprites);
    else paintFlat(this.flat, stage, sprites);
  }

  /**
   * @param {Stage} stage
   * @param {Sprite[]} sprites
   */
  showSolid(stage, sprites) {
    fitCanvas(this.solid);
    const gl = this.solid.getContext("webgl");
    const hasWebGl = gl !== null && !gl.isContextLost();
    if (hasWebGl) this.painter ??= new SolidPainter(gl);
    // Chromium shows a lost canvas as a broken image.
    this.solid.style.opacity = hasWebGl ? "" : "0";
    const camera = this.orbit.camera(stage, this.flat);
    const context = wiped(this.flat);
    context.translate(this.flat.width / 2, this.flat.height / 2);
    if (hasWebGl && this.painter?.works) {
      this.painter.paint(stage, camera, sprites);
      paintProjected(context, camera, sprites.filter(hasBadge).map(badgesOf));
      return;
    }
    const { low, high } = stage;
    for (const z of [low[2], high[2]]) {
      const corners = [low, [high[0], low[1]], high, [low[0], high[1]], low];
      const outline = corners.map(([x, y]) => camera.project([x, y, z]));
      paintLine(context, outline, ["#ffffff50", 2]);
    }
    paintProjected(context, camera, sprites);
  }
}

/** @param {Sprite} sprite */
const hasBadge = ({ look }) => look.parts.some(({ role }) => role === "badge");

/**
 * Text stays on its solid. An emblem alone floats above it, where it marks the thing even if
 * another one is in front.
 * @param {Sprite} sprite
 * @returns {Sprite}
 */
function badgesOf(sprite) {
  const parts = sprite.look.parts.filter(({ role }) => role === "badge");
  const look = { ...sprite.look, lines: [], parts };
  if (parts.some(({ form }) => form === "text")) return { ...sprite, look };
  const fill = sprite.look.parts.find(({ role }) => role === "body")?.fill ?? null;
  look.parts = parts.map((part) => ({ ...part, at: [0, 0, 0], fill, edge: ["#ffffff", 4] }));
  return { ...sprite, look, points: sprite.points.map((point) => plus(point, [0, 0, 85])) };
}

/**
 * Paints sprites flat where the camera sees them, the nearest last.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Sprite[]} sprites
 */
function paintProjected(context, { project }, sprites) {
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
