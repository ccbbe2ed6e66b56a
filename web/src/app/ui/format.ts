// Numbers and times as text.

export const whole = (number: number) => (Math.round(number) + 0).toLocaleString("en");
export const points = (number: number) => number.toLocaleString("en", { maximumFractionDigits: 2 });
export const count = (number: number, one: string, many = `${one}s`) =>
  `${whole(number)} ${number === 1 ? one : many}`;

const ORDINAL_RULES = new Intl.PluralRules("en", { type: "ordinal" });
const ORDINAL_ENDINGS: Record<string, string> = { one: "st", two: "nd", few: "rd" };
export const ordinal = (rank: number) =>
  `${rank}${ORDINAL_ENDINGS[ORDINAL_RULES.select(rank)] ?? "th"}`;

const DAY_AND_MINUTE = {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
} as const;
const SHORT_TIME = new Intl.DateTimeFormat("en-GB", DAY_AND_MINUTE);
const ZONED_TIME = new Intl.DateTimeFormat("en-GB", {
  ...DAY_AND_MINUTE,
  weekday: "short",
  timeZoneName: "short",
});

export const shortTime = (time: string) => SHORT_TIME.format(new Date(time));
/** For deadlines and receipts, where the reader's zone must be clear. */
export const zonedTime = (time: string) => ZONED_TIME.format(new Date(time));

export const contains = (text: string, sought: string) =>
  text.toLowerCase().includes(sought.trim().toLowerCase());
