// The clock: where in the match the page is, and where it is going.

import { clamp } from "./space.ts";

/** Steps per second of the glide to a neighbouring step. */
const GLIDE = 6;

export class Clock {
  /** Steps, with a fraction while things move. */
  time = 0;
  /** The step that the panels describe. */
  step = 0;
  playing = false;
  speed = 1;
  /** Steps per second at normal speed. */
  rate = 1;
  readonly last: number;
  readonly reducesMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
  private draw: (seconds: number) => Promise<void>;
  private isDue = false;
  private isRunning = false;

  /** `draw` gets the seconds that were played since it last ran. */
  constructor(last: number, draw: (seconds: number) => Promise<void>) {
    this.last = last;
    this.draw = draw;
  }

  /** Asks for one more picture, and for as many as it takes while the time moves. */
  async redraw() {
    this.isDue = true;
    if (this.isRunning) return;
    this.isRunning = true;
    let before = performance.now();
    try {
      while (this.isDue || this.playing || this.time !== this.step) {
        const now = await new Promise<number>(requestAnimationFrame);
        // A tab in the background gets no frames, and should not skip ahead when it returns.
        const seconds = clamp((now - before) / 1000, 0, 0.25);
        before = now;
        this.isDue = false;
        this.advance(seconds);
        await this.draw(this.playing ? seconds : 0);
      }
    } finally {
      this.isRunning = false;
    }
  }

  advance(seconds: number) {
    if (this.playing) {
      this.time = Math.min(this.time + seconds * this.rate * this.speed, this.last);
      this.step = Math.floor(this.time);
      this.playing = this.time < this.last;
    } else {
      const reach = seconds * GLIDE;
      this.time = clamp(this.step, this.time - reach, this.time + reach);
    }
  }

  /** Pauses at a step. */
  seek(step: number) {
    this.playing = false;
    this.step = clamp(Math.round(step), 0, this.last);
    if (this.reducesMotion || Math.abs(this.time - this.step) > 1) this.time = this.step;
    this.redraw();
  }

  toggle() {
    if (this.playing) return this.seek(Math.ceil(this.time));
    if (this.step === this.last) this.time = 0;
    this.playing = true;
    this.redraw();
  }
}
