// What the browser keeps for this server. It may refuse to, and then the pages work without.

type Area = "localStorage" | "sessionStorage";

/** A proxy may put several servers under one host. */
export const storageKey = (name: string) => `agon ${location.pathname} ${name}`;

export function recall<T>(name: string, area: Area = "localStorage"): T | null {
  try {
    return JSON.parse(window[area].getItem(storageKey(name)) ?? "null");
  } catch {
    return null;
  }
}

/** Keeps a value, or forgets it if it is null. False if the browser refuses. */
export function keep(name: string, value: unknown, area: Area = "localStorage"): boolean {
  try {
    if (value === null) window[area].removeItem(storageKey(name));
    else window[area].setItem(storageKey(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
