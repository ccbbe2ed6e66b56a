// Who sits where in a run, and on which seed.

import type { Place } from "../place.ts";
import { useResource } from "../server/live.tsx";
import type { GameDetails, Ladder, Opponent, Version } from "../server/types.ts";

/** `opponents` has one for each other seat, in order. */
export type LineUp = { seat: number; opponents: Opponent[]; seed?: string };

export function defaultLineUp(game: GameDetails): LineUp {
  return { seat: 0, opponents: game.default_opponents.map((bundled) => ({ bundled })) };
}

type LineUpProps = {
  place: Place;
  game: GameDetails;
  lineUp: LineUp;
  onChange: (lineUp: LineUp) => void;
};

export function LineUpBar({ place, game, lineUp, onChange }: LineUpProps) {
  const ladder = useResource<Ladder>(`${place.api}/standings`);
  const own = useResource<{ versions: Version[] }>(`${place.api}/submissions`, {
    on: ["submissions"],
  });
  const versions = own.data?.versions.filter(({ problem }) => !problem) ?? [];
  const classmates = ladder.data?.standings.filter((it) => !it.own && !it.bundled) ?? [];
  const groups: [string, [string, Opponent][]][] = [
    ["Bundled bots", game.bundled.map(({ name }) => [name, { bundled: name }])],
    ["Your versions", versions.map(({ id, number }) => [`version ${number}`, { version: id }])],
    ["Classmates", classmates.map(({ bot, player }) => [bot, { version: player }])],
  ];
  const others = game.seats.filter((_, at) => at !== lineUp.seat);
  const choose = (at: number, json: string) =>
    onChange({ ...lineUp, opponents: lineUp.opponents.with(at, JSON.parse(json)) });
  return (
    <div class="bar line-up">
      <label>
        Play as{" "}
        <select
          aria-label="Your seat"
          value={lineUp.seat}
          onChange={({ currentTarget }) =>
            onChange({ ...lineUp, seat: currentTarget.selectedIndex })
          }
        >
          {game.seats.map((seat, at) => (
            <option key={seat} value={at}>
              {seat}
            </option>
          ))}
        </select>
      </label>
      {lineUp.opponents.length > 0 && "against"}
      {lineUp.opponents.map((opponent, at) => (
        <select
          key={at}
          aria-label={`Opponent in seat ${others[at]}`}
          value={JSON.stringify(opponent)}
          onFocus={ladder.reload}
          onChange={({ currentTarget }) => choose(at, currentTarget.value)}
        >
          {groups.map(
            ([label, options]) =>
              options.length > 0 && (
                <optgroup key={label} label={label}>
                  {options.map(([name, it]) => (
                    <option key={JSON.stringify(it)} value={JSON.stringify(it)}>
                      {name}
                    </option>
                  ))}
                </optgroup>
              ),
          )}
        </select>
      ))}
      <label title="The same seed gives the same chances again">
        Seed{" "}
        <input
          inputMode="numeric"
          size={10}
          placeholder="random"
          value={lineUp.seed ?? ""}
          onInput={({ currentTarget }) =>
            onChange({ ...lineUp, seed: currentTarget.value.trim() || undefined })
          }
        />
      </label>
    </div>
  );
}
