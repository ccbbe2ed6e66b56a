// The editor, with a match, the reference or the rules beside it.

import { useEffect, useReducer, useRef, useState } from "preact/hooks";
import { resultOf } from "../pages/matches.tsx";
import { Receipt } from "../pages/versions.tsx";
import type { Place } from "../place.ts";
import { get, send } from "../server/api.ts";
import type { Fault, GameDetails, Match, Run, Version } from "../server/types.ts";
import { Button, Choice, Dialog, useAction } from "../ui/controls.tsx";
import { FaultList } from "../ui/faults.tsx";
import { MatchFrame } from "../ui/match-frame.tsx";
import { Empty, Failure, Prose, Waiting } from "../ui/parts.tsx";
import { Code } from "./code.tsx";
import { Draft } from "./draft.ts";
import { FileTabs, FileTools, SourceView } from "./files.tsx";
import { defaultLineUp, LineUpBar } from "./line-up.tsx";
import { PlayView } from "./play.tsx";
import { ReferenceView } from "./reference.tsx";

const PANELS = { match: "Match", play: "Play", reference: "Reference", rules: "Rules" };
const RUN_KEY = navigator.platform.startsWith("Mac") ? "⌘ Enter" : "Ctrl+Enter";

async function runMatch(api: string, request: object): Promise<Match> {
  let run = await send<Run>("POST", `${api}/runs`, request);
  while (run.state === "waiting") run = await get<Run>(`runs/${run.id}`);
  if (!run.match) throw new Error(run.error ?? "The run failed.");
  return run.match;
}

function SaveStatus({ draft }: { draft: Draft }) {
  const { state } = draft;
  if (state.kind === "conflict") {
    return (
      <div class="notice warning row" role="alert">
        <span class="grow">This draft was also changed in another tab or on another device.</span>
        <Button onClick={() => draft.resolve(state.other, draft.files)}>Keep this one</Button>
        <Button onClick={() => draft.resolve(state.other, state.other.files)}>
          Load the other
        </Button>
      </div>
    );
  }
  if (state.kind === "failed") {
    return (
      <p class="notice warning" role="status">
        {state.isInBrowser ? "Saved in this browser only." : "Not saved."} {state.why}
      </p>
    );
  }
  return (
    <p class="status dim">
      <span>{state.kind === "saved" ? "Draft saved" : "Saving…"}</span>
      <span>{RUN_KEY} runs. Esc and then Tab leaves the editor.</span>
    </p>
  );
}

function Workspace({ place, game, draft }: { place: Place; game: GameDetails; draft: Draft }) {
  const { api } = place;
  const [path, setPath] = useState("");
  const [panel, setPanel] = useState<keyof typeof PANELS>("match");
  const [lineUp, setLineUp] = useState(() => defaultLineUp(game));
  const [outcome, setOutcome] = useState<{ match?: Match; failure?: string }>({});
  const [target, setTarget] = useState<Pick<Fault, "step" | "line">>();
  const [receipt, setReceipt] = useState<Version | null>(null);
  const [isRunning, act] = useAction((failure) => setOutcome({ failure }));
  const file = draft.files.find((it) => it.path === path) ?? draft.files[0];
  const { match, failure } = outcome;

  const openFault = (opened: Fault) => {
    const isInDraft = draft.files.some((it) => it.path === opened.file);
    if (isInDraft) setPath(opened.file ?? "");
    setTarget({ step: opened.step, line: isInDraft ? opened.line : null });
  };
  const showMatch = (played: Match) => {
    setOutcome({ match: played });
    setTarget(played.kind === "play" ? { step: played.steps, line: null } : undefined);
    setPanel("match");
  };
  const run = () =>
    act(async () => {
      setPanel("match");
      showMatch(await runMatch(api, { files: draft.files, ...lineUp }));
    });
  const submit = async () =>
    setReceipt(await send("POST", `${api}/submissions`, { files: draft.files }));
  const edit = (text: string) =>
    draft.change(draft.files.map((it) => (it.path === file.path ? { ...it, text } : it)));

  const onKey = useRef((_: KeyboardEvent) => {});
  onKey.current = (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "s") draft.save();
    else run();
  };
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey.current(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);

  const { seats } = game;
  const panels =
    seats.length > 1 ? PANELS : { match: "Match", reference: "Reference", rules: "Rules" };
  return (
    <main class="workspace">
      <section class="pane" aria-label="Your code">
        <FileTabs files={draft.files} open={file.path} onOpen={setPath}>
          <FileTools
            api={api}
            languages={game.languages}
            draft={draft}
            open={file}
            onOpen={setPath}
          />
        </FileTabs>
        <Code
          file={file}
          faults={match?.faults}
          target={target}
          editing={{ reference: game.reference, onEdit: edit }}
        />
        <FaultList faults={match?.faults ?? []} onOpen={openFault} />
        <SaveStatus draft={draft} />
      </section>
      <section class="pane" aria-label="Beside your code">
        <div class="bar">
          <Choice options={panels} value={panel} onChoose={setPanel} />
          <span class="grow" />
          <Button class="primary" title={RUN_KEY} isBusy={isRunning} onClick={run}>
            Run
          </Button>
          {!place.isStaff && <Button onClick={submit}>Submit</Button>}
        </div>
        <div class="panel" hidden={panel !== "match"}>
          <LineUpBar place={place} game={game} lineUp={lineUp} onChange={setLineUp} />
          {failure && <Failure error={failure} />}
          {match && <MatchFrame key={match.id} id={match.id} target={target} />}
          {match && (
            <p class="status dim" role="status">
              <span>{resultOf(match)}</span>
              {match.kind === "run" && match.seed && match.seed !== lineUp.seed && (
                <Button
                  class="link"
                  onClick={() => setLineUp({ ...lineUp, seed: match.seed ?? undefined })}
                >
                  Keep seed {match.seed}
                </Button>
              )}
            </p>
          )}
          {!match && !failure && (
            <Empty title="See your bot play">
              <p>
                <Prose text={game.reference.doc} />
              </p>
              <Button class="primary" isBusy={isRunning} onClick={run}>
                Run a match
              </Button>
            </Empty>
          )}
        </div>
        <div class="panel" hidden={panel !== "play"}>
          <PlayView api={api} seats={seats} files={draft.files} onEnd={showMatch} />
        </div>
        <div class="panel" hidden={panel !== "reference"}>
          <ReferenceView reference={game.reference} />
        </div>
        {panel === "rules" && <SourceView source={{ entry: "", files: game.rules }} />}
      </section>
      {receipt && (
        <Dialog title={`Version ${receipt.number} is submitted`} onClose={() => setReceipt(null)}>
          <Receipt place={place} version={receipt} />
        </Dialog>
      )}
    </main>
  );
}

export function EditorPage({ place }: { place: Place }) {
  const [loaded, setLoaded] = useState<[GameDetails, Draft]>();
  const [error, setError] = useState<unknown>(null);
  const [, redraw] = useReducer((count: number, _: null) => count + 1, 0);
  const load = () =>
    Promise.all([get<GameDetails>(place.api), Draft.open(place)]).then(setLoaded, setError);
  useEffect(() => void load(), []);
  useEffect(() => {
    const draft = loaded?.[1];
    if (!draft) return;
    draft.onChange = () => redraw(null);
    return () => void draft.close();
  }, [loaded]);
  if (loaded) return <Workspace place={place} game={loaded[0]} draft={loaded[1]} />;
  return error ? <Failure error={error} retry={load} /> : <Waiting />;
}
