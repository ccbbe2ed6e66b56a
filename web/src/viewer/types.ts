// The page's data, which `viewer/src/page` writes.
// Lengths are hundredths of a cell; x points east, y north and z up. Colours are `#rrggbbaa`.

export type Point = number[];
export type Form =
  | { form: "disc"; size: number }
  | { form: "box"; size: Point; corner: number }
  | { form: "polygon"; size: number; loops: number[][][] }
  | { form: "text"; size: number; text: string };
export type Stroke = [colour: string, width: number];
export type Part = Form & {
  role: "body" | "trim" | "badge";
  at: Point;
  fill: string | null;
  edge: Stroke | null;
};
export type Look = { lines: Stroke[]; taper: number; parts: Part[] };
export type SceneSettings = {
  low: Point;
  high: Point;
  solid: boolean;
  fill: string;
  camera: number[];
  unit: number;
  pace: number;
  speed: number | null;
  caption: string;
};

export type Fault = {
  step: number;
  kind: string;
  message: string;
  place: string | null;
  source: string | null;
};

export type Seat = {
  name: string;
  bot: string;
  colour: string;
  symbol: Part;
  rank: number;
  forfeit: number | null;
  startFuel: number;
  /** Each step at which the score changes. It is null while there is none to show. */
  scores: [step: number, score: number | null][];
  log: [step: number, text: string][];
  /** The steps in which the log and the marks reached their limits. */
  logFullAt: number | null;
  marksFullAt: number | null;
  faults: Fault[];
};

/** A rule that decided the end. Lines are counted through all the files, from 0. */
export type EndRule = { line: number; proof: string | null };

/** The first block of data. */
export type Summary = {
  game: string;
  doc: string;
  steps: number;
  /** How many of the first steps have moves that were drawn by lot. */
  openingSteps: number;
  chunkSteps: number;
  fuel: number;
  /** The seat that the page was written for, if it has no other view. */
  onlySeat: number | null;
  hasSecrets: boolean;
  hasSecretScores: boolean;
  seats: Seat[];
  events: [step: number, seat: number | null, text: string][];
  /** The result, as a sentence. */
  result: string;
  endRules: EndRule[];
  failure: string | null;
  files: { name: string; text: string }[];
  /** What could not be drawn: by the bot of a seat, or by the rules. */
  warnings: [seat: number | null, text: string][];
};

export type Edits = [skip: number, length: number, fresh: number][][];

/** Per view, a position in `lists`. Views beyond the last one share its list. */
export type SharedLists<List> = { views: number[]; lists: List[] };

/**
 * Each further block is a chunk of steps. Texts are positions in `words`, and looks in `looks`. A
 * list of figures is the strides from one position in `columns` to the next. Seats do not see the
 * facts with `privateNames`.
 */
export type RawChunk = [
  words: string[],
  looks: Look[],
  columns: [
    look: number[],
    id: number[],
    facing: Point[],
    enter: (Point | null)[],
    points: Point[][],
  ],
  settings: SharedLists<[Edits, SceneSettings[]]>,
  figures: SharedLists<[Edits, strides: number[]]>,
  facts: SharedLists<[Edits, names: number[], values: number[]]>,
  privateNames: string[],
  fired: [lines: number[][], names: number[][], values: number[][]],
  omitted: number[],
  decisions: [seat: number, move: string, fuel: number | null, marks: number[]][][],
];

/** Figures with equal keys are equal. */
export type Figure = {
  look: Look;
  id: string;
  facing: Point;
  enter: Point | null;
  points: Point[];
  key: string;
};
export type Fact = { name: string; value: string };
export type Frame = { settings: SceneSettings | undefined; figures: Figure[]; facts: Fact[] };
export type Firing = { line: number; name: string; value: string };
export type Decision = { seat: number; move: string; fuel: number | null; marks: Figure[] };
export type Step = { decisions: Decision[]; firings: Firing[]; omitted: number };

/** A figure at an instant: its look's line follows `spine`, and its parts stand on `points`. */
export type Sprite = {
  look: Look;
  points: Point[];
  spine: Point[];
  facing: Point;
  presence: number;
};
