// A student's grade and versions, and the ways to submit without the editor.

import { useState } from "preact/hooks";
import type { Place } from "../place.ts";
import { currentToken, send, serverAddress } from "../server/api.ts";
import { Live, useResource } from "../server/live.tsx";
import type { Grade, Version } from "../server/types.ts";
import { CopyButton, DownloadButton, toast, useAction } from "../ui/controls.tsx";
import { points, zonedTime } from "../ui/format.ts";
import { Card, Empty } from "../ui/parts.tsx";
import { outOf, PartList, VersionList } from "./versions.tsx";

function OwnGrade({ api }: { api: string }) {
  const { data } = useResource<{ grade: Grade | null; feedback: boolean }>(`${api}/grade`, {
    on: ["grades"],
  });
  if (!data?.grade) return null;
  const { grade, feedback } = data;
  return (
    <Card
      title={`Your grade: ${outOf(grade)} points`}
      tools={feedback && <DownloadButton path={`${api}/feedback`}>Feedback</DownloadButton>}
    >
      {grade.problem && <p class="notice bad">{grade.problem}</p>}
      <PartList parts={grade.parts} />
    </Card>
  );
}

function Upload({ place, onDone }: { place: Place; onDone: () => unknown }) {
  const [failure, setFailure] = useState("");
  const [isBusy, act] = useAction(setFailure);
  const most = place.me.limits.upload_bytes;
  const limit = `${points(most / 2 ** 20)} MB`;
  const upload = (files: File[]) =>
    act(async () => {
      setFailure("");
      const [file] = files;
      if (files.length > 1) throw new Error("Put several files into one zip.");
      if (!file) return;
      if (file.size > most) throw new Error(`${file.name} is larger than ${limit}.`);
      const path = `${place.api}/submissions?filename=${encodeURIComponent(file.name)}`;
      toast(`Version ${(await send<Version>("POST", path, file)).number} is submitted.`);
      await onDone();
    });
  return (
    <Card title="Submit a file">
      <label
        class="drop"
        aria-busy={isBusy}
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => {
          event.preventDefault();
          upload([...(event.dataTransfer?.files ?? [])]);
        }}
      >
        <b>Choose a file, or drop it here</b>
        <span class="dim">One bot or a zip, up to {limit}</span>
        <input
          type="file"
          onChange={async ({ currentTarget }) => {
            await upload([...(currentTarget.files ?? [])]);
            currentTarget.value = "";
          }}
        />
      </label>
      {failure && (
        <pre class="notice bad" role="alert">
          {failure}
        </pre>
      )}
    </Card>
  );
}

function CurlLine({ api, token }: { api: string; token: string }) {
  const address = `${serverAddress()}api/${api}/submissions?filename=bot.lua`;
  const line = (secret: string) =>
    `curl -H "Authorization: Bearer ${secret}" --data-binary "@bot.lua" "${address}"`;
  return (
    <Card title="Submit from a terminal" tools={<CopyButton text={line(token)} />}>
      <pre>{line("••••••")}</pre>
      <p class="dim">The copy has your secret token in place of the dots, so do not share it.</p>
    </Card>
  );
}

export function SubmissionsPage({ place }: { place: Place }) {
  const { api, assignment, link } = place;
  const token = currentToken();
  return (
    <Live<{ versions: Version[] }>
      path={`${api}/submissions`}
      on={["submissions", "check", "course"]}
    >
      {({ versions }, reload) => (
        <main class="page columns">
          <div class="stack">
            <OwnGrade api={api} />
            <Card title="Your versions">
              {assignment.closes && (
                <p class="dim">Submissions close {zonedTime(assignment.closes)}.</p>
              )}
              {versions.length ? (
                <VersionList
                  key={versions[0].id}
                  place={place}
                  versions={versions}
                  reload={reload}
                />
              ) : (
                <Empty title="You have not submitted yet">
                  <p>
                    Submit early and often. Every version is kept, and you choose which one counts.
                  </p>
                  <a class="button primary" href={link("code")}>
                    Open the editor
                  </a>
                </Empty>
              )}
            </Card>
          </div>
          <div class="stack">
            <Upload place={place} onDone={reload} />
            {token && <CurlLine api={api} token={token} />}
          </div>
        </main>
      )}
    </Live>
  );
}
