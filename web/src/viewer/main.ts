// Reads the page's data, and opens the step and view that its address names.

import { button, byId, refill } from "../shared/dom.ts";
import { StepStore, unpackBlock } from "./chunks.ts";
import { connect } from "./controls.ts";
import type { Summary } from "./types.ts";
import { type View, viewsOf } from "./view.ts";
import { Viewer } from "./viewer.ts";

const address = () => new URLSearchParams(location.hash.slice(1));

/**
 * The position of the view that the address names. If there is no such view, it asks, since the
 * referee's could show what the link was meant to hide.
 */
async function namedView(views: View[]): Promise<number> {
  const name = address().get("view");
  // A seat may be called `referee`.
  const index = name === null ? 0 : views.findLastIndex((view) => view.name === name);
  if (index >= 0) return index;
  const dialog = byId("choose-view") as HTMLDialogElement;
  byId("unknown-view").textContent = `This page has no view called “${name}”. Choose one:`;
  return new Promise((choose) => {
    refill(
      byId("view-choices"),
      views.map((view, at) => button("", view.name, () => choose(at))),
    );
    dialog.oncancel = (event) => event.preventDefault();
    dialog.showModal();
  });
}

/** Goes to the step that the address names, or else the page. False if neither names one. */
function follow(viewer: Viewer, link: URLSearchParams, view: number): boolean {
  const step = link.get("step") ?? document.body.dataset.step;
  viewer.showAfter();
  viewer.setView(viewer.views[view]);
  viewer.clock.seek(Number(step) || 0);
  viewer.clock.time = viewer.clock.step;
  if (link.has("before")) viewer.showBefore(viewer.view);
  return step !== undefined;
}

async function start() {
  const [first, ...chunks] = document.querySelectorAll("script[type='text/plain']");
  const summary: Summary = await unpackBlock(first);
  document.title = `${summary.game}: ${summary.seats.map(({ bot }) => bot).join(", ")}`;
  byId("game").textContent = summary.game;
  byId("doc").textContent = summary.doc;
  const view = await namedView(viewsOf(summary));
  const viewer = new Viewer(summary, new StepStore(summary, chunks));
  connect(viewer);
  document.body.classList.toggle("large", address().has("large"));
  // The class server shows the page from a blob, whose address nobody else can open.
  byId("copy-link").hidden = location.protocol === "blob:";
  addEventListener("hashchange", async () =>
    follow(viewer, address(), await namedView(viewer.views)),
  );
  if (!follow(viewer, address(), view) && !viewer.clock.reducesMotion) viewer.clock.toggle();
}

addEventListener("unhandledrejection", ({ reason }) => {
  byId("news").textContent = `This page is damaged, or the browser is older than 2023: ${reason}`;
});
start();
