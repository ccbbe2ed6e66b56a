// The rule lines that fired in a step, with the updates that they made.

/** @import { Step, Summary } from "./types.js" */
import { button, byId, element, refill } from "./dom.js";

export class RulesView {
  /** @type {HTMLElement[]} The whole text, made when it is first asked for. */
  rows = [];
  /** @type {HTMLElement[]} */
  lit = [];

  /**
   * @param {Summary["files"]} files
   * @param {(line: number) => void} reveal
   */
  constructor(files, reveal) {
    this.reveal = reveal;
    this.lines = files.flatMap(({ name, text }) =>
      text.split("\n").map((source, n) => ({ file: name, number: n + 1, source })),
    );
  }

  /**
   * Lists the lines that fired, in the order in which they first did.
   * @param {Step} step
   */
  showFired({ firings, omitted }) {
    /** @type {Map<number, Set<string>>} */
    const byLine = new Map();
    for (const { line, name, value } of firings) {
      const updates = byLine.get(line) ?? new Set();
      if (name) updates.add(value ? `${name} := ${value}` : name);
      byLine.set(line, updates);
    }
    const blocks = [...byLine].map(([line, updates]) => {
      const { file, number, source } = this.lines[line];
      const place = button("link", `${file}:${number}`, () => this.reveal(line));
      const made = [...updates].map((update) => element("code", "update", update));
      const heading = element("div", "rule", place, element("code", "", source.trim()));
      return element("div", "firing", heading, ...made);
    });
    if (omitted) blocks.push(element("div", "dim", `and ${omitted} more`));
    refill(byId("fired"), blocks.length ? blocks : [element("div", "dim", "None")]);
  }

  /**
   * Shows all the rules, with the lines that fired marked.
   * @param {Step} step
   */
  showSource({ firings }) {
    if (!this.rows.length) {
      this.rows = this.lines.map(({ number, source }) =>
        element("div", "", element("span", "number dim", `${number}`), source),
      );
      const titled = this.lines.flatMap(({ file, number }, n) =>
        number === 1 ? [element("h2", "", file), this.rows[n]] : [this.rows[n]],
      );
      refill(byId("source"), titled);
    }
    for (const row of this.lit) row.className = "";
    this.lit = firings.map(({ line }) => this.rows[line]);
    for (const row of this.lit) row.className = "lit";
  }
}
