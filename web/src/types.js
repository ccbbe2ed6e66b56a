// The page's data, which `viewer/src/page` writes. This module has no code.
// Lengths are hundredths of a cell; x points east, y north and z up. Colours are `#rrggbbaa`.

/**
 * @typedef {number[]} Point
 * @typedef {{form: "disc", size: number}
 *   | {form: "box", size: Point, corner: number}
 *   | {form: "polygon", size: number, loops: number[][][]}
 *   | {form: "text", size: number, text: string}} Form
 * @typedef {[colour: string, width: number]} Stroke
 * @typedef {Form & {role: "body" | "trim" | "badge", at: Point, fill: string?, edge: Stroke?}} Part
 * @typedef {{lines: Stroke[], taper: number, parts: Part[]}} Look
 * @typedef {{low: Point, high: Point, solid: boolean, fill: string, camera: number[],
 *   unit: number, pace: number, speed: number?, caption: string}} Stage
 */

/**
 * The first block of data.
 * @typedef {{step: number, kind: string, message: string, place: string?, source: string?}} Fault
 * @typedef {{name: string, bot: string, colour: string, emblem: Part, rank: number,
 *   forfeit: number?, startFuel: number, scores: [step: number, score: number | null][],
 *   log: [step: number, text: string][], faults: Fault[]}} Seat
 * @typedef {{game: string, doc: string, steps: number, reelSteps: number, fuel: number,
 *   hasSecrets: boolean,
 *   seats: Seat[], events: [step: number, seat: number | null, text: string][], ending: string?,
 *   failure: string?, files: {name: string, text: string}[], warnings: string[]}} Summary
 */

/**
 * Each further block is a reel. Texts are positions in `words`, and looks in `looks`. A list of
 * items is the strides from one position in `columns` to the next. Seats do not see the facts with
 * `privateNames`.
 * @typedef {[skip: number, length: number, fresh: number][][]} Edits
 * @typedef {[
 *   words: string[],
 *   looks: Look[],
 *   columns: [look: number[], id: number[], facing: Point[], enter: (Point | null)[], points: Point[][]],
 *   stages: {views: number[], tracks: [Edits, Stage[]][]},
 *   items: {views: number[], tracks: [Edits, strides: number[]][]},
 *   facts: {views: number[], tracks: [Edits, names: number[], values: number[]][]},
 *   privateNames: string[],
 *   fired: [lines: number[][], names: number[][], values: number[][]],
 *   omitted: number[],
 *   decisions: [seat: number, move: string, fuel: number | null, marks: number[]][][],
 * ]} RawReel
 */

/**
 * Unpacked. Items with equal keys are equal. View 0 is the referee's, view n + 1 that of seat n.
 * @typedef {{look: Look, id: string, facing: Point, enter: Point?, points: Point[],
 *   key: string}} Item
 * @typedef {{name: string, value: string}} Fact
 * @typedef {{stage: Stage | undefined, items: Item[], facts: Fact[]}} Frame
 * @typedef {{line: number, name: string, value: string}} Firing
 * @typedef {{seat: number, move: string, fuel: number?, marks: Item[]}} Decision
 * @typedef {{decisions: Decision[], firings: Firing[], omitted: number}} Step
 */

/**
 * An item at an instant: its look's line follows `spine`, and its parts stand on `points`.
 * @typedef {{look: Look, points: Point[], spine: Point[], facing: Point, presence: number}} Sprite
 */

export {};
