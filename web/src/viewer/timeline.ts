// The scrubber, with a mark for each fault, forfeit and event.

import { button, byId, control, refill } from "../shared/dom.ts";
import { paintChart } from "./chart.ts";
import type { Clock } from "./clock.ts";
import type { View } from "./view.ts";

type Incident = { step: number; kind: "fault" | "event"; text: string; colour?: string };

/** The width that one mark needs, in multiples of the page's font size. */
const MARK_WIDTH = 1.6;

/** Every step that deserves a look in this view, in order. */
function incidentsOf(view: View): Incident[] {
  const { seats, events, failure, steps } = view.summary;
  const found = (view.showsEvents ? events : []).map(([step, seat, text]): Incident => {
    return { step, kind: "event", text, colour: seats[seat ?? -1]?.colour };
  });
  for (const [seat, { name, faults, forfeit, colour }] of seats.entries()) {
    for (const { step, kind } of view.showsBot(seat) ? faults : []) {
      found.push({ step, kind: "fault", text: `${name}: ${kind} fault` });
    }
    if (forfeit !== null) {
      found.push({ step: forfeit, kind: "event", text: `${name} forfeits`, colour });
    }
  }
  if (failure) found.push({ step: steps, kind: "fault", text: "the rules failed" });
  return found.sort((a, b) => a.step - b.step);
}

export class Timeline {
  incidents: Incident[] = [];
  private clock: Clock;

  constructor(view: View, clock: Clock) {
    this.clock = clock;
    const scrubber = control("scrubber");
    scrubber.max = `${clock.last}`;
    scrubber.addEventListener("input", () => clock.seek(scrubber.valueAsNumber));
    const paint = () => {
      paintChart(view.summary);
      this.placeMarks();
    };
    new ResizeObserver(paint).observe(byId("chart"));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  }

  show(view: View) {
    this.incidents = incidentsOf(view);
    byId("jumps").hidden = !this.incidents.length;
    this.placeMarks();
  }

  /** Incidents whose marks would cover each other share one. */
  private placeMarks() {
    const pixels = MARK_WIDTH * Number.parseFloat(getComputedStyle(document.body).fontSize);
    const gap = (this.clock.last * pixels) / (byId("marks").clientWidth || 1);
    const groups: Incident[][] = [];
    for (const incident of this.incidents) {
      const group = groups.at(-1);
      if (group && incident.step - group[0].step <= gap) group.push(incident);
      else groups.push([incident]);
    }
    refill(
      byId("marks"),
      groups.map((group) => this.markOf(group)),
    );
  }

  /** Each press goes to the group's next step. */
  private markOf(group: Incident[]) {
    const { clock } = this;
    const [first] = group;
    const faults = group.filter(({ kind }) => kind === "fault").length;
    const next = () => {
      const isInside = group.some(({ step }) => step === clock.step);
      return (isInside && group.find(({ step }) => step > clock.step)) || first;
    };
    const label = faults > 9 ? "9+" : faults > 1 ? `${faults}` : "!".repeat(faults);
    const mark = button(`mark ${faults ? "fault" : "event"}`, label, () => clock.seek(next().step));
    const lines = group.slice(0, 10).map(({ step, text }) => `Step ${step}: ${text}`);
    mark.title = lines.join("\n") + (group.length > lines.length ? "\n…" : "");
    mark.ariaLabel = mark.title;
    mark.style.left = `${(100 * first.step) / (clock.last || 1)}%`;
    if (!faults && first.colour) mark.style.background = first.colour;
    return mark;
  }
}
