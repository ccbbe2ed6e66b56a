// Extensions and other exceptions for one student, each with its reason.

import { useState } from "preact/hooks";
import type { Place } from "../place.ts";
import { send } from "../server/api.ts";
import { Live } from "../server/live.tsx";
import type { Adjustment, Change, Entrant } from "../server/types.ts";
import { Button, Dialog, Field, Form } from "../ui/controls.tsx";
import { points, zonedTime } from "../ui/format.ts";
import { Card } from "../ui/parts.tsx";

type Student = Entrant["students"][number];

const KINDS: Record<Change["kind"], string> = {
  extension: "Extend the deadline",
  waiver: "Waive the late penalty",
  grade: "Set the grade by hand",
  same_as: "Merge into another student",
};

function describe(change: Change, nameOf: (id: string) => string) {
  switch (change.kind) {
    case "extension":
      return `Extension until ${zonedTime(change.until)}`;
    case "waiver":
      return "No late penalty";
    case "grade":
      return `Grade set to ${points(change.points)}`;
    case "same_as":
      return `The same person as ${nameOf(change.other)}`;
  }
}

const StudentField = (props: { label: string; name: string; students: Student[] }) => (
  <label class="field">
    {props.label}
    <select name={props.name} required>
      {props.students.length > 1 && <option value="">Choose…</option>}
      {props.students.map(({ id, name }) => (
        <option key={id} value={id}>
          {name} ({id})
        </option>
      ))}
    </select>
  </label>
);

type AdjustmentFormProps = {
  place: Place;
  subjects: Student[];
  students: Student[];
  onDone: () => unknown;
};

function AdjustmentForm({ place, subjects, students, onDone }: AdjustmentFormProps) {
  const [kind, setKind] = useState("extension");
  const add = async ({ until, points, ...fields }: Record<string, string>) => {
    await send("POST", "adjustments", {
      ...fields,
      assignment: kind === "same_as" ? undefined : place.assignment.name,
      until: until?.replace("T", " "),
      points: points && Number(points),
    });
    await onDone();
  };
  return (
    <Form action="Save" onSubmit={add}>
      <StudentField label="Student" name="student" students={subjects} />
      <label class="field">
        Change
        <select
          name="kind"
          value={kind}
          onChange={({ currentTarget }) => setKind(currentTarget.value)}
        >
          {Object.entries(KINDS).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      </label>
      {kind === "extension" && (
        <Field
          label={`Until (${place.me.time_zone ?? "the course's time zone"})`}
          name="until"
          type="datetime-local"
        />
      )}
      {kind === "grade" && <Field label="Points" name="points" type="number" />}
      {kind === "same_as" && (
        <StudentField label="Is the same person as" name="other" students={students} />
      )}
      <Field label="Reason" name="reason" />
    </Form>
  );
}

/** Those of this assignment, for the whole class or for `only` one student or team. */
export function Adjustments({
  place,
  entrants,
  only,
}: {
  place: Place;
  entrants: Entrant[];
  only?: Entrant;
}) {
  const [isAdding, setAdding] = useState(false);
  const students = entrants.flatMap((entrant) => entrant.students);
  const nameOf = (id: string) => students.find((student) => student.id === id)?.name ?? id;
  const names = only && [only.name, ...only.students.flatMap(({ id, name }) => [id, name])];
  const isShown = (it: Adjustment) =>
    it.kind === "same_as"
      ? (names?.includes(it.other) ?? true)
      : it.assignment === place.assignment.name && (names?.includes(it.student) ?? true);
  return (
    <Card
      title="Adjustments"
      tools={
        students.length > 0 && (
          <Button label="Add an adjustment" onClick={() => setAdding(true)}>
            Add
          </Button>
        )
      }
    >
      <Live<{ adjustments: Adjustment[] }> path="adjustments" on={["course"]}>
        {({ adjustments }, reload) => (
          <>
            <ul class="parts">
              {adjustments.filter(isShown).map((it) => (
                <li key={JSON.stringify(it)}>
                  <span>
                    <b>
                      {nameOf(it.student)}: {describe(it, nameOf)}
                    </b>{" "}
                    <span class="dim">{it.reason}</span>
                  </span>
                  <Button
                    class="quiet"
                    confirm="This adjustment will no longer apply."
                    onClick={() => send("DELETE", "adjustments", it).then(reload)}
                  >
                    Remove
                  </Button>
                </li>
              ))}
            </ul>
            <p class="dim">
              Extensions, waived penalties and grades set by hand reach the grades at the next
              grading.
            </p>
            {isAdding && (
              <Dialog
                title={`An adjustment for ${place.assignment.title}`}
                onClose={() => setAdding(false)}
              >
                <AdjustmentForm
                  place={place}
                  subjects={only?.students ?? students}
                  students={students}
                  onDone={() => reload().then(() => setAdding(false))}
                />
              </Dialog>
            )}
          </>
        )}
      </Live>
    </Card>
  );
}
