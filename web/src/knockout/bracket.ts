// Draws the bracket as far as its results are revealed. Lengths are in em, so one font size fits it.

import { byId, element, refill } from "../shared/dom.ts";
import type { Side, Tie } from "./types.ts";

const CARD = { width: 14.5, height: 3.4 };
const COLUMN = 16.1;
const ROW = 5.2;
/** The room for a card's heading. */
const TOP = 1.4;
const FONT_PIXELS = { least: 11, most: 40 };

/** How many of a tie's matches are revealed. */
export type Revealed = (tie: Tie) => number;

export const winsOf = (bot: string, tie: Tie, revealed: number): number =>
  tie.matches.slice(0, revealed).filter((match) => match.winner === bot).length;

/** Each tie stands level with the middle of those whose winners it gets. */
function placesOf(ties: Tie[]) {
  const places = new Map<Tie, { x: number; y: number }>();
  const lastRound = Math.max(...ties.map((tie) => (tie.section === "final" ? 0 : tie.round)));
  let rows = 0;
  const place = (tie: Tie): number => {
    const feeders = tie.sides.flatMap(({ from }) => (from.winner_of ? [from.winner_of] : []));
    const heights = feeders.map((number) => place(ties[number - 1]));
    const y = heights.length ? (heights[0] + heights[heights.length - 1]) / 2 : TOP + ROW * rows++;
    const column = tie.round - 1 + (tie.section === "final" ? lastRound : 0);
    places.set(tie, { x: column * COLUMN, y });
    return y;
  };
  place(ties[ties.length - 1]);
  return places;
}

function put(box: HTMLElement, x: number, y: number, width: number, height: number) {
  const [left, top, wide, high] = [x, y, width, height].map((length) => `${length}em`);
  Object.assign(box.style, { left, top, width: wide, height: high });
  return box;
}

export function drawBracket(
  all: Tie[],
  revealed: Revealed,
  current: Tie | undefined,
  watch: (tie: Tie, index: number) => void,
) {
  const isOver = (tie: Tie) => revealed(tie) === tie.matches.length;
  // That there is a second final would tell who wins the first.
  const isSecret = (tie: Tie) =>
    tie.section === "final" && tie.round > 1 && !isOver(all[tie.number - 2]);
  const ties = all.filter((tie) => !isSecret(tie));
  const places = placesOf(ties);

  const row = (tie: Tie, { bot, seed, from }: Side) => {
    const source = from.winner_of ?? from.loser_of;
    if (source && !isOver(all[source - 1])) {
      const text = `${from.winner_of ? "Winner" : "Loser"} of tie ${source}`;
      return element("div", "side dim", element("small", ""), element("span", "", text));
    }
    const name = element("span", "", bot);
    name.title = bot;
    return element(
      "div",
      `side ${isOver(tie) ? (bot === tie.winner ? "won" : "lost") : ""}`,
      element("small", "dim", `${seed}`),
      name,
      revealed(tie) > 0 && element("b", "", `${winsOf(bot, tie, revealed(tie))}`),
    );
  };
  const replay = (tie: Tie, index: number) => {
    const dot = element("button", "replay");
    dot.ariaLabel = dot.title = `Watch match ${index + 1} again`;
    dot.onclick = () => watch(tie, index);
    return dot;
  };

  const boxes: HTMLElement[] = [];
  for (const [tie, { x, y }] of places) {
    for (const { from } of tie.sides) {
      const start = from.winner_of && places.get(all[from.winner_of - 1]);
      if (!start) continue;
      const [left, bend] = [start.x + CARD.width, x - (COLUMN - CARD.width) / 2];
      const [top, height] = [Math.min(y, start.y) + CARD.height / 2, Math.abs(y - start.y)];
      const line = element("div", `line ${start.y > y ? "up" : "down"}`);
      boxes.push(put(line, left, top, bend - left, height));
      boxes.push(put(element("div", "line down"), bend, y + CARD.height / 2, x - bend, 0));
    }
    const replays = Array.from({ length: revealed(tie) }, (_, index) => replay(tie, index));
    const title = element("span", "", `${tie.number} · ${tie.title}`);
    const card = element(
      "section",
      `tie ${tie === current ? "current" : ""}`,
      element("h2", "dim", title, ...replays),
      ...tie.sides.map((side) => row(tie, side)),
    );
    boxes.push(put(card, x, y, CARD.width, CARD.height));
  }

  const [view, bracket] = [byId("view"), byId("bracket")];
  const corners = [...places.values()];
  const width = Math.max(...corners.map(({ x }) => x)) + CARD.width;
  const height = Math.max(...corners.map(({ y }) => y)) + CARD.height;
  const fitting = Math.min(view.offsetWidth / (width + 2), view.offsetHeight / (height + 1));
  const size = Math.min(Math.max(fitting, FONT_PIXELS.least), FONT_PIXELS.most);
  put(bracket, 0, 0, width, height).style.fontSize = `${size}px`;
  refill(bracket, boxes);
  bracket.querySelector(".current")?.scrollIntoView({ block: "center", inline: "center" });
}
