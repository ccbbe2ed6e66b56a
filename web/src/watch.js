// Shows the step that the player is at, from the chosen view.

/** @import { Film } from "./film.js" */
/** @import { Step, Summary } from "./types.js" */
import { byId, control, element, refill } from "./dom.js";
import { showFacts } from "./facts.js";
import { buildScoreboard, showDecisions, verdictOf } from "./inspector.js";
import { spritesAt, still } from "./motion.js";
import { Player } from "./player.js";
import { RulesView } from "./rules.js";
import { clamp } from "./space.js";
import { StageView } from "./stage.js";
import { landmarksOf } from "./timeline.js";

/** Milliseconds between changes of the panels while the match plays: faster cannot be read. */
const PANEL_PERIOD = 150;

/** @type {(seat: number, step: Step) => Step} */
const seenBy = (seat, { decisions }) => ({
  decisions: decisions.filter((made) => made.seat === seat),
  firings: [],
  omitted: 0,
});

export class Watch {
  tab = "step";
  /** The step whose state before is shown, instead of its state after. */
  rewound = -1;
  /** Scores, events, updates and other bots' moves could give away what a seat may not see. */
  isBlind = false;
  panelKey = "";
  panelTime = 0;

  /**
   * @param {Summary} summary
   * @param {Film} film
   */
  constructor(summary, film) {
    this.summary = summary;
    this.film = film;
    this.landmarks = landmarksOf(summary);
    this.player = new Player(summary.steps, (seconds) => this.draw(seconds));
    this.stage = new StageView(() => this.player.wake());
    this.showScores = buildScoreboard(summary);
    this.rules = new RulesView(summary.files, (line) => {
      this.openTab("rules");
      this.rules.showSource(film.step(this.player.step));
      this.rules.rows[line].scrollIntoView({ block: "center" });
    });
  }

  /** @param {string} tab */
  openTab(tab) {
    this.tab = tab;
    for (const name of ["step", "state", "rules"]) {
      byId(`${name}-panel`).hidden = name !== tab;
      byId(`${name}-tab`).ariaSelected = `${name === tab}`;
    }
    this.player.wake();
  }

  /** Goes to the step and view that the address names. False if it names no step. */
  follow() {
    const link = new URLSearchParams(location.hash.slice(1));
    const preset = location.hash ? {} : document.body.dataset;
    const seat = this.summary.seats.findIndex(({ name }) => name === link.get("view"));
    const step = preset.step ?? link.get("step");
    control("view").value = `${Number(preset.seat ?? seat) + 1}`;
    this.player.seek(Number(step) || 0);
    this.player.time = this.player.step;
    this.rewound = link.has("before") ? this.player.step : -1;
    return step !== null;
  }

  /** The address of what is shown. */
  link() {
    const link = new URLSearchParams({ step: `${this.player.step}` });
    const seat = this.summary.seats[Number(control("view").value) - 1];
    if (seat) link.set("view", seat.name);
    if (this.rewound >= 0) link.set("before", "1");
    return new URL(`#${link}`, location.href).href;
  }

  /** @param {number} seconds */
  async draw(seconds) {
    const { film, player, summary } = this;
    const { step, playing } = player;
    const exact = player.calm ? step : player.time;
    await film.load(step);
    if (this.rewound !== step || playing) this.rewound = -1;
    const view = Number(control("view").value);
    const time = this.rewound < 0 ? exact : Math.max(0, step - 1);
    const frameAt = (/** @type {number} */ at) => film.frame(at, view);
    const shown = this.rewound < 0 ? step : time;
    const [frame, before] = [frameAt(shown), frameAt(shown - 1)];
    const pace = frame.stage?.pace ?? 1;
    player.rate = frame.stage?.speed ?? clamp(summary.steps / 20, 1.5, 9 * pace);

    const sprites = spritesAt(frameAt, time, playing && !player.calm ? pace : 1);
    // A bot's marks stay until its next turn, or they would flicker.
    const marked = new Set();
    for (let at = step; control("show-marks").checked && at > step - pace && at > 0; at--) {
      for (const { seat, marks } of film.step(at).decisions) {
        if (marked.has(seat) || (view > 0 && seat !== view - 1)) continue;
        marked.add(seat);
        for (const mark of marks) sprites.push(still(mark));
        if (marks.length) byId("marks-choice").hidden = false;
      }
    }
    this.stage.orbit.drift(player.calm ? 0 : seconds);
    this.stage.show(frame, before, sprites);
    control("scrubber").value = `${step}`;
    byId("play").ariaLabel = playing ? "Pause" : "Play";
    document.body.classList.toggle("playing", playing);

    const filter = control("filter").value;
    const key = [step, view, this.rewound, this.tab, filter, playing].join();
    if (key === this.panelKey || (playing && performance.now() < this.panelTime)) return;
    this.panelKey = key;
    this.panelTime = performance.now() + PANEL_PERIOD;
    const isBlind = summary.hasSecrets && view > 0 && shown < summary.steps;
    this.isBlind = isBlind;
    document.body.classList.toggle("blind", isBlind);
    const happened = isBlind ? seenBy(view - 1, film.step(step)) : film.step(step);
    this.showStatus(step, view, isBlind);
    if (this.tab === "state") showFacts(byId("facts"), frame.facts, before.facts, filter);
    if (this.tab === "rules") this.rules.showSource(happened);
    if (this.tab === "step") this.showStep(step, happened, isBlind ? view - 1 : undefined);
    clearTimeout(this.linkTimer);
    // Browsers refuse to change the address many times a second.
    if (!playing)
      this.linkTimer = setTimeout(() => history.replaceState(null, "", this.link()), 300);
  }

  /**
   * @param {number} step
   * @param {number} view
   * @param {boolean} isBlind
   */
  showStatus(step, view, isBlind) {
    const { steps, seats } = this.summary;
    this.showScores(step, isBlind);
    byId("counter").textContent = `Step ${step} of ${steps}`;
    const who = seats[view - 1]?.name ?? "the referee";
    byId("rewound").hidden = this.rewound < 0;
    byId("rewound").textContent = `Before step ${step}, as ${who} saw it. Return`;
    const since = this.player.playing ? step - this.player.rate * this.player.speed : step;
    const news = this.landmarks.filter((mark) => mark.step >= since && mark.step <= step);
    const texts = new Set(isBlind ? [] : news.map(({ text }) => text).slice(-3));
    if (step === steps && !this.summary.failure) texts.add(verdictOf(this.summary));
    byId("news").textContent = [...texts].join(" · ");
  }

  /**
   * @param {number} step
   * @param {Step} happened
   * @param {number} [only] the one seat whose bot may be shown
   */
  showStep(step, happened, only) {
    const { summary, player } = this;
    const { failure, warnings, steps } = summary;
    const notes = failure && step === steps ? [failure, ...warnings] : warnings;
    refill(
      byId("notes"),
      notes.map((note) => element("pre", `fault-note ${note.includes("\n") ? "wide" : ""}`, note)),
    );
    this.rules.showFired(happened);
    showDecisions(summary, step, happened.decisions, only, {
      seek: (to) => player.seek(to),
      lookAs: (seat) => {
        player.seek(step);
        this.rewound = step;
        control("view").value = `${seat + 1}`;
        this.openTab("state");
      },
    });
  }
}
