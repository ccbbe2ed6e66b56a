// What a bot can read and call in this game.

import { useState } from "preact/hooks";
import type { Reference, ReferenceSection } from "../server/types.ts";
import { Search } from "../ui/controls.tsx";
import { contains, whole } from "../ui/format.ts";
import { Prose } from "../ui/parts.tsx";

const SECTIONS: [ReferenceSection, string][] = [
  ["moves", "Your move"],
  ["functions", "The state of this game"],
  ["facts", "Facts"],
  ["builtins", "In every game"],
  ["types", "Types"],
];

export function ReferenceView({ reference }: { reference: Reference }) {
  const [sought, setSought] = useState("");
  const sections = SECTIONS.map(([key, title]) => ({
    title,
    entries: reference[key].filter(({ form, doc }) => contains(`${form} ${doc}`, sought)),
  })).filter(({ entries }) => entries.length);
  return (
    <div class="reference stack">
      <p>
        <Prose text={reference.doc} /> A bot has {whole(reference.fuel)} fuel for each decision.
      </p>
      <Search label="Search the reference" onInput={setSought} />
      {sections.map(({ title, entries }) => (
        <section key={title}>
          <h3>{title}</h3>
          {entries.map(({ form, doc }) => (
            <p key={form} class="entry">
              <code>{form}</code>
              <span class="dim">
                <Prose text={doc} />
              </span>
            </p>
          ))}
        </section>
      ))}
      {!sections.length && <p class="dim">Nothing was found.</p>}
    </div>
  );
}
