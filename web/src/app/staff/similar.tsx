// Bots that resemble each other, side by side.

import { useState } from "preact/hooks";
import { VersionSource } from "../pages/versions.tsx";
import type { Place } from "../place.ts";
import { Live } from "../server/live.tsx";
import type { SimilarGroup } from "../server/types.ts";
import { Button } from "../ui/controls.tsx";
import { Card, Empty } from "../ui/parts.tsx";

function Group({ group: { bots, why, versions } }: { group: SimilarGroup }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <Card
      title={bots.join(", ")}
      tools={
        <Button onClick={() => setOpen(!isOpen)}>{isOpen ? "Hide" : "Compare"} the code</Button>
      }
    >
      <p>{why}</p>
      {isOpen && (
        <div class="side-by-side">
          {versions.map(
            (id, at) =>
              id !== null && (
                <div key={id} class="stack">
                  <h3>{bots[at]}</h3>
                  <VersionSource id={id} />
                </div>
              ),
          )}
        </div>
      )}
    </Card>
  );
}

export function SimilarPage({ place }: { place: Place }) {
  return (
    <Live<{ similar: SimilarGroup[] }> path={`${place.api}/similar`} on={["grades"]}>
      {({ similar }) => (
        <main class="page stack">
          {similar.length ? (
            <p class="dim">
              These bots resemble each other. That is no proof of copying, and nobody loses points
              for it.
            </p>
          ) : (
            <Empty title="No similar bots are known">
              <p>The bots are compared each time that the assignment is graded.</p>
              <a class="button" href={place.link("grades")}>
                Go to grading
              </a>
            </Empty>
          )}
          {similar.map((group) => (
            <Group key={group.bots.join()} group={group} />
          ))}
        </main>
      )}
    </Live>
  );
}
