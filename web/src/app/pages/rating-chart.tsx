// A student's rating over time, with its likely range.

import { about } from "../place.ts";
import { useResource } from "../server/live.tsx";
import type { RatingPoint } from "../server/types.ts";
import { shortTime, whole } from "../ui/format.ts";

const [LEFT, RIGHT, TOP, BOTTOM] = [40, 316, 10, 130];

export function RatingChart({ api, student }: { api: string; student?: string }) {
  const path = `${api}/ratings?${about(student)}`;
  const ratings = useResource<{ ratings: RatingPoint[] }>(path, { on: ["standings"] }).data
    ?.ratings;
  if (!ratings?.length) return null;
  const history = ratings.length > 1 ? ratings : [ratings[0], ratings[0]];
  const [first, last] = [history[0], history[history.length - 1]];
  const least = Math.min(...history.map(({ low }) => low));
  const most = Math.max(...history.map(({ high }) => high));
  // Evenly spaced, since students work in bursts with days between them.
  const x = (at: number) => LEFT + ((RIGHT - LEFT) * at) / (history.length - 1);
  const y = (rating: number) => BOTTOM - ((BOTTOM - TOP) * (rating - least)) / (most - least || 1);
  const line = (key: "rating" | "low" | "high") =>
    history.map((it, at) => `${x(at)},${y(it[key])}`);
  const label = `Rating over time, from ${whole(first.rating)} to ${whole(last.rating)}`;
  return (
    <svg class="chart" viewBox="0 0 320 150" role="img" aria-label={label}>
      <polygon points={[...line("high"), ...line("low").reverse()].join(" ")} />
      <polyline points={line("rating").join(" ")} />
      {history.map(
        ({ version, rating, time }, at) =>
          version !== history[at - 1]?.version && (
            <circle key={at} cx={x(at)} cy={y(rating)} r="3.5">
              <title>A version began to count, {shortTime(time)}</title>
            </circle>
          ),
      )}
      <text x="0" y={TOP + 4}>
        {whole(most)}
      </text>
      <text x="0" y={BOTTOM}>
        {whole(least)}
      </text>
      <text x={LEFT} y="147">
        {shortTime(first.time)}
      </text>
      <text x={RIGHT} y="147" text-anchor="end">
        {shortTime(last.time)}
      </text>
    </svg>
  );
}
