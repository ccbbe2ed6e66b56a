// The camera of a solid picture, which the user drags around it.

import { clamp, cross, distance, dot, minus, mix, times } from "./space.ts";
import type { Point, SceneSettings } from "./types.ts";

const FOCAL_LENGTH = 3.5;

export class OrbitCamera {
  turn = 0;
  tilt = 0;
  zoom = 1;
  /** Until the user takes the camera, it circles while the match plays. */
  isHeld = false;
  private redraw: () => void;

  constructor(surface: HTMLElement, redraw: () => void) {
    this.redraw = redraw;
    const pointers = new Map<number, Point>();
    surface.addEventListener("pointerdown", ({ pointerId, clientX, clientY }) => {
      surface.setPointerCapture(pointerId);
      pointers.set(pointerId, [clientX, clientY, 0]);
    });
    surface.addEventListener("lostpointercapture", ({ pointerId }) => pointers.delete(pointerId));
    surface.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
      const [from, to] = [pointers.get(pointerId), [clientX, clientY, 0]];
      if (!from) return;
      const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
      pointers.set(pointerId, to);
      // Two fingers zoom, and one turns.
      if (other) this.zoomBy(distance(to, other) / Math.max(1, distance(from, other)));
      else this.drag((from[0] - to[0]) / 3, (to[1] - from[1]) / 3);
    });
    surface.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomBy(0.999 ** event.deltaY);
    });
  }

  zoomBy(factor: number) {
    this.zoom = clamp(this.zoom * factor, 0.5, 2.5);
    this.redraw();
  }

  drag(turn: number, tilt: number) {
    this.isHeld = true;
    this.turn += turn;
    this.tilt = clamp(this.tilt + tilt, -110, 70);
    this.redraw();
  }

  drift(seconds: number) {
    if (!this.isHeld) this.turn += 5 * seconds;
  }

  /**
   * The camera on a scene for a canvas. `project` gives pixels right of and above the middle, and
   * pixels per unit of length.
   */
  camera({ low, high, camera }: SceneSettings, { width, height }: HTMLCanvasElement) {
    const turn = ((camera[0] + this.turn) * Math.PI) / 180;
    const tilt = (clamp(camera[1] + this.tilt, -89, 89) * Math.PI) / 180;
    const level = Math.cos(tilt);
    const forward = [-Math.sin(turn) * level, Math.cos(turn) * level, -Math.sin(tilt)];
    const right = [Math.cos(turn), Math.sin(turn), 0];
    const up = cross(right, forward);
    const radius = distance(low, high) / 2;
    const range = radius * Math.hypot(FOCAL_LENGTH, 1);
    const eye = minus(mix(low, high, 0.5), times(forward, range));
    // Whichever way it turns, the scene stays within this upright cylinder, which is made to fit.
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
    const project = (point: Point) => {
      const ray = minus(point, eye);
      const scale = focus / dot(ray, forward);
      return [dot(ray, right) * scale, dot(ray, up) * scale, scale];
    };
    return { eye, right, up, forward, radius, range, focus, project };
  }
}

export type Camera = ReturnType<OrbitCamera["camera"]>;
