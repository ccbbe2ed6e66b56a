// The live ladder.

import { useState } from "preact/hooks";
import type { Place } from "../place.ts";
import { Live } from "../server/live.tsx";
import type { Ladder, Standing } from "../server/types.ts";
import { Search } from "../ui/controls.tsx";
import { contains, count, ordinal, whole } from "../ui/format.ts";
import { Card, Figure, Table, Tag } from "../ui/parts.tsx";
import { RatingChart } from "./rating-chart.tsx";

export const ladderStatus = ({ matches, idle }: Ladder) =>
  `${count(matches, "match", "matches")} played. ${idle ? "More would change little." : "More are being played."}`;

type StandingsProps = { rows: Standing[]; linkOf?: (row: Standing) => string };

export function Standings({ rows, linkOf }: StandingsProps) {
  const least = Math.min(...rows.map(({ low }) => low));
  const span = Math.max(...rows.map(({ high }) => high)) - least || 1;
  const percent = (length: number) => `${(100 * length) / span}%`;
  const name = (row: Standing) => (
    <>
      {linkOf ? <a href={linkOf(row)}>{row.bot}</a> : row.bot}{" "}
      {row.own && <Tag tone="good">you</Tag>}
      {row.bundled && <Tag>bundled</Tag>} {!row.settled && <Tag tone="warning">settling</Tag>}
    </>
  );
  const rating = ({ rating, low, high }: Standing) => (
    <>
      <b>{whole(rating)}</b> <small class="dim">± {whole((high - low) / 2)}</small>
    </>
  );
  const interval = ({ rating, low, high }: Standing) => (
    <div class="interval" role="img" aria-label={`${whole(low)} to ${whole(high)}`}>
      <span style={{ left: percent(low - least), width: percent(high - low) }} />
      <i style={{ left: percent(rating - least) }} />
    </div>
  );
  return (
    <Table
      rows={rows}
      keyOf={({ player }) => player}
      isOwn={({ own }) => own}
      columns={[
        ["Rank", ({ rank }) => rank, "number"],
        ["Bot", name],
        ["Rating", rating, "number"],
        ["Likely range", interval, "minor range"],
        ["Matches", ({ matches }) => whole(matches), "number minor"],
        ["Wins", ({ wins }) => whole(wins), "number minor"],
      ]}
    />
  );
}

function OwnStanding({ place, ladder }: { place: Place; ladder: Ladder }) {
  const own = ladder.standings.find((row) => row.own);
  const { alias } = place.assignment;
  if (!own) {
    const isWaiting = ladder.waiting.includes(alias ?? "");
    return (
      <Card title={`You are ${alias}`}>
        <p>
          {isWaiting
            ? "Your bot is about to play its first match."
            : "Submit a bot, and it joins the ladder."}
        </p>
        {!isWaiting && (
          <a class="button primary" href={place.link("code")}>
            Open the editor
          </a>
        )}
      </Card>
    );
  }
  return (
    <Card title={`You are ${own.bot}`}>
      <div class="figures">
        <Figure value={ordinal(own.rank)}>of {ladder.standings.length}</Figure>
        <Figure value={whole(own.rating)}>
          likely {whole(own.low)} to {whole(own.high)}
        </Figure>
      </div>
      <RatingChart api={place.api} />
      <a class="button" href={place.link("matches")}>
        Watch your matches
      </a>
    </Card>
  );
}

export function LadderPage({ place }: { place: Place }) {
  const [sought, setSought] = useState("");
  return (
    <Live<Ladder> path={`${place.api}/standings`} on={["standings"]}>
      {(ladder) => (
        <main class={`page ${place.isStaff ? "stack" : "columns side-first"}`}>
          <Card title="Ladder" tools={<Search label="Find a bot" onInput={setSought} />}>
            <p class="dim">
              {ladderStatus(ladder)} A bot's true rating is within its range with 95% confidence, so
              bots whose ranges overlap may be equally strong.
            </p>
            {ladder.waiting.length > 0 && (
              <p class="notice">
                {count(ladder.waiting.length, "bot is", "bots are")} waiting for a first match.
              </p>
            )}
            {ladder.standings.length > 0 && (
              <Standings
                rows={ladder.standings.filter(({ bot }) => contains(bot, sought))}
                linkOf={({ player }) => place.link("player", player)}
              />
            )}
          </Card>
          {!place.isStaff && <OwnStanding place={place} ladder={ladder} />}
        </main>
      )}
    </Live>
  );
}
