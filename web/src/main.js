// Reads the page's data, and connects its controls and the keyboard.

/** @import { Summary } from "./types.js" */
import { byId, control } from "./dom.js";
import { Film, unpackBlock } from "./film.js";
import { clamp } from "./space.js";
import { buildTimeline } from "./timeline.js";
import { Watch } from "./watch.js";

/** @param {Watch} watch */
function commandsOf(watch) {
  const { player, stage } = watch;
  const stops = () =>
    watch.landmarks
      .filter(({ kind }) => kind === "fault" || !watch.isBlind)
      .map(({ step }) => step);
  /** @type {(id: string, next: (index: number, count: number) => number) => () => void} */
  const choose = (id, next) => () => {
    const select = /** @type {HTMLSelectElement} */ (byId(id));
    select.selectedIndex = next(select.selectedIndex, select.length);
    select.dispatchEvent(new Event("input"));
  };
  /** @type {Record<string, (stride: number) => void>} */
  const commands = {
    " ": () => player.toggle(),
    ArrowLeft: (stride) => player.seek(player.step - stride),
    ArrowRight: (stride) => player.seek(player.step + stride),
    Home: () => player.seek(0),
    End: () => player.seek(player.last),
    p: () => player.seek(stops().findLast((step) => step < player.step) ?? 0),
    n: () => player.seek(stops().find((step) => step > player.step) ?? player.last),
    "-": choose("speed", (index, count) => clamp(index - 1, 0, count - 1)),
    "+": choose("speed", (index, count) => clamp(index + 1, 0, count - 1)),
    v: choose("view", (index, count) => (index + 1) % count),
    m: () => control("show-marks").click(),
    f: () => document.body.classList.toggle("large"),
    l: async () => {
      history.replaceState(null, "", watch.link());
      const copying = navigator.clipboard?.writeText(watch.link()) ?? Promise.reject();
      byId("news").textContent = await copying.then(
        () => "The link is copied",
        () => "The link is in the address bar",
      );
    },
    a: () => stage.orbit.drag(-10, 0),
    d: () => stage.orbit.drag(10, 0),
    w: () => stage.orbit.drag(0, 10),
    s: () => stage.orbit.drag(0, -10),
    "?": () => /** @type {HTMLDialogElement} */ (byId("help")).showModal(),
  };
  commands["="] = commands["+"];
  return commands;
}

/** @param {Watch} watch */
function connect(watch) {
  const { player } = watch;
  const commands = commandsOf(watch);
  for (const key of document.querySelectorAll("button[data-key]")) {
    key.addEventListener("click", () => commands[key.getAttribute("data-key") ?? ""](1));
  }
  document.addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    // Space presses the control that has the focus, and typing belongs to where it goes.
    const owners = `dialog, [type=search], select${event.key === " " ? ", button, summary, [type=checkbox]" : ""}`;
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || target.closest(owners);
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (isTaken || !Object.hasOwn(commands, key)) return;
    event.preventDefault();
    commands[key](event.shiftKey ? 10 : 1);
  });
  // After a click with the pointer the keys should work as before it.
  document.addEventListener("click", ({ detail, target }) => {
    if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
  });
  for (const tab of ["step", "state", "rules"]) {
    byId(`${tab}-tab`).addEventListener("click", () => watch.openTab(tab));
  }
  for (const id of ["view", "speed", "show-marks", "filter"]) {
    byId(id).addEventListener("input", () => {
      player.speed = Number(control("speed").value);
      player.wake();
    });
  }
  byId("rewound").addEventListener("click", () => {
    watch.rewound = -1;
    watch.openTab("step");
  });
  addEventListener("hashchange", () => watch.follow());
}

async function start() {
  const [first, ...reels] = document.querySelectorAll("script[type='text/plain']");
  /** @type {Summary} */
  const summary = await unpackBlock(first);
  document.title = `${summary.game}: ${summary.seats.map(({ bot }) => bot).join(", ")}`;
  byId("game").textContent = summary.game;
  byId("doc").textContent = summary.doc;
  byId("view").append(...summary.seats.map(({ name }, seat) => new Option(name, `${seat + 1}`)));
  const watch = new Watch(summary, new Film(summary, reels));
  buildTimeline(summary, watch.landmarks, (step) => watch.player.seek(step));
  connect(watch);
  if (!watch.follow() && !watch.player.calm) watch.player.toggle();
}

addEventListener("unhandledrejection", ({ reason }) => {
  byId("news").textContent = `This page is damaged, or the browser is older than 2023: ${reason}`;
});
start();
