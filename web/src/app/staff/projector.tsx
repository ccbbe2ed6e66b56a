// Pages for the lecture hall. They show aliases, and no bot's log.

import { useState } from "preact/hooks";
import { ladderStatus, Standings } from "../pages/ladder.tsx";
import type { Place } from "../place.ts";
import { Live } from "../server/live.tsx";
import type { Ladder, Match } from "../server/types.ts";
import { Button } from "../ui/controls.tsx";
import { MatchFrame } from "../ui/match-frame.tsx";
import { Empty } from "../ui/parts.tsx";
import { ProjectedKnockout } from "./knockout.tsx";

const PROJECTED_ROWS = 12;

const ProjectedLadder = ({ place }: { place: Place }) => (
  <Live<Ladder> path={`${place.api}/standings`} on={["standings"]}>
    {(ladder) =>
      ladder.standings.length ? (
        <div class="projected-ladder stack">
          <Standings rows={ladder.standings.slice(0, PROJECTED_ROWS)} />
          <p class="dim">
            {ladder.standings.length} bots. {ladderStatus(ladder)}
          </p>
        </div>
      ) : (
        <Empty title="The ladder starts with the first submission" />
      )
    }
  </Live>
);

function FeaturedMatches({ place }: { place: Place }) {
  const [chosen, setChosen] = useState(0);
  return (
    <Live<{ matches: Match[] }> path={`${place.api}/matches?kind=featured`} on={["featured"]}>
      {({ matches }) => {
        const at = Math.max(
          0,
          matches.findIndex(({ id }) => id === chosen),
        );
        const turn = (by: number) =>
          setChosen(matches[(at + by + matches.length) % matches.length].id);
        return matches.length ? (
          <>
            <MatchFrame id={matches[at].id} isProjected />
            <div class="bar centred">
              <Button onClick={() => turn(-1)}>Previous</Button>
              Match {at + 1} of {matches.length}
              <Button onClick={() => turn(1)}>Next</Button>
            </div>
          </>
        ) : (
          <Empty title="No match is featured yet">
            <a class="button primary" href={place.link("matches")}>
              Mark matches with a star
            </a>
          </Empty>
        );
      }}
    </Live>
  );
}

const SHOWS = [
  { name: "ladder", title: "Ladder", Show: ProjectedLadder },
  { name: "featured", title: "Featured matches", Show: FeaturedMatches },
  { name: "knockout", title: "Knockout", Show: ProjectedKnockout },
];

export function ProjectorPage({ place }: { place: Place }) {
  const shown = SHOWS.find(({ name }) => name === place.argument) ?? SHOWS[0];
  const toggleFullScreen = () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen();
  return (
    <main class="projector">
      <div class="bar">
        <h1 class="grow">
          {place.me.title} <span class="dim">{place.assignment.title}</span>
        </h1>
        <nav>
          {SHOWS.map(({ name, title }) => (
            <a
              key={name}
              href={place.link("projector", name)}
              aria-current={name === shown.name ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        {document.fullscreenEnabled && (
          <Button class="quiet" onClick={toggleFullScreen}>
            Full screen
          </Button>
        )}
        <a href={place.link("ladder")}>Leave</a>
      </div>
      <shown.Show place={place} />
    </main>
  );
}
