// The rule lines that fired in a step, with the updates that they made.

import { button, byId, element, refill } from "../shared/dom.ts";
import type { EndRule, Step, Summary } from "./types.ts";

export class RulesView {
  /** The whole text, made when it is first asked for. */
  rows: HTMLElement[] = [];
  lit: HTMLElement[] = [];
  lines: { file: string; number: number; source: string }[];
  reveal: (line: number) => void;

  constructor(files: Summary["files"], reveal: (line: number) => void) {
    this.reveal = reveal;
    this.lines = files.flatMap(({ name, text }) =>
      text.split("\n").map((source, n) => ({ file: name, number: n + 1, source })),
    );
  }

  private heading(line: number, text: string) {
    const { file, number } = this.lines[line];
    const place = button("link", `${file}:${number}`, () => this.reveal(line));
    return element("div", "rule", place, element("code", "", text));
  }

  /** The text of a rule: its first line, and those after it that are indented further. */
  private ruleAt(line: number) {
    const indent = (at: number) => this.lines[at]?.source.search(/\S/) ?? -1;
    let end = line + 1;
    while (indent(end) > indent(line)) end++;
    return this.lines
      .slice(line, end)
      .map(({ source }) => source.slice(indent(line)))
      .join("\n");
  }

  /** Lists the rules that ended the match and gave the scores. */
  showEnd(rules: EndRule[]) {
    byId("end").hidden = !rules.length;
    const block = ({ line, proof }: EndRule) =>
      element(
        "div",
        "end-rule",
        this.heading(line, this.ruleAt(line)),
        proof && element("pre", "source", proof),
      );
    refill(byId("end-rules"), rules.map(block));
  }

  /** Lists the lines that fired, in the order in which they first did. */
  showFired({ firings, omitted }: Step) {
    const byLine: Map<number, Set<string>> = new Map();
    for (const { line, name, value } of firings) {
      const updates = byLine.get(line) ?? new Set();
      if (name) updates.add(value ? `${name} := ${value}` : name);
      byLine.set(line, updates);
    }
    const blocks = [...byLine].map(([line, updates]) => {
      const made = [...updates].map((update) => element("code", "update", update));
      return element("div", "firing", this.heading(line, this.lines[line].source.trim()), ...made);
    });
    if (omitted) blocks.push(element("div", "dim", `and ${omitted} more`));
    refill(byId("fired"), blocks.length ? blocks : [element("div", "dim", "None")]);
  }

  /** Shows all the rules, with these lines marked. */
  showSource(lit: { line: number }[]) {
    if (!this.rows.length) {
      this.rows = this.lines.map(({ number, source }) =>
        element("div", "", element("span", "number dim", `${number}`), element("span", "", source)),
      );
      const titled = this.lines.flatMap(({ file, number }, n) =>
        number === 1 ? [element("h2", "", file), this.rows[n]] : [this.rows[n]],
      );
      refill(byId("source"), titled);
    }
    for (const row of this.lit) row.className = "";
    this.lit = lit.map(({ line }) => this.rows[line]);
    for (const row of this.lit) row.className = "lit";
  }
}
