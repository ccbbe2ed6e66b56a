// The bar at the top, and the page that the address names.

import type { FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { EditorPage } from "./editor/page.tsx";
import { LadderPage } from "./pages/ladder.tsx";
import { MatchesPage, MatchPage, PlayerPage } from "./pages/matches.tsx";
import { SubmissionsPage } from "./pages/submissions.tsx";
import { addressOf, type Place, placeOf } from "./place.ts";
import { currentToken, serverAddress, signOut } from "./server/api.ts";
import { listen } from "./server/events.ts";
import type { Me } from "./server/types.ts";
import { ClassPage, StudentPage } from "./staff/class.tsx";
import { GradesPage } from "./staff/grades.tsx";
import { PeoplePage } from "./staff/people.tsx";
import { ProjectorPage } from "./staff/projector.tsx";
import { SimilarPage } from "./staff/similar.tsx";
import { Button, CopyButton, Dialog } from "./ui/controls.tsx";
import { zonedTime } from "./ui/format.ts";
import { Empty } from "./ui/parts.tsx";

type Route = {
  Page: FunctionComponent<{ place: Place }>;
  /** Its name in the bar, if it is there. */
  tab?: string;
  /** Who has it, if not everybody. */
  roles?: Me["role"][];
};

const STAFF: Me["role"][] = ["assistant", "teacher"];
const ROUTES = new Map<string, Route>([
  ["class", { Page: ClassPage, tab: "Class", roles: STAFF }],
  ["code", { Page: EditorPage, tab: "Code" }],
  ["submissions", { Page: SubmissionsPage, tab: "Submissions", roles: ["student"] }],
  ["ladder", { Page: LadderPage, tab: "Ladder" }],
  ["matches", { Page: MatchesPage, tab: "Matches" }],
  ["similar", { Page: SimilarPage, tab: "Similar", roles: STAFF }],
  ["grades", { Page: GradesPage, tab: "Grades", roles: STAFF }],
  ["people", { Page: PeoplePage, tab: "People", roles: ["teacher"] }],
  ["projector", { Page: ProjectorPage, tab: "Projector", roles: STAFF }],
  ["student", { Page: StudentPage, roles: STAFF }],
  ["match", { Page: MatchPage }],
  ["player", { Page: PlayerPage }],
]);

const ownLink = () => `${serverAddress()}#${currentToken()}`;

function Account({ me, place }: { me: Me; place: Place | null }) {
  const [isOpen, setOpen] = useState(false);
  const { alias, teammates = [] } = place?.assignment ?? {};
  return (
    <>
      <Button class="quiet account" title="Your account" onClick={() => setOpen(true)}>
        {me.name}
      </Button>
      {isOpen && (
        <Dialog title={me.name} onClose={() => setOpen(false)}>
          {alias && (
            <p>
              On the ladder you are <b>{alias}</b>.
            </p>
          )}
          {teammates.length > 0 && <p>You share your submissions with {teammates.join(", ")}.</p>}
          {currentToken() ? (
            <>
              <p>
                Your personal link signs you in on any computer. Keep it to yourself, and save it
                before you sign out.
              </p>
              <div class="row">
                <CopyButton text={ownLink()}>Copy my link</CopyButton>
                <Button onClick={signOut}>Sign out</Button>
              </div>
            </>
          ) : (
            <p>Your institution has signed you in.</p>
          )}
        </Dialog>
      )}
    </>
  );
}

function Navigation({ place, routes }: { place: Place; routes: [string, Route][] }) {
  const { me, assignment, page, link } = place;
  const staysOn = ROUTES.get(page)?.tab && page;
  return (
    <>
      {me.assignments.length > 1 ? (
        <select
          aria-label="Assignment"
          value={assignment.name}
          onChange={({ currentTarget }) => location.assign(addressOf(currentTarget.value, staysOn))}
        >
          {me.assignments.map(({ name, title }) => (
            <option key={name} value={name}>
              {title}
            </option>
          ))}
        </select>
      ) : (
        <span class="dim">{assignment.title}</span>
      )}
      <nav>
        {routes.map(
          ([name, { tab }]) =>
            tab && (
              <a key={name} href={link(name)} aria-current={name === page ? "page" : undefined}>
                {tab}
              </a>
            ),
        )}
      </nav>
      {assignment.deadline && (
        <span class="dim deadline">Due {zonedTime(assignment.deadline)}</span>
      )}
    </>
  );
}

export function Shell({ me, hash, hasJoined }: { me: Me; hash: string; hasJoined: boolean }) {
  const [isOnline, setOnline] = useState(true);
  const [offersLink, setOffersLink] = useState(hasJoined);
  useEffect(() => listen(setOnline), []);
  const place = placeOf(me, hash);
  const routes = [...ROUTES].filter(([, { roles }]) => roles?.includes(me.role) ?? true);
  const route = routes.find(([name]) => name === place?.page)?.[1];
  const address = place?.link(place.page, place.argument);
  useEffect(() => {
    document.title = [route?.tab, me.title].filter(Boolean).join(" · ");
    // A deadline that passes must not change the assignment under somebody's hands.
    if (address && address !== location.hash) location.replace(address);
  }, [address, hash]);
  return (
    <>
      <header>
        <b class="course">{me.title}</b>
        {place && <Navigation place={place} routes={routes} />}
        <Account me={me} place={place} />
      </header>
      {!isOnline && (
        <p class="notice warning" role="status">
          The server cannot be reached. This page reconnects by itself.
        </p>
      )}
      {me.problem && (
        <pre class="notice bad">The last change to the course is not in force. {me.problem}</pre>
      )}
      {offersLink && (
        <div class="notice row">
          <span>Save your personal link. You need it to sign in on another computer.</span>
          <CopyButton text={ownLink()}>Copy my link</CopyButton>
          <Button class="quiet" onClick={() => setOffersLink(false)}>
            Done
          </Button>
        </div>
      )}
      {place && route ? (
        <route.Page key={address} place={place} />
      ) : (
        <Empty title={place ? "There is no such page" : "No assignment has opened yet"} />
      )}
    </>
  );
}
