// The viewer's page for a match, in a frame.

import { useEffect, useRef, useState } from "preact/hooks";
import { request } from "../server/api.ts";
import { Failure, Waiting } from "./parts.tsx";

type MatchFrameProps = {
  id: number;
  /** Each new object takes the viewer to its step. Without one, the match plays. */
  target?: { step: number };
  /** Large, and without any bot's log. */
  isProjected?: boolean;
};

export function MatchFrame({ id, target, isProjected }: MatchFrameProps) {
  const [page, setPage] = useState<{ address?: string; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  const frame = useRef<HTMLIFrameElement>(null);
  const fragment = target ? `#step=${target.step}` : isProjected ? "#large" : "";
  useEffect(() => {
    const ended = new AbortController();
    let blob = "";
    setPage({});
    // A frame cannot send the token, so the page is fetched here.
    request("GET", `matches/${id}/page?public=${!!isProjected}`, { signal: ended.signal })
      .then(async (response) => {
        blob = URL.createObjectURL(await response.blob());
        if (!ended.signal.aborted) setPage({ address: blob + fragment });
      })
      .catch((error) => ended.signal.aborted || setPage({ error }));
    return () => {
      ended.abort();
      URL.revokeObjectURL(blob);
    };
  }, [id, attempt]);
  useEffect(() => {
    const location = frame.current?.contentWindow?.location;
    if (target && location?.protocol === "blob:")
      location.replace(new URL(fragment, location.href));
  }, [target]);
  if (page.error) return <Failure error={page.error} retry={() => setAttempt(attempt + 1)} />;
  if (!page.address) return <Waiting>Opening the match…</Waiting>;
  return (
    <iframe key={page.address} ref={frame} class="viewer" title="The match" src={page.address} />
  );
}
