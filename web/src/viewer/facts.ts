// A state as a table of facts, with what the step changed marked.

import { element, refill } from "../shared/dom.ts";
import type { Fact } from "./types.ts";

const MAX_ROWS = 1500;

/** Shows the facts that contain `filter`. Where there are many, the changed ones come first. */
export function showFacts(table: HTMLElement, facts: Fact[], before: Fact[], filter = "") {
  const old = new Map(before.map(({ name, value }) => [name, value]));
  const now = new Set(facts.map(({ name }) => name));
  const marked = [
    ...facts.map((fact) => {
      const was = old.get(fact.name);
      return { ...fact, was, change: was === undefined ? "new" : was === fact.value ? "" : "set" };
    }),
    ...before.filter(({ name }) => !now.has(name)).map((f) => ({ ...f, was: "", change: "gone" })),
  ].filter(({ name, value }) => `${name} = ${value}`.toLowerCase().includes(filter.toLowerCase()));
  if (marked.length > 25) marked.sort((a, b) => Number(!a.change) - Number(!b.change));
  const rows = marked.slice(0, MAX_ROWS).map(({ name, value, was, change }) => {
    const earlier = change === "set" && element("span", "dim", ` was ${was}`);
    return element("div", `fact ${change}`, name, value && " = ", element("b", "", value), earlier);
  });
  if (marked.length > MAX_ROWS) {
    rows.push(element("div", "dim", `and ${marked.length - MAX_ROWS} more`));
  }
  refill(table, rows.length ? rows : [element("div", "dim", "No facts")]);
}
