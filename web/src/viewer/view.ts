// What the referee or one seat is shown. `Audience` in `viewer/src` decides what a page holds.

import type { Step, Summary } from "./types.ts";

export class View {
  readonly summary: Summary;
  /** Null for the referee. */
  readonly seat: number | null;
  /** Its position among a chunk's views. */
  readonly index: number;
  readonly name: string;
  /** Whether other seats' moves and the rules that fired could give away a secret. */
  readonly hidesSecrets: boolean;

  constructor(summary: Summary, seat: number | null) {
    this.summary = summary;
    this.seat = seat;
    this.index = seat === null ? 0 : seat + 1;
    this.name = seat === null ? "referee" : summary.seats[seat].name;
    this.hidesSecrets = seat !== null && summary.hasSecrets;
  }

  /** Whether it shows that seat's fuel, log, marks and faults. */
  showsBot(seat: number): boolean {
    return this.seat === null || this.seat === seat;
  }

  showsScores(step: number): boolean {
    return this.seat === null || !this.summary.hasSecretScores || step === this.summary.steps;
  }

  /** Whether it shows the events and warnings that came from drawing the page's first view. */
  get showsEvents(): boolean {
    return !this.hidesSecrets || this.seat === this.summary.onlySeat;
  }

  partOf(step: Step): Step {
    if (!this.hidesSecrets) return step;
    const decisions = step.decisions.filter(({ seat }) => seat === this.seat);
    return { decisions, firings: [], omitted: 0 };
  }
}

/** The views that the page holds. */
export function viewsOf(summary: Summary): View[] {
  const seats = summary.onlySeat === null ? [null, ...summary.seats.keys()] : [summary.onlySeat];
  return seats.map((seat) => new View(summary, seat));
}
