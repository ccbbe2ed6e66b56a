// The seats, with their scores and ranks.

import { byId, element } from "../shared/dom.ts";
import { scoreAt } from "./chart.ts";
import { symbolIcon } from "./flat.ts";
import type { Summary } from "./types.ts";
import type { View } from "./view.ts";

/** Builds the scoreboard, and returns what brings it to a step. */
export function buildScoreboard({ seats, steps, failure }: Summary) {
  const rows = seats.map((seat) => {
    const [status, score] = [element("span", "status"), element("b", "score")];
    const names = element("span", "names", seat.bot, element("span", "dim", ` ${seat.name}`));
    names.title = `${seat.bot} (${seat.name})`;
    const row = element("li", "", symbolIcon(seat.symbol), names, status, score);
    return { seat, row, status, score };
  });
  byId("seats").append(...rows.map(({ row }) => row));
  const isContest = !failure && seats.length > 1;
  const winners = seats.filter(({ rank }) => rank === 1).length;
  return (step: number, view: View) => {
    for (const { seat, status, score } of rows) {
      const place = seat.rank > 1 ? `rank ${seat.rank}` : winners > 1 ? "tied first" : "winner";
      const forfeited = seat.forfeit !== null && seat.forfeit <= step;
      status.textContent = forfeited ? "forfeit" : step === steps && isContest ? place : "";
      status.classList.toggle("first", seat.rank === 1 && !forfeited);
      score.textContent = view.showsScores(step) ? `${scoreAt(seat, step) ?? ""}` : "?";
    }
  };
}
