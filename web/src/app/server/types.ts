// The JSON of the server's API, which `arena/server/src/api` defines.

export type Me = {
  role: "student" | "assistant" | "teacher";
  name: string;
  title: string;
  time_zone: string | null;
  assignments: Assignment[];
  now: string;
  limits: { upload_bytes: number };
  problem: string | null;
};

export type Assignment = {
  name: string;
  title: string;
  game: string;
  opens: string | null;
  deadline: string | null;
  closes: string | null;
  released: boolean;
  alias: string | null;
  teammates: string[];
};

export type TextFile = { path: string; text: string };
/** A compiled module has no text. */
export type Source = { entry: string; files: { path: string; text: string | null }[] };
export type StoredDraft = { revision: number; files: TextFile[] };

export type ReferenceEntry = { name: string; form: string; doc: string };
export type ReferenceSection = "moves" | "functions" | "facts" | "builtins" | "types";
export type Reference = { doc: string; fuel: number } & Record<ReferenceSection, ReferenceEntry[]>;

export type GameDetails = {
  reference: Reference;
  languages: string[];
  bundled: { name: string; summary: string }[];
  default_opponents: string[];
  seats: string[];
  rules: TextFile[];
};

export type Fault = {
  step: number;
  kind: string;
  message: string;
  file: string | null;
  line: number | null;
};

export type Part = { name: string; score: number; max_score: number; reason: string };
export type Points = { score: number; max_score: number; parts: Part[] };

export type Check = {
  state: "waiting" | "done" | "failed";
  error: string | null;
  positions?: { title: string; passed: boolean; reason: string | null }[];
  grade: Points | null;
  faults: Fault[];
};

export type Version = {
  id: number;
  number: number;
  hash: string;
  time: string;
  late: boolean;
  counts: boolean;
  by: string | null;
  problem: string | null;
  check: Check | null;
};

export type MatchSeat = {
  seat: string;
  bot: string;
  rank: number;
  score: number;
  forfeit: boolean;
  own: boolean;
};

export type Match = {
  id: number;
  kind: "ladder" | "run" | "play";
  time: string;
  steps: number;
  ending: string;
  featured: boolean;
  seed: string | null;
  seats: MatchSeat[];
  faults: Fault[];
};

export type Opponent = { bundled: string } | { version: number };
export type Run = { id: number; state: string; match: Match | null; error: string | null };

export type OfferedMove = { text: string; at: [number, number] | null };
export type Play = {
  id: number;
  step: number;
  seat: string;
  svg: string;
  moves: OfferedMove[];
  match: Match | null;
};

export type Rating = { rating: number; low: number; high: number };
export type RatingPoint = Rating & { time: string; version: number };
export type Standing = Rating & {
  rank: number;
  bot: string;
  matches: number;
  wins: number;
  player: number;
  own: boolean;
  bundled: boolean;
  settled: boolean;
};
export type Ladder = { standings: Standing[]; waiting: string[]; matches: number; idle: boolean };

export type Grade = Points & {
  student: string;
  name: string;
  team: string | null;
  late: boolean;
  problem: string | null;
};

export type ClassGrades = {
  grading: { state: "idle" | "running" } | { state: "failed"; error: string };
  released: boolean;
  grades: Grade[];
  pending: { student: string; name: string; from: number | null; to: number; why: string }[];
  notes: string[];
  files: string[];
};

export type TermGrades = {
  grades: { student: string; name: string; score: number; parts: Part[] }[];
  files: string[];
};

export type Entrant = {
  name: string;
  alias: string;
  students: { id: string; name: string }[];
  deadline: string | null;
  versions: number;
  counting: Version | null;
  rating: number | null;
  last_run: string | null;
  fault: Fault | null;
};
export type Overview = { entrants: Entrant[] };

export type Change =
  | { kind: "extension"; assignment: string; until: string }
  | { kind: "waiver"; assignment: string }
  | { kind: "grade"; assignment: string; points: number }
  | { kind: "same_as"; other: string };
export type Adjustment = { student: string; reason: string } & Change;

export type SimilarGroup = { bots: string[]; why: string; versions: (number | null)[] };

export type Person = {
  id: number;
  role: Me["role"];
  name: string;
  student: string | null;
  on_roster: boolean;
  link: string | null;
};
