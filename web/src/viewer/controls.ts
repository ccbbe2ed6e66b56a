// Connects the page's controls and the keyboard to the viewer.

import { byId, control } from "../shared/dom.ts";
import { clamp } from "./space.ts";
import { TABS, type Viewer } from "./viewer.ts";

const ZOOM_STEP = 1.2;
const TOAST_MILLISECONDS = 2500;

async function copyLink(link: string) {
  history.replaceState(null, "", link);
  const copying = navigator.clipboard?.writeText(link) ?? Promise.reject();
  byId("toast").textContent = await copying.then(
    () => "The link is copied",
    () => "The link is in the address bar",
  );
  setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}

/** What each key does. */
function commandsOf(viewer: Viewer): Record<string, (stride: number) => void> {
  const { clock, board, timeline } = viewer;
  const choose = (id: string, next: (index: number, count: number) => number) => () => {
    const select = byId(id) as HTMLSelectElement;
    select.selectedIndex = next(select.selectedIndex, select.length);
    select.dispatchEvent(new Event("input"));
  };
  const faster = choose("speed", (index, count) => clamp(index + 1, 0, count - 1));
  return {
    " ": () => clock.toggle(),
    ArrowLeft: (stride) => clock.seek(clock.step - stride),
    ArrowRight: (stride) => clock.seek(clock.step + stride),
    Home: () => clock.seek(0),
    End: () => clock.seek(clock.last),
    p: () => clock.seek(timeline.incidents.findLast(({ step }) => step < clock.step)?.step ?? 0),
    n: () =>
      clock.seek(timeline.incidents.find(({ step }) => step > clock.step)?.step ?? clock.last),
    "-": choose("speed", (index, count) => clamp(index - 1, 0, count - 1)),
    "+": faster,
    "=": faster,
    v: choose("view", (index, count) => (index + 1) % count),
    m: () => control("show-marks").click(),
    f: () => document.body.classList.toggle("large"),
    l: () => copyLink(viewer.link()),
    a: () => board.orbit.drag(-10, 0),
    d: () => board.orbit.drag(10, 0),
    w: () => board.orbit.drag(0, 10),
    s: () => board.orbit.drag(0, -10),
    z: () => board.orbit.zoomBy(ZOOM_STEP),
    x: () => board.orbit.zoomBy(1 / ZOOM_STEP),
    "?": () => (byId("help") as HTMLDialogElement).showModal(),
  };
}

function connectKeys(viewer: Viewer) {
  const commands = commandsOf(viewer);
  for (const key of document.querySelectorAll("button[data-key]")) {
    key.addEventListener("click", () => commands[key.getAttribute("data-key") ?? ""](1));
  }
  // A control that was reached by keyboard keeps its own keys. One that was clicked does not.
  let wasClicked = false;
  document.addEventListener("pointerdown", () => {
    wasClicked = true;
  });
  document.addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (event.key === "Tab") wasClicked = false;
    const ownsKey = event.key === " " ? "select, button, summary, [type=checkbox]" : "select";
    const isTaken =
      target.closest("dialog, [type=search]") || (!wasClicked && target.closest(ownsKey));
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    // Up and Down would change a list that was clicked, and Space would press a button on release.
    if (wasClicked && event.key !== "Enter" && target.matches("select, button, summary, input")) {
      if (target.matches("select")) event.preventDefault();
      target.blur();
    }
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (!Object.hasOwn(commands, key)) return;
    event.preventDefault();
    commands[key](event.shiftKey ? 10 : 1);
  });
}

export function connect(viewer: Viewer) {
  const { clock } = viewer;
  connectKeys(viewer);
  for (const tab of TABS) byId(`${tab}-tab`).addEventListener("click", () => viewer.openTab(tab));
  byId("view").addEventListener("input", () => {
    viewer.setView(viewer.views[Number(control("view").value)]);
  });
  for (const id of ["speed", "show-marks", "filter"]) {
    byId(id).addEventListener("input", () => {
      clock.speed = Number(control("speed").value);
      clock.redraw();
    });
  }
  for (const notice of document.querySelectorAll(".return")) {
    notice.addEventListener("click", () => viewer.showAfter());
  }
}
