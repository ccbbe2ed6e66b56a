// The seats and their scores, and what each bot did in a step.

/** @import { Decision, Fault, Seat, Summary } from "./types.js" */
import { button, byId, element, refill } from "./dom.js";
import { emblemIcon } from "./flat.js";
import { scoreAt } from "./timeline.js";

const EARLIER_LINES = 40;

/** @param {number} number */
const grouped = (number) => number.toLocaleString("en");

/**
 * Builds the scoreboard, and returns what brings it to a step.
 * @param {Summary} summary
 */
export function buildScoreboard({ seats, steps, failure }) {
  const rows = seats.map((seat) => {
    const [status, score] = [element("span", "status"), element("b", "score")];
    const names = element("span", "names", seat.bot, element("span", "dim", ` ${seat.name}`));
    names.title = `${seat.bot} (${seat.name})`;
    const row = element("li", "", emblemIcon(seat.emblem), names, status, score);
    return { seat, row, status, score };
  });
  byId("seats").append(...rows.map(({ row }) => row));
  const isContest = !failure && seats.length > 1;
  const winners = seats.filter(({ rank }) => rank === 1).length;
  return (/** @type {number} */ step, /** @type {boolean} */ isBlind) => {
    for (const { seat, status, score } of rows) {
      const place = seat.rank > 1 ? `rank ${seat.rank}` : winners > 1 ? "tied first" : "winner";
      const forfeited = seat.forfeit !== null && seat.forfeit <= step;
      status.textContent = forfeited ? "forfeit" : step === steps && isContest ? place : "";
      status.classList.toggle("first", seat.rank === 1 && !forfeited);
      score.textContent = isBlind ? "?" : `${scoreAt(seat, step) ?? "–"}`;
    }
  };
}

/**
 * How the match ended, and who won it.
 * @param {Summary} summary
 */
export function verdictOf({ seats, ending }) {
  const [first, second] = seats.filter(({ rank }) => rank === 1);
  const how = ending ? `: ${ending}` : "";
  if (seats.length === 1) return `The end${how}`;
  return second ? `A tie${how}` : `${first.name} (${first.bot}) wins${how}`;
}

/** @param {Fault} fault */
function faultNote({ kind, message, place, source }) {
  const heading = element("b", "", `${kind} fault`, place && ` at ${place}`);
  const line = source && element("pre", "source", source);
  return element("div", "fault-note", heading, line, message && element("pre", "", message));
}

/**
 * @param {number} used
 * @param {number} budget
 */
function fuelGauge(used, budget) {
  const meter = Object.assign(element("meter", ""), { max: budget, value: used });
  return element("label", "fuel dim", meter, `${grouped(used)} of ${grouped(budget)} fuel`);
}

/**
 * @param {Summary} summary
 * @param {number} step
 * @param {Decision[]} decisions
 * @param {number | undefined} only the one seat to show
 * @param {{seek: (step: number) => void, lookAs: (seat: number) => void}} actions
 */
export function showDecisions({ seats, fuel: budget }, step, decisions, only, { seek, lookAs }) {
  /** @type {(seat: Seat, index: number) => HTMLElement[]} */
  const card = (seat, index) => {
    if (index !== (only ?? index)) return [];
    const decision = decisions.find((made) => made.seat === index);
    const faults = seat.faults.filter((fault) => fault.step === step);
    if (!decision && !faults.length && step > 0) return [];
    const fuel = step === 0 ? seat.startFuel : (decision?.fuel ?? null);
    const heading = element(
      "h3",
      "",
      emblemIcon(seat.emblem),
      element("span", "names", `${seat.name} `, element("code", "", decision?.move ?? "starts")),
      step > 0 && button("link", "What it saw", () => lookAs(index)),
    );
    const log = seat.log.filter(([at]) => at === step).map(([, text]) => text);
    const earlier = seat.log.filter(([at]) => at < step).slice(-EARLIER_LINES);
    const lines = earlier
      .reverse()
      .map(([at, text]) => button("line", `${at}: ${text}`, () => seek(at)));
    return [
      element(
        "article",
        "card",
        heading,
        fuel === null ? element("p", "dim", "Moved by the referee") : fuelGauge(fuel, budget),
        ...faults.map(faultNote),
        log.length > 0 && element("pre", "log", log.join("\n")),
        lines.length > 0 &&
          element("details", "", element("summary", "dim", "Earlier log"), ...lines),
      ),
    ];
  };
  const cards = seats.flatMap(card);
  const idle = only === undefined ? "No bot moves" : `${seats[only].name} does not move`;
  refill(byId("decisions"), cards.length ? cards : [element("p", "dim", `${idle} in this step.`)]);
}
