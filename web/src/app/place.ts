// Where in the course a page is. An address is `#/ASSIGNMENT/PAGE/ARGUMENT`.

import type { Assignment, Me } from "./server/types.ts";

export type Place = {
  me: Me;
  isStaff: boolean;
  assignment: Assignment;
  /** The assignment's path in the API. */
  api: string;
  page: string;
  argument: string | undefined;
  /** The address of another page of this assignment. */
  link: (page: string, argument?: string | number) => string;
};

export const addressOf = (...parts: (string | number | undefined)[]) =>
  `#/${parts.flatMap((part) => (part === undefined ? [] : encodeURIComponent(part))).join("/")}`;

function decoded(part: string) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The one that is due next, or else the last that has opened. */
function currentAssignment({ assignments, now }: Me): Assignment | undefined {
  const time = (text: string | null) => Date.parse(text ?? now);
  const opened = assignments.filter(({ opens }) => time(opens) <= time(now));
  const due = opened.filter(({ deadline }) => time(deadline) > time(now));
  const next = due.toSorted((a, b) => time(a.deadline) - time(b.deadline))[0];
  return (
    next ?? opened.find((it) => !it.released && !it.deadline) ?? opened.at(-1) ?? assignments[0]
  );
}

/** Null if the person has no assignment yet. */
export function placeOf(me: Me, hash: string): Place | null {
  const [, name, page, argument] = hash.split("/").map(decoded);
  const assignment = me.assignments.find((it) => it.name === name) ?? currentAssignment(me);
  if (!assignment) return null;
  const isStaff = me.role !== "student";
  return {
    me,
    isStaff,
    assignment,
    api: `assignments/${encodeURIComponent(assignment.name)}`,
    page: page || (isStaff ? "class" : assignment.released ? "submissions" : "code"),
    argument,
    link: (page, argument) => addressOf(assignment.name, page, argument),
  };
}

/** The query by which the staff ask about a student. Without one, a student gets their own. */
export const about = (student?: string) => `${new URLSearchParams(student ? { student } : {})}`;
