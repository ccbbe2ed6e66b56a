// Data from the server that keeps itself up to date.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Failure, Waiting } from "../ui/parts.tsx";
import { get } from "./api.ts";
import { type EventKind, onChange } from "./events.ts";

const LEAST_PERIOD_MILLISECONDS = 1000;

type Refresh = {
  on?: EventKind[];
  /** For what changes without an event. */
  everySeconds?: number;
};
type Resource<T> = { data?: T; error?: unknown; reload: () => Promise<void> };

/** Gets `path`, or nothing if it is null. After a failure, the data from before it stays. */
export function useResource<T>(path: string | null, refresh: Refresh = {}): Resource<T> {
  const [state, setState] = useState<{ path?: string; data?: T; error?: unknown }>({});
  const reload = useRef(async () => {});
  useEffect(() => {
    if (path === null) return;
    const ended = new AbortController();
    let [asked, shown, lastTime, timer] = [0, 0, 0, 0];
    const load = async () => {
      const number = ++asked;
      [lastTime, timer] = [performance.now(), 0];
      if (ended.signal.aborted) return;
      const result = await get<T>(path).then(
        (data) => ({ data, error: undefined }),
        (error) => ({ error }),
      );
      if (ended.signal.aborted || number < shown) return;
      shown = number;
      setState((earlier) => ({ ...(earlier.path === path && earlier), path, ...result }));
    };
    const loadSoon = () => {
      if (timer) return;
      timer = window.setTimeout(load, lastTime + LEAST_PERIOD_MILLISECONDS - performance.now());
    };
    reload.current = load;
    load();
    const { on, everySeconds } = refresh;
    if (on) onChange(on, loadSoon, ended.signal);
    const ticks = everySeconds && setInterval(() => document.hidden || load(), everySeconds * 1000);
    return () => {
      ended.abort();
      clearInterval(ticks);
    };
  }, [path]);
  return { ...(state.path === path && state), reload: () => reload.current() };
}

type LiveProps<T> = Refresh & {
  path: string;
  children: (data: T, reload: () => Promise<void>) => ComponentChildren;
};

/** Shows `path`'s data, or that it is on its way, or why it does not come. */
export function Live<T>({ path, children, ...refresh }: LiveProps<T>) {
  const { data, error, reload } = useResource<T>(path, refresh);
  if (data !== undefined) return <>{children(data, reload)}</>;
  return error ? <Failure error={error} retry={reload} /> : <Waiting />;
}
