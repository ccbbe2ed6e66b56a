// Grading, release and the grade files, for one assignment and for the term.

import { useState } from "preact/hooks";
import { outOf, PartList } from "../pages/versions.tsx";
import type { Place } from "../place.ts";
import { send } from "../server/api.ts";
import { Live } from "../server/live.tsx";
import type { ClassGrades, Grade, Overview, TermGrades } from "../server/types.ts";
import { Button, Choice, DownloadButton, Search } from "../ui/controls.tsx";
import { contains, count, points } from "../ui/format.ts";
import { Card, type Column, Empty, Table, Tag, Waiting } from "../ui/parts.tsx";
import { Adjustments } from "./adjustments.tsx";

type GradesProps = { place: Place; report: ClassGrades; reload: () => unknown };

const Files = ({ folder, files }: { folder: string; files: string[] }) => (
  <div class="row">
    {files.map((file) => (
      <DownloadButton key={file} path={`${folder}/files/${encodeURIComponent(file)}`}>
        {file}
      </DownloadButton>
    ))}
  </div>
);

const nameColumn = (place: Place): Column<{ student: string; name: string }> => [
  "Name",
  ({ student, name }) => <a href={place.link("student", student)}>{name}</a>,
];

function Grading({ place, report, reload }: GradesProps) {
  const { grading, released, grades, pending, notes, files } = report;
  const release = (students?: string[]) =>
    send("POST", `${place.api}/release`, { students }).then(reload);
  const mayRelease = place.me.role === "teacher" && grading.state !== "running";
  const tools = grading.state !== "running" && (
    <>
      <Button
        class={grades.length ? "" : "primary"}
        onClick={() => send("POST", `${place.api}/grading`).then(reload)}
      >
        {grades.length ? "Grade again" : "Grade now"}
      </Button>
      {mayRelease && !released && grades.length > 0 && (
        <Button
          class="primary"
          confirm="Anything new is graded first. Then each student sees their grade, and the grades are frozen."
          onClick={() => release()}
        >
          Release the grades
        </Button>
      )}
    </>
  );
  return (
    <Card title={<>Grading {released && <Tag tone="good">released</Tag>}</>} tools={tools}>
      <p class="dim">
        {released
          ? "Students see their grades. Grading again lists what would change, and changes nothing unasked."
          : "Grade as often as you like. Students see nothing until you release the grades."}
      </p>
      {grading.state === "running" && (
        <Waiting>Grading. It goes on if you leave this page.</Waiting>
      )}
      {grading.state === "failed" && (
        <pre class="notice bad" role="alert">
          {grading.error}
        </pre>
      )}
      {notes.length > 0 && <pre class="notice">{notes.join("\n")}</pre>}
      {pending.length > 0 && (
        <>
          <div class="row">
            <h3 class="grow">{count(pending.length, "released grade")} would change</h3>
            {mayRelease && (
              <Button
                confirm="Anything new is graded first. Then students see their changed grades."
                onClick={() => release()}
              >
                Apply all
              </Button>
            )}
          </div>
          <Table
            rows={pending}
            keyOf={({ student }) => student}
            columns={[
              nameColumn(place),
              [
                "Points",
                ({ from, to }) => `${from === null ? "none" : points(from)} → ${points(to)}`,
                "number",
              ],
              ["Why", ({ why }) => why],
              mayRelease && [
                "Change",
                ({ student }) => <Button onClick={() => release([student])}>Apply</Button>,
                "number",
              ],
            ]}
          />
        </>
      )}
      {files.length > 0 && <Files folder={place.api} files={files} />}
    </Card>
  );
}

const gradeDetails = ({ parts, problem }: Grade) =>
  problem ?? (
    <details>
      <summary class="dim">{count(parts.length, "part")}</summary>
      <PartList parts={parts} />
    </details>
  );

function GradeTables({ place, report }: Omit<GradesProps, "reload">) {
  const [scope, setScope] = useState<"assignment" | "term">("assignment");
  const [sought, setSought] = useState("");
  const isSought = (it: { name: string; student: string }) =>
    contains(`${it.name} ${it.student}`, sought);
  const tools = (
    <>
      <Choice
        options={{ assignment: place.assignment.title, term: "Whole term" }}
        value={scope}
        onChoose={setScope}
      />
      <Search label="Find a student" onInput={setSought} />
    </>
  );
  return (
    <Card title="Grades" tools={tools}>
      {scope === "term" ? (
        <Live<TermGrades> path="term" on={["grades"]}>
          {({ grades, files }) => (
            <>
              <Files folder="term" files={files} />
              <Table
                rows={grades.filter(isSought)}
                keyOf={({ student }) => student}
                columns={[
                  nameColumn(place),
                  ...(grades[0]?.parts ?? []).map(
                    ({ name }, at): Column<TermGrades["grades"][number]> => [
                      name,
                      ({ parts }) => parts[at] && outOf(parts[at]),
                      "number minor",
                    ],
                  ),
                  ["Term, of 100", ({ score }) => <b>{points(score)}</b>, "number"],
                ]}
              />
            </>
          )}
        </Live>
      ) : report.grades.length ? (
        <Table
          rows={report.grades.filter(isSought)}
          keyOf={({ student }) => student}
          columns={[
            nameColumn(place),
            [
              "Points",
              (it) => (
                <>
                  {it.late && <Tag tone="warning">late</Tag>} {outOf(it)}
                </>
              ),
              "number",
            ],
            ["Details", gradeDetails, "details"],
          ]}
        />
      ) : (
        <Empty title="Nothing is graded yet" />
      )}
    </Card>
  );
}

export function GradesPage({ place }: { place: Place }) {
  return (
    <Live<ClassGrades> path={`${place.api}/grades`} on={["grades"]}>
      {(report, reload) => (
        <main class="page columns">
          <div class="stack">
            <Grading place={place} report={report} reload={reload} />
            <GradeTables place={place} report={report} />
          </div>
          <Live<Overview> path={`${place.api}/overview`} on={["course"]}>
            {({ entrants }) => <Adjustments place={place} entrants={entrants} />}
          </Live>
        </main>
      )}
    </Live>
  );
}
