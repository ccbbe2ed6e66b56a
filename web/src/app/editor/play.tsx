// A person against their own bot, turn by turn.

import { useRef, useState } from "preact/hooks";
import { send, statusOf } from "../server/api.ts";
import type { Match, OfferedMove, Play, TextFile } from "../server/types.ts";
import { Button, Search, useAction } from "../ui/controls.tsx";
import { contains } from "../ui/format.ts";
import { Empty } from "../ui/parts.tsx";

const ARROW_WORDS: Record<string, RegExp> = {
  ArrowUp: /\b(north|up)\W*$/i,
  ArrowDown: /\b(south|down)\W*$/i,
  ArrowLeft: /\b(west|left)\W*$/i,
  ArrowRight: /\b(east|right)\W*$/i,
};
/** With more moves than this, they can be searched. */
const FEW_MOVES = 12;

function moveOfKey(moves: OfferedMove[], key: string) {
  const named = moves.filter(({ text }) => ARROW_WORDS[key]?.test(text));
  return named.length === 1 ? named[0] : undefined;
}

function Position({ play, onMove }: { play: Play; onMove: (move: OfferedMove) => void }) {
  const [sought, setSought] = useState("");
  const [cell, setCell] = useState<string | null>(null);
  const [shape, setShape] = useState(1);
  const cells = Map.groupBy(
    play.moves.filter(({ at }) => at),
    ({ at }) => `${at}`,
  );
  const listed = (cell && cells.get(cell)) || play.moves;
  const move = (chosen: OfferedMove) => {
    setCell(null);
    onMove(chosen);
  };
  return (
    <>
      <div class="picture" style={{ "--shape": `${shape}` }}>
        <img
          onLoad={({ currentTarget: it }) => setShape(it.naturalWidth / it.naturalHeight)}
          alt={`The board after step ${play.step}`}
          src={`data:image/svg+xml,${encodeURIComponent(play.svg)}`}
        />
        {[...cells].map(([key, moves]) => {
          const [left, top] = (moves[0].at ?? []).map((part) => `${100 * part}%`);
          return (
            <button
              key={key}
              type="button"
              tabIndex={-1}
              title={moves.map(({ text }) => text).join(", ")}
              style={{ left, top }}
              onClick={() =>
                moves.length > 1 ? setCell(cell === key ? null : key) : move(moves[0])
              }
            />
          );
        })}
      </div>
      {(play.moves.length > FEW_MOVES || sought) && (
        <Search label="Find a move" onInput={setSought} />
      )}
      <div class="row moves">
        {listed
          .filter(({ text }) => contains(text, sought))
          .map((it) => (
            <Button key={it.text} onClick={() => move(it)}>
              {it.text}
            </Button>
          ))}
      </div>
    </>
  );
}

type PlayProps = {
  api: string;
  seats: string[];
  files: TextFile[];
  onEnd: (match: Match) => void;
};

export function PlayView({ api, seats, files, onEnd }: PlayProps) {
  const [play, setPlay] = useState<Play | null>(null);
  const [isBusy, act] = useAction();
  const area = useRef<HTMLElement>(null);
  const show = (next: Play) => {
    setPlay(next.match ? null : next);
    if (next.match) onEnd(next.match);
    area.current?.focus({ preventScroll: true });
  };
  const start = async (seat: number) => show(await send("POST", `${api}/plays`, { files, seat }));
  const move = ({ text }: OfferedMove) =>
    act(() =>
      send<Play>("POST", `plays/${play?.id}/moves`, { move: text }).then(show, (error) => {
        if (statusOf(error) !== 404) throw error;
        setPlay(null);
        throw new Error("That match has ended, since nobody moved or another one began.");
      }),
    );
  const onKeyDown = (event: KeyboardEvent) => {
    const chosen = moveOfKey(play?.moves ?? [], event.key);
    if (!chosen || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    move(chosen);
  };
  const hasArrows = Object.keys(ARROW_WORDS).some((key) => moveOfKey(play?.moves ?? [], key));
  return (
    <section
      class="play stack"
      aria-label="Play against your bot"
      ref={area}
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      {play ? (
        <>
          <div class="row">
            <p class="grow" role="status" aria-busy={isBusy}>
              <b>
                Step {play.step + 1}. You are {play.seat}.
              </b>{" "}
              {hasArrows ? "Move with the arrow keys." : "Choose a move."}
            </p>
            <Button onClick={() => setPlay(null)}>Give up</Button>
          </div>
          <Position play={play} onMove={move} />
        </>
      ) : (
        <Empty title="Can you beat your own bot?">
          <p>You take one seat, and the code in the editor takes another.</p>
          <div class="row">
            {seats.map((seat, at) => (
              <Button key={seat} class={at ? "" : "primary"} onClick={() => start(at)}>
                Play as {seat}
              </Button>
            ))}
          </div>
        </Empty>
      )}
    </section>
  );
}
