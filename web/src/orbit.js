// The camera of a solid picture, which the watcher drags around it.

/** @import { Point, Stage } from "./types.js" */
import { clamp, cross, distance, dot, minus, mix, times } from "./space.js";

const FOCAL_LENGTH = 3.5;

export class Orbit {
  turn = 0;
  tilt = 0;
  zoom = 1;
  /** Until the watcher takes the camera, it circles while the match plays. */
  isHeld = false;

  /**
   * @param {HTMLElement} surface
   * @param {() => void} redraw
   */
  constructor(surface, redraw) {
    this.redraw = redraw;
    let last = [0, 0];
    surface.addEventListener("pointerdown", (event) => {
      surface.setPointerCapture(event.pointerId);
      last = [event.clientX, event.clientY];
    });
    surface.addEventListener("pointermove", (event) => {
      if (!event.isPrimary || !surface.hasPointerCapture(event.pointerId)) return;
      this.drag((last[0] - event.clientX) / 3, (event.clientY - last[1]) / 3);
      last = [event.clientX, event.clientY];
    });
    surface.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom = clamp(this.zoom * 0.999 ** event.deltaY, 0.5, 2.5);
      redraw();
    });
  }

  /**
   * @param {number} turn
   * @param {number} tilt
   */
  drag(turn, tilt) {
    this.isHeld = true;
    this.turn += turn;
    this.tilt = clamp(this.tilt + tilt, -110, 70);
    this.redraw();
  }

  /** @param {number} seconds */
  drift(seconds) {
    if (!this.isHeld) this.turn += 5 * seconds;
  }

  /**
   * The camera on `stage` for a canvas. `project` gives pixels right of and above the middle, and
   * pixels per unit of length.
   * @param {Stage} stage
   * @param {HTMLCanvasElement} canvas
   */
  camera({ low, high, camera }, { width, height }) {
    const turn = ((camera[0] + this.turn) * Math.PI) / 180;
    const tilt = (clamp(camera[1] + this.tilt, -89, 89) * Math.PI) / 180;
    const level = Math.cos(tilt);
    const forward = [-Math.sin(turn) * level, Math.cos(turn) * level, -Math.sin(tilt)];
    const right = [Math.cos(turn), Math.sin(turn), 0];
    const up = cross(right, forward);
    const radius = distance(low, high) / 2;
    const range = radius * Math.hypot(FOCAL_LENGTH, 1);
    const eye = minus(mix(low, high, 0.5), times(forward, range));
    // Whichever way it turns, the stage stays within this upright cylinder, which is made to fit.
    const [reach, half] = [
      Math.hypot(high[0] - low[0], high[1] - low[1]) / 2,
      (high[2] - low[2]) / 2,
    ];
    const rise = Math.abs(Math.sin(tilt));
    const slopes = [reach, -reach].map(
      (near) => Math.abs(near * rise + half * level) / (range - near * level + half * rise),
    );
    const wide = reach / Math.sqrt((range - half * rise) ** 2 - (reach * level) ** 2);
    const fit = Math.min(width / wide, height / Math.max(...slopes)) / 2;
    const focus = (fit * this.zoom * camera[2]) / 100;
    const project = (/** @type {Point} */ point) => {
      const ray = minus(point, eye);
      const scale = focus / dot(ray, forward);
      return [dot(ray, right) * scale, dot(ray, up) * scale, scale];
    };
    return { eye, right, up, forward, radius, range, focus, project };
  }
}

/** @typedef {ReturnType<Orbit["camera"]>} Camera */
