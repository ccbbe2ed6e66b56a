// The server's events. Each only says what kind of thing has changed.

import { request, statusOf } from "./api.ts";

export type EventKind = "standings" | "submissions" | "check" | "grades" | "featured" | "course";

const LONGEST_PAUSE_MILLISECONDS = 15_000;
const changes = new EventTarget();

/** Calls `listener` when one of these kinds has changed, or may have while nothing was heard. */
export function onChange(kinds: EventKind[], listener: () => void, signal: AbortSignal) {
  for (const kind of [...kinds, "hello"]) changes.addEventListener(kind, listener, { signal });
}

async function readEvents(response: Response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const lines = (unfinished + part.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines.filter((it) => it.startsWith("data:"))) {
      changes.dispatchEvent(new Event(JSON.parse(line.slice("data:".length)).kind));
    }
  }
}

async function stayConnected(signal: AbortSignal, tell: (isOnline: boolean) => void) {
  for (let failures = 0; !signal.aborted; failures++) {
    try {
      const response = await request("GET", "events", { signal });
      failures = 0;
      tell(true);
      await readEvents(response);
    } catch (error) {
      // Asking who is signed in again leads to the page that explains a withdrawn link.
      if (statusOf(error) === 401) changes.dispatchEvent(new Event("course"));
      else if (failures > 0 && !signal.aborted && statusOf(error) !== 429) tell(false);
    }
    // By chance, so that a class does not come back all at once after a restart.
    const pause = Math.min(500 * 2 ** failures, LONGEST_PAUSE_MILLISECONDS) * (0.5 + Math.random());
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

/** Listens while the tab is shown, since a browser has few connections. Returns how to stop. */
export function listen(tell: (isOnline: boolean) => void) {
  let connection = new AbortController();
  const connect = () => {
    connection.abort();
    connection = new AbortController();
    if (!document.hidden) stayConnected(connection.signal, tell);
  };
  connect();
  document.addEventListener("visibilitychange", connect);
  return () => {
    connection.abort();
    document.removeEventListener("visibilitychange", connect);
  };
}
