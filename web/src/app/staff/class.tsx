// Who has submitted and who is stuck, and one student's work.

import { useState } from "preact/hooks";
import { MatchLists } from "../pages/matches.tsx";
import { RatingChart } from "../pages/rating-chart.tsx";
import { outOf, VersionList } from "../pages/versions.tsx";
import { about, type Place } from "../place.ts";
import { Live } from "../server/live.tsx";
import type { Entrant, Overview, Version } from "../server/types.ts";
import { Choice, Search } from "../ui/controls.tsx";
import { FaultList, faultHeading } from "../ui/faults.tsx";
import { contains, count, shortTime, whole, zonedTime } from "../ui/format.ts";
import { Card, Empty, Figure, Table, Tag } from "../ui/parts.tsx";
import { Adjustments } from "./adjustments.tsx";

const COMMON_FAULTS = 5;
const NAMES_PER_FAULT = 8;

const FILTERS = {
  all: () => true,
  submitted: ({ versions }: Entrant) => versions > 0,
  missing: ({ versions }: Entrant) => versions === 0,
  stuck: ({ fault }: Entrant) => fault !== null,
};
const FILTER_NAMES = {
  all: "All",
  submitted: "Submitted",
  missing: "Not submitted",
  stuck: "With a fault",
};

const faultText = ({ fault }: Entrant) =>
  fault ? [faultHeading(fault), fault.message.split("\n")[0]].filter(Boolean).join(": ") : "";

const EntrantLink = ({ place, entrant }: { place: Place; entrant: Entrant }) => (
  <a href={place.link("student", entrant.students[0]?.id)}>{entrant.name}</a>
);

function CommonFaults({ place, stuck }: { place: Place; stuck: Entrant[] }) {
  const groups = [...Map.groupBy(stuck, faultText)].sort(([, a], [, b]) => b.length - a.length);
  return (
    <Card title="Where students are stuck">
      <ul class="parts">
        {groups.slice(0, COMMON_FAULTS).map(([text, entrants]) => (
          <li key={text}>
            <div>
              <code>{text}</code>
              <p class="row names">
                {entrants.slice(0, NAMES_PER_FAULT).map((entrant) => (
                  <EntrantLink key={entrant.name} place={place} entrant={entrant} />
                ))}
                {entrants.length > NAMES_PER_FAULT && (
                  <span class="dim">and {entrants.length - NAMES_PER_FAULT} more</span>
                )}
              </p>
            </div>
            <Tag tone="bad">{entrants.length}</Tag>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function EntrantTable({ place, entrants }: { place: Place } & Overview) {
  const [filter, setFilter] = useState<keyof typeof FILTERS>("all");
  const [sought, setSought] = useState("");
  const isSought = (it: Entrant) =>
    contains(
      [it.name, it.alias, faultText(it), ...it.students.flatMap(Object.values)].join(" "),
      sought,
    );
  const submitted = ({ counting }: Entrant) => (
    <>
      {counting ? shortTime(counting.time) : <span class="dim">not yet</span>}{" "}
      {counting?.late && <Tag tone="warning">late</Tag>}
    </>
  );
  const tools = (
    <>
      <Choice options={FILTER_NAMES} value={filter} onChoose={setFilter} />
      <Search label="Find a student or fault" onInput={setSought} />
    </>
  );
  return (
    <Card title="Students" tools={tools}>
      <Table
        rows={entrants.filter(FILTERS[filter]).filter(isSought)}
        keyOf={({ name }) => name}
        columns={[
          ["Name", (entrant) => <EntrantLink place={place} entrant={entrant} />],
          ["Alias", ({ alias }) => alias, "minor dim"],
          ["Submitted", submitted],
          ["Versions", ({ versions }) => versions || "", "number minor"],
          [
            "Practice",
            ({ counting }) => counting?.check?.grade && outOf(counting.check.grade),
            "number minor",
          ],
          ["Rating", ({ rating }) => rating !== null && whole(rating), "number minor"],
          ["Last run", ({ last_run }) => last_run && shortTime(last_run), "number minor"],
          ["Fault", ({ fault }) => fault && <Tag tone="bad">{faultHeading(fault)}</Tag>],
        ]}
      />
    </Card>
  );
}

export function ClassPage({ place }: { place: Place }) {
  return (
    <Live<Overview>
      path={`${place.api}/overview`}
      on={["submissions", "check", "course"]}
      everySeconds={10}
    >
      {({ entrants }) => {
        const stuck = entrants.filter(FILTERS.stuck);
        const started = entrants.filter(({ last_run, versions }) => last_run || versions);
        return (
          <main class="page stack">
            {entrants.length > 0 && (
              <div class="card figures">
                <Figure value={whole(entrants.filter(FILTERS.submitted).length)}>
                  of {whole(entrants.length)} have submitted
                </Figure>
                <Figure value={whole(stuck.length)}>with a fault</Figure>
                <Figure value={whole(entrants.length - started.length)}>have not started</Figure>
              </div>
            )}
            {!started.length && (
              <div class="card">
                <Empty
                  title={
                    entrants.length ? "Nobody has started yet" : "The course has no students yet"
                  }
                >
                  <p>Students need only a link and a browser. You can try what they will see.</p>
                  <div class="row">
                    {place.me.role === "teacher" && (
                      <a class="button primary" href={place.link("people")}>
                        Invite students
                      </a>
                    )}
                    <a class="button" href={place.link("code")}>
                      Write a bot yourself
                    </a>
                  </div>
                </Empty>
              </div>
            )}
            {stuck.length > 0 && <CommonFaults place={place} stuck={stuck} />}
            {entrants.length > 0 && <EntrantTable place={place} entrants={entrants} />}
          </main>
        );
      }}
    </Live>
  );
}

export function StudentPage({ place }: { place: Place }) {
  const { api, argument: student } = place;
  return (
    <Live<Overview> path={`${api}/overview`} on={["course"]}>
      {({ entrants }) => {
        const entrant = entrants.find(({ students }) => students.some(({ id }) => id === student));
        if (!entrant) return <Empty title="There is no such student" />;
        return (
          <main class="page columns side-first">
            <div class="stack">
              <Card title="Versions">
                <Live<{ versions: Version[] }>
                  path={`${api}/submissions?${about(student)}`}
                  on={["submissions", "check"]}
                >
                  {({ versions }, reload) =>
                    versions.length ? (
                      <VersionList place={place} versions={versions} reload={reload} />
                    ) : (
                      <Empty title="Nothing is submitted yet" />
                    )
                  }
                </Live>
              </Card>
              <MatchLists
                place={place}
                student={student}
                kinds={{ own: "On the ladder", run: "Runs" }}
              />
            </div>
            <div class="stack">
              <Card title={entrant.name}>
                <p class="dim">
                  {entrant.students.map(({ id, name }) => `${name} (${id})`).join(", ")}. On the
                  ladder as {entrant.alias}. {count(entrant.versions, "version")}.{" "}
                  {entrant.deadline && `Due ${zonedTime(entrant.deadline)}.`}
                </p>
                <FaultList faults={entrant.fault ? [entrant.fault] : []} />
                <RatingChart api={api} student={student} />
              </Card>
              <Adjustments place={place} entrants={entrants} only={entrant} />
            </div>
          </main>
        );
      }}
    </Live>
  );
}
