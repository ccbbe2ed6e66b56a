// Submitted versions: their receipts, their checks and their code.

import { useState } from "preact/hooks";
import { Draft } from "../editor/draft.ts";
import { SourceView } from "../editor/files.tsx";
import type { Place } from "../place.ts";
import { get, send } from "../server/api.ts";
import { Live, useResource } from "../server/live.tsx";
import type { Fault, Points, Source, Version } from "../server/types.ts";
import { Button } from "../ui/controls.tsx";
import { FaultList } from "../ui/faults.tsx";
import { points, zonedTime } from "../ui/format.ts";
import { Tag, Waiting } from "../ui/parts.tsx";

export const outOf = (it: { score: number; max_score: number }) =>
  `${points(it.score)} of ${points(it.max_score)}`;

export const PartList = ({ parts }: Pick<Points, "parts">) => (
  <ul class="parts">
    {parts.map((part) => (
      <li key={part.name}>
        <span>
          <b>{part.name}</b> <span class="dim">{part.reason}</span>
        </span>
        <Tag tone={part.score >= part.max_score ? "good" : undefined}>{outOf(part)}</Tag>
      </li>
    ))}
  </ul>
);

function CheckReport({ version, reload }: { version: Version; reload: () => unknown }) {
  const { id, check, problem } = version;
  if (problem) return <p class="notice bad">{problem}</p>;
  if (check?.state === "waiting") return <Waiting>Checking it in practice matches…</Waiting>;
  if (check?.state !== "done") {
    return (
      <div class="row">
        <span class="dim">{check?.error ?? "This version has not been checked."}</span>
        <Button onClick={() => send("POST", `submissions/${id}/check`).then(reload)}>
          Check it
        </Button>
      </div>
    );
  }
  const { positions = [], grade, faults } = check;
  return (
    <>
      {positions.length > 0 && (
        <>
          <h3>
            Test positions: {positions.filter(({ passed }) => passed).length} of {positions.length}{" "}
            passed
          </h3>
          <ul class="parts">
            {positions.map(({ title, passed, reason }) => (
              <li key={title}>
                <span>
                  <b>{title}</b> <span class="dim">{reason}</span>
                </span>
                <Tag tone={passed ? "good" : "bad"}>{passed ? "passed" : "failed"}</Tag>
              </li>
            ))}
          </ul>
        </>
      )}
      {grade && (
        <>
          <h3>Practice result: {outOf(grade)} points</h3>
          <PartList parts={grade.parts} />
          <p class="dim">The grade comes from matches on other seeds, so it can differ.</p>
        </>
      )}
      <FaultList faults={faults} />
      {!grade && !faults.length && <p>It played its practice matches without a fault.</p>}
    </>
  );
}

const Arrival = ({ version }: { version: Version }) => (
  <p class="dim">
    Received {zonedTime(version.time)}
    {version.by && ` from ${version.by}`}.{" "}
    {version.hash && (
      <>
        Hash <code title={version.hash}>{version.hash.slice(0, 16)}</code>
      </>
    )}
  </p>
);

export function Receipt({ place, ...props }: { place: Place; version: Version }) {
  const { data, reload } = useResource<Version>(`submissions/${props.version.id}`, {
    on: ["check"],
  });
  const version = data ?? props.version;
  return (
    <>
      <Arrival version={version} />
      {version.late && <p class="notice warning">It came after the deadline.</p>}
      {!version.counts && (
        <p class="notice warning">Another version counts. You can change that under Submissions.</p>
      )}
      <CheckReport version={version} reload={reload} />
      <a class="button primary" href={place.link("ladder")}>
        See the ladder
      </a>
    </>
  );
}

export const VersionSource = ({ id, faults }: { id: number; faults?: Fault[] }) => (
  <Live<Source> path={`submissions/${id}/source`}>
    {(source) => <SourceView source={source} faults={faults} />}
  </Live>
);

async function openInEditor(place: Place, id: number) {
  const source = await get<Source>(`submissions/${id}/source`);
  const files = source.files.flatMap(({ path, text }) => (text === null ? [] : { path, text }));
  if (!files.length) throw new Error("This version is compiled, so it has no text to edit.");
  const draft = await Draft.open(place);
  draft.change(files);
  await draft.close();
  location.assign(place.link("code"));
}

type VersionListProps = { place: Place; versions: Version[]; reload: () => unknown };

function VersionDetails({
  place,
  version,
  reload,
}: Omit<VersionListProps, "versions"> & { version: Version }) {
  const [showsCode, setShowsCode] = useState(place.isStaff);
  const { id, counts, problem, check } = version;
  return (
    <div class="stack">
      <Arrival version={version} />
      <CheckReport version={version} reload={reload} />
      {!problem && (
        <div class="row">
          {!counts && !place.isStaff && (
            <Button onClick={() => send("POST", `submissions/${id}/choose`).then(reload)}>
              Make this one count
            </Button>
          )}
          <Button onClick={() => setShowsCode(!showsCode)}>
            {showsCode ? "Hide" : "Show"} the code
          </Button>
          <Button
            confirm="Its files will replace those in your editor."
            onClick={() => openInEditor(place, id)}
          >
            Open in the editor
          </Button>
        </div>
      )}
      {showsCode && !problem && <VersionSource id={id} faults={check?.faults} />}
    </div>
  );
}

/** One is open at a time, at first the newest. */
export function VersionList({ place, versions, reload }: VersionListProps) {
  const [open, setOpen] = useState<number | null>(versions[0].id);
  return (
    <ul class="versions">
      {versions.map((version) => {
        const { id, number, counts, late, check, time } = version;
        return (
          <li key={id}>
            <button
              type="button"
              class="quiet row"
              aria-expanded={id === open}
              onClick={() => setOpen(id === open ? null : id)}
            >
              <b>Version {number}</b>
              {counts && <Tag tone="good">counts</Tag>}
              {late && <Tag tone="warning">late</Tag>}
              {!!check?.faults.length && <Tag tone="bad">faults</Tag>}
              <span class="grow" />
              <span class="dim">
                {check?.grade ? `${outOf(check.grade)} points` : zonedTime(time)}
              </span>
            </button>
            {id === open && <VersionDetails place={place} version={version} reload={reload} />}
          </li>
        );
      })}
    </ul>
  );
}
