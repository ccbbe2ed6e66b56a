// Lists of matches, and the page of one.

import { useState } from "preact/hooks";
import { about, type Place } from "../place.ts";
import { send } from "../server/api.ts";
import { Live, useResource } from "../server/live.tsx";
import type { Fault, Ladder, Match } from "../server/types.ts";
import { Button, Choice } from "../ui/controls.tsx";
import { FaultList } from "../ui/faults.tsx";
import { count, ordinal, shortTime, whole } from "../ui/format.ts";
import { MatchFrame } from "../ui/match-frame.tsx";
import { Card, Empty, Table, Tag } from "../ui/parts.tsx";

/** How many the server lists at a time. */
const PAGE_LENGTH = 50;

export function resultOf({ seats, steps }: Match) {
  const winners = seats.filter(({ rank }) => rank === 1);
  const length = `after ${count(steps, "step")}`;
  if (seats.length === 1) return `The score is ${whole(seats[0].score)} ${length}.`;
  if (winners.length === seats.length) return `A draw ${length}.`;
  return `${winners.map(({ seat, bot }) => `${seat} (${bot})`).join(" and ")} won ${length}.`;
}

const FeatureButton = ({ match, reload }: { match: Match; reload: () => unknown }) => (
  <Button
    class="quiet star"
    label="Feature this match"
    isPressed={match.featured}
    onClick={() =>
      send(match.featured ? "DELETE" : "PUT", `matches/${match.id}/featured`).then(reload)
    }
  >
    {match.featured ? "★" : "☆"}
  </Button>
);

const Seats = ({ seats }: Pick<Match, "seats">) => (
  <div class="seats">
    {seats
      .toSorted((a, b) => a.rank - b.rank)
      .map(({ seat, bot, rank, score, forfeit, own }) => (
        <span key={seat} class={own ? "own" : undefined}>
          <Tag tone={forfeit ? "bad" : rank === 1 ? "good" : undefined}>
            {forfeit ? "forfeit" : ordinal(rank)}
          </Tag>{" "}
          {bot} <small class="dim">{whole(score)}</small>
        </span>
      ))}
  </div>
);

function MatchList({ place, query, hint }: { place: Place; query: string; hint: string }) {
  // The id that each earlier page ended at.
  const [ends, setEnds] = useState<number[]>([]);
  const before = ends.length ? `&before=${ends.at(-1)}` : "";
  return (
    <Live<{ matches: Match[] }>
      path={`${place.api}/matches?${query}${before}`}
      on={["featured"]}
      everySeconds={15}
    >
      {({ matches }, reload) => (
        <>
          {matches.length ? (
            <Table
              rows={matches}
              keyOf={({ id }) => id}
              columns={[
                ["Result", ({ seats }) => <Seats seats={seats} />],
                ["Steps", ({ steps }) => whole(steps), "number minor"],
                ["Played", ({ time }) => shortTime(time), "number minor"],
                place.isStaff && [
                  "Feature",
                  (it) => it.kind === "ladder" && <FeatureButton match={it} reload={reload} />,
                  "number",
                ],
                ["Replay", ({ id }) => <a href={place.link("match", id)}>Watch</a>, "number"],
              ]}
            />
          ) : (
            <Empty title="No matches here yet">
              <p>{hint}</p>
            </Empty>
          )}
          <div class="row">
            {ends.length > 0 && <Button onClick={() => setEnds(ends.slice(0, -1))}>Newer</Button>}
            {matches.length === PAGE_LENGTH && (
              <Button onClick={() => setEnds([...ends, matches[PAGE_LENGTH - 1].id])}>Older</Button>
            )}
          </div>
        </>
      )}
    </Live>
  );
}

const HINTS = {
  own: "A submitted bot plays on the ladder by itself.",
  run: "The latest runs from the editor are kept here.",
  ladder: "The ladder starts with the first submission.",
  featured: "The teacher can mark matches with a star, to show them here and on the projector.",
};
type ListKind = keyof typeof HINTS;

type MatchListsProps = { place: Place; kinds: Partial<Record<ListKind, string>>; student?: string };

export function MatchLists({ place, kinds, student }: MatchListsProps) {
  const [kind, setKind] = useState(Object.keys(kinds)[0] as ListKind);
  return (
    <Card title="Matches" tools={<Choice options={kinds} value={kind} onChoose={setKind} />}>
      <MatchList
        key={kind}
        place={place}
        query={`kind=${kind}&${about(student)}`}
        hint={HINTS[kind]}
      />
    </Card>
  );
}

export function MatchesPage({ place }: { place: Place }) {
  const common = { ladder: "All", featured: "Featured", run: "Your runs" };
  return (
    <main class="page">
      <MatchLists place={place} kinds={place.isStaff ? common : { own: "Yours", ...common }} />
    </main>
  );
}

/** The matches of one row of the ladder. */
export function PlayerPage({ place }: { place: Place }) {
  const id = Number(place.argument);
  const ladder = useResource<Ladder>(`${place.api}/standings`).data;
  const name = ladder?.standings.find(({ player }) => player === id)?.bot ?? "this bot";
  return (
    <main class="page">
      <Card
        title={`Matches of ${name}`}
        tools={<a href={place.link("ladder")}>Back to the ladder</a>}
      >
        <MatchList place={place} query={`player=${id}`} hint={HINTS.own} />
      </Card>
    </main>
  );
}

export function MatchPage({ place }: { place: Place }) {
  const [target, setTarget] = useState<Fault>();
  return (
    <Live<Match> path={`matches/${Number(place.argument)}`}>
      {(match, reload) => (
        <main class="match">
          <div class="bar">
            <a href={place.link("matches")}>All matches</a>
            <span class="grow dim">Played {shortTime(match.time)}</span>
            {place.isStaff && match.kind === "ladder" && (
              <FeatureButton match={match} reload={reload} />
            )}
          </div>
          <FaultList faults={match.faults} onOpen={(fault) => setTarget({ ...fault })} />
          <MatchFrame id={match.id} target={target} />
        </main>
      )}
    </Live>
  );
}
