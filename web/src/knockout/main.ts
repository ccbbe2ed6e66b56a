// Reveals a knockout one match at a time. The address keeps the place, so a reload loses nothing.

import { byId, control } from "../shared/dom.ts";
import { drawBracket, winsOf } from "./bracket.ts";
import type { Knockout, MatchRequest, Tie } from "./types.ts";

const knockout: Knockout = JSON.parse(byId("data").textContent);
const matches = knockout.ties.flatMap((tie) => tie.matches.map((_, index) => ({ tie, index })));
const starts = new Map(
  matches.flatMap(({ tie, index }, at) => (index ? [] : [[tie, at] as const])),
);

/** How many results are revealed, and the position of the match that is on the screen. */
let shown = 0;
let watched: number | null = null;

const startOf = (tie: Tie) => starts.get(tie) ?? 0;
const revealed = (tie: Tie) => Math.max(0, Math.min(shown - startOf(tie), tie.matches.length));

function announcement(at: number): string {
  const { tie, index } = matches[at];
  const extra = index - knockout.best_of;
  const which = extra < 0 ? `match ${index + 1}` : `extra match ${extra + 1}`;
  return `${tie.title}, ${which}: ${tie.matches[index].bots.join(" against ")}`;
}

function lastResult(): string {
  const { tie, index } = matches[shown - 1];
  const { winner } = tie.matches[index];
  const wins = tie.sides.map(({ bot }) => winsOf(bot, tie, index + 1));
  if (index + 1 < tie.matches.length) {
    const result = winner === null ? "A draw" : `${winner} wins the match`;
    return `${result}. The tie stands at ${wins.join("–")}.`;
  }
  const prize = shown === matches.length ? "is the champion" : "wins the tie";
  const why = tie.decided_by === "seeding" ? ", as the better seed" : "";
  return `${tie.winner} ${prize}, ${wins.toSorted((a, b) => b - a).join("–")}${why}.`;
}

/** The class server has no files beside this page, so it takes the event and fills the frame. */
function load(detail: MatchRequest) {
  const event = new CustomEvent("matchrequest", { detail, cancelable: true });
  if (dispatchEvent(event)) detail.frame.src = detail.file;
}

function watch(at: number | null) {
  watched = at;
  // A new frame stops the last match, and adds nothing to the browser's history.
  const frame = byId("match").cloneNode() as HTMLIFrameElement;
  frame.hidden = at === null;
  frame.removeAttribute("src");
  if (at !== null) load({ frame, file: `${matches[at].tie.number}-${matches[at].index + 1}.html` });
  byId("match").replaceWith(frame);
  draw();
}

function show(count: number) {
  shown = Math.max(0, Math.min(Math.floor(count) || 0, matches.length));
  history.replaceState(null, "", `#shown=${shown}`);
  watch(null);
}

function draw() {
  const isOver = shown === matches.length;
  const news = shown ? lastResult() : `First: ${announcement(0)}`;
  byId("news").textContent = watched === null ? news : announcement(watched);
  byId("news").classList.toggle("champion", isOver && watched === null);
  const leave = watched === shown ? "Show the result" : "To the bracket";
  byId("next").textContent = watched === null ? "Play the next match" : leave;
  control("next").disabled = isOver && watched === null;
  control("result").disabled = control("tie").disabled = isOver;
  control("back").disabled = shown === 0 && watched === null;
  drawBracket(knockout.ties, revealed, matches[shown]?.tie, (tie, index) =>
    watch(startOf(tie) + index),
  );
}

const commands = {
  next() {
    if (watched !== null) show(watched === shown ? shown + 1 : shown);
    else if (shown < matches.length) watch(shown);
  },
  back: () => show(watched === null ? shown - 1 : shown),
  result: () => show(shown + 1),
  tie() {
    const tie = matches[shown]?.tie;
    if (tie) show(startOf(tie) + tie.matches.length);
  },
};

// A presenter's remote control sends Page Up and Page Down.
const keys = new Map<string, () => void>([
  [" ", commands.next],
  ["arrowright", commands.next],
  ["pagedown", commands.next],
  ["arrowleft", commands.back],
  ["pageup", commands.back],
  ["r", commands.result],
  ["t", commands.tie],
  ["escape", () => show(shown)],
  ["home", () => show(0)],
]);

for (const [id, command] of Object.entries(commands)) byId(id).onclick = command;
addEventListener("keydown", (event) => {
  const command = keys.get(event.key.toLowerCase());
  if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // A key that is held down would run through the results.
  if (!event.repeat) command();
});
// Space must not also press the button that was clicked last.
addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
addEventListener("resize", draw);

document.title = byId("title").textContent = `${knockout.title}: knockout`;
byId("rules").textContent =
  `${knockout.elimination === "single" ? "Single" : "Double"} elimination, best of ` +
  `${knockout.best_of}, with seats swapped. A level tie gets up to ${knockout.extra_pairs} more ` +
  "pairs of matches, and then goes to the better seed.";
const follow = () => show(Number(new URLSearchParams(location.hash.slice(1)).get("shown")));
addEventListener("hashchange", follow);
follow();
