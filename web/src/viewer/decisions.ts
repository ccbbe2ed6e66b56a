// What each bot did in a step.

import { button, byId, element, refill } from "../shared/dom.ts";
import { symbolIcon } from "./flat.ts";
import type { Decision, Fault, Seat } from "./types.ts";
import type { View } from "./view.ts";

const EARLIER_LINES = 40;

type Actions = { seek: (step: number) => void; showBefore: (seat: number) => void };

const grouped = (number: number) => number.toLocaleString("en");

function faultNote({ kind, message, place, source }: Fault) {
  const heading = element("b", "", `${kind} fault`, place && ` at ${place}`);
  const line = source && element("pre", "source", source);
  return element("div", "fault-note", heading, line, message && element("pre", "", message));
}

function fuelGauge(used: number, budget: number) {
  const meter = Object.assign(element("meter", ""), { max: budget, value: used });
  return element("label", "fuel dim", meter, `${grouped(used)} of ${grouped(budget)} fuel`);
}

function droppedNote(what: string, fullAt: number | null, step: number) {
  if (fullAt === null || step < fullAt) return null;
  const text = `The ${what} reached the limit in step ${fullAt}. After that, only what led up to a fault was kept.`;
  return element("p", "dropped dim", text);
}

function logOf(seat: Seat, step: number, seek: Actions["seek"]) {
  const log = seat.log.filter(([at]) => at === step).map(([, text]) => text);
  const earlier = seat.log.filter(([at]) => at < step).slice(-EARLIER_LINES);
  const lines = earlier
    .reverse()
    .map(([at, text]) => button("line", `${at}: ${text}`, () => seek(at)));
  return [
    log.length > 0 && element("pre", "log", log.join("\n")),
    droppedNote("log", seat.logFullAt, step),
    droppedNote("marks", seat.marksFullAt, step),
    lines.length > 0 && element("details", "", element("summary", "dim", "Earlier log"), ...lines),
  ];
}

export function showDecisions(view: View, step: number, decisions: Decision[], actions: Actions) {
  const { seats, fuel: budget, onlySeat } = view.summary;
  const card = (seat: Seat, index: number): HTMLElement[] => {
    const showsBot = view.showsBot(index);
    const decision = decisions.find((made) => made.seat === index);
    const faults = seat.faults.filter((fault) => showsBot && fault.step === step);
    if (!decision && !faults.length && !(step === 0 && showsBot)) return [];
    const hasView = step > 0 && index === (onlySeat ?? index);
    const heading = element(
      "h3",
      "",
      symbolIcon(seat.symbol),
      element("span", "names", `${seat.name} `, element("code", "", decision?.move ?? "starts")),
      hasView && button("link", "What it saw", () => actions.showBefore(index)),
    );
    if (!showsBot) return [element("article", "card", heading)];
    const fuel = step === 0 ? seat.startFuel : (decision?.fuel ?? null);
    const gauge =
      fuel === null ? element("p", "dim", "Moved by the referee") : fuelGauge(fuel, budget);
    const log = logOf(seat, step, actions.seek);
    return [element("article", "card", heading, gauge, ...faults.map(faultNote), ...log)];
  };
  const cards = seats.flatMap(card);
  if (cards.length && step > 0 && step <= view.summary.openingSteps) {
    cards.unshift(element("p", "dim", "Opening: chance chose this step's moves, not the bots."));
  }
  const idle = view.hidesSecrets ? `${view.name} does not move` : "No bot moves";
  refill(byId("decisions"), cards.length ? cards : [element("p", "dim", `${idle} in this step.`)]);
}
