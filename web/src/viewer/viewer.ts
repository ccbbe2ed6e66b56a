// Shows the step that the clock is at, in the chosen view.

import { byId, control, element, refill } from "../shared/dom.ts";
import { BoardView } from "./board.ts";
import type { StepStore } from "./chunks.ts";
import { Clock } from "./clock.ts";
import { showDecisions } from "./decisions.ts";
import { showFacts } from "./facts.ts";
import { spritesAt, still } from "./motion.ts";
import { RulesView } from "./rules.ts";
import { buildScoreboard } from "./scoreboard.ts";
import { clamp } from "./space.ts";
import { Timeline } from "./timeline.ts";
import type { Sprite, Step, Summary } from "./types.ts";
import { type View, viewsOf } from "./view.ts";

/** Milliseconds between changes of the panels while the match plays: faster cannot be read. */
const PANEL_PERIOD = 150;

export const TABS = ["step", "state", "rules"] as const;
type Tab = (typeof TABS)[number];

export class Viewer {
  readonly views: View[];
  readonly clock: Clock;
  readonly board: BoardView;
  readonly timeline: Timeline;
  view: View;
  /** Set while the state before `step` is shown, with the view to return to. */
  private before: { step: number; view: View } | null = null;
  private tab: Tab = "step";
  private summary: Summary;
  private steps: StepStore;
  private rules: RulesView;
  private showScores: (step: number, view: View) => void;
  private panelKey = "";
  private panelTime = 0;
  private linkTimer: number | undefined;

  constructor(summary: Summary, steps: StepStore) {
    this.summary = summary;
    this.steps = steps;
    this.views = viewsOf(summary);
    this.view = this.views[0];
    this.clock = new Clock(summary.steps, (seconds) => this.draw(seconds));
    this.board = new BoardView(() => this.clock.redraw());
    this.timeline = new Timeline(this.view, this.clock);
    this.showScores = buildScoreboard(summary);
    this.rules = new RulesView(summary.files, (line) => {
      this.openTab("rules");
      this.rules.showSource([]);
      this.rules.rows[line].scrollIntoView({ block: "center" });
    });
    byId("view").append(...this.views.map(({ name }, index) => new Option(name, `${index}`)));
  }

  openTab(tab: Tab) {
    this.tab = tab;
    for (const name of TABS) {
      byId(`${name}-panel`).hidden = name !== tab;
      byId(`${name}-tab`).ariaSelected = `${name === tab}`;
    }
    this.clock.redraw();
  }

  setView(view: View) {
    this.view = view;
    control("view").value = `${this.views.indexOf(view)}`;
    this.timeline.show(view);
    this.clock.redraw();
  }

  /** Shows the state before the current step, as `view` has it. */
  showBefore(view: View) {
    this.clock.seek(this.clock.step);
    this.before = { step: this.clock.step, view: this.before?.view ?? this.view };
    this.setView(view);
  }

  /** Undoes `showBefore`. */
  showAfter() {
    if (!this.before) return;
    this.setView(this.before.view);
    this.before = null;
    this.openTab("step");
  }

  /** The address of what is shown. */
  link() {
    const link = new URLSearchParams({ step: `${this.clock.step}` });
    if (this.view.seat !== null) link.set("view", this.view.name);
    if (this.before) link.set("before", "1");
    return new URL(`#${link}`, location.href).href;
  }

  /** The bots' marks. Each stays until its bot's next turn, or they would flicker. */
  private marksAt(step: number, pace: number): Sprite[] {
    const bySeat = new Map<number, Sprite[]>();
    for (let at = step; at > step - pace && at > 0; at--) {
      for (const { seat, marks } of this.steps.step(at).decisions) {
        if (bySeat.has(seat) || !this.view.showsBot(seat)) continue;
        bySeat.set(
          seat,
          marks.map((mark) => still(mark)),
        );
      }
    }
    return [...bySeat.values()].flat();
  }

  private async draw(seconds: number) {
    const { steps, clock, summary } = this;
    const { step, playing } = clock;
    const exact = clock.reducesMotion ? step : clock.time;
    await steps.load(step);
    // The clock may have been set while the steps were unpacked. It then draws again.
    if (step !== clock.step) return;
    if (this.before?.step !== step || playing) this.showAfter();
    const { view } = this;
    const shown = this.before ? Math.max(0, step - 1) : step;
    const frameAt = (at: number) => steps.frame(at, view.index);
    const [frame, earlier] = [frameAt(shown), frameAt(shown - 1)];
    const pace = frame.settings?.pace ?? 1;
    clock.rate = frame.settings?.speed ?? clamp(summary.steps / 20, 1.5, 9 * pace);

    const glide = playing && !clock.reducesMotion ? pace : 1;
    const sprites = spritesAt(frameAt, this.before ? shown : exact, glide);
    const marks = control("show-marks").checked ? this.marksAt(step, pace) : [];
    if (marks.length) byId("marks-choice").hidden = false;
    this.board.orbit.drift(clock.reducesMotion ? 0 : seconds);
    this.board.show(frame, earlier, sprites.concat(marks));
    control("scrubber").value = `${step}`;
    byId("play").ariaLabel = playing ? "Pause" : "Play";
    document.body.classList.toggle("playing", playing);

    const filter = control("filter").value;
    const key = [step, shown, view.index, this.tab, filter, playing].join();
    if (key === this.panelKey || (playing && performance.now() < this.panelTime)) return;
    this.panelKey = key;
    this.panelTime = performance.now() + PANEL_PERIOD;
    const happened = view.partOf(steps.step(step));
    const endRules = step === summary.steps ? summary.endRules : [];
    this.showStatus(step, shown);
    if (this.tab === "state") showFacts(byId("facts"), frame.facts, earlier.facts, filter);
    if (this.tab === "rules") this.rules.showSource([...happened.firings, ...endRules]);
    if (this.tab === "step") {
      this.rules.showEnd(endRules);
      this.showStep(step, happened);
    }
    clearTimeout(this.linkTimer);
    // Browsers refuse to change the address many times a second.
    if (!playing) {
      this.linkTimer = window.setTimeout(() => history.replaceState(null, "", this.link()), 300);
    }
  }

  private showStatus(step: number, shown: number) {
    const { view, clock, summary } = this;
    this.showScores(shown, view);
    document.body.classList.toggle("hides-secrets", view.hidesSecrets);
    document.body.classList.toggle("hides-scores", !view.showsScores(0));
    byId("counter").textContent = `Step ${step} of ${summary.steps}`;
    const who = view.seat === null ? "the referee" : view.name;
    for (const notice of document.querySelectorAll<HTMLElement>(".return")) {
      notice.hidden = !this.before;
      notice.textContent = `Before step ${step}, as ${who} saw it. Return`;
    }
    const since = clock.playing ? shown - clock.rate * clock.speed : shown;
    const news = this.timeline.incidents.filter((it) => it.step >= since && it.step <= shown);
    const texts = new Set(news.map(({ text }) => text).slice(-3));
    const result = shown === summary.steps && !summary.failure ? [summary.result] : [];
    byId("news").textContent = [...result, ...texts].join(" · ");
  }

  private showStep(step: number, happened: Step) {
    const { summary, clock, view } = this;
    const notes = summary.warnings
      .filter(([seat]) => (seat === null ? view.showsEvents : view.showsBot(seat)))
      .map(([, text]) => text);
    if (summary.failure && step === summary.steps && view.showsEvents) {
      notes.unshift(summary.failure);
    }
    refill(
      byId("notes"),
      notes.map((note) => element("pre", `fault-note ${note.includes("\n") ? "wide" : ""}`, note)),
    );
    this.rules.showFired(happened);
    showDecisions(view, step, happened.decisions, {
      seek: (to) => clock.seek(to),
      showBefore: (seat) => {
        clock.seek(step);
        this.showBefore(this.views.find((it) => it.seat === seat) ?? view);
        this.openTab("state");
      },
    });
  }
}
