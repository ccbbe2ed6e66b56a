// Requests to the server, and the token that they carry. Every path is relative to `api/`.

import { keep, recall, storageKey } from "./storage.ts";

/** The status of a request that got no answer. */
export const UNREACHABLE = 0;

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const statusOf = (error: unknown) => (error instanceof ApiError ? error.status : null);
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

// A tab keeps its own person, so that a teacher can try a student's link beside their own.
let token = recall<string>("token", "sessionStorage") ?? recall<string>("token");
keep("token", token, "sessionStorage");

export const currentToken = () => token;
export const serverAddress = () => new URL(".", location.href).href;
export const tokenOf = (link: string) => link.slice(link.lastIndexOf("#") + 1).trim();

export function setToken(next: string | null) {
  token = next;
  keep("token", next, "sessionStorage");
  keep("token", next);
}

export function signOut() {
  setToken(null);
  location.replace(serverAddress());
}

addEventListener("storage", ({ key, newValue }) => {
  if (key === storageKey("token") && newValue === null) signOut();
});

type RequestOptions = { body?: unknown; signal?: AbortSignal; bearer?: string | null };

export async function request(method: string, path: string, options: RequestOptions = {}) {
  const { body, signal, bearer = token } = options;
  const headers = new Headers(bearer ? { Authorization: `Bearer ${bearer}` } : {});
  const isJson = body !== undefined && !(body instanceof Blob);
  if (isJson) headers.set("Content-Type", "application/json");
  const init = { method, headers, signal, body: isJson ? JSON.stringify(body) : (body as Blob) };
  const response = await fetch(`api/${path}`, init).catch(() => {
    throw new ApiError(UNREACHABLE, "The server cannot be reached. Check your connection.");
  });
  if (response.ok) return response;
  // A proxy's own errors are not JSON.
  const answer = await response.json().catch(() => null);
  const message = answer?.error ?? `The server answered with error ${response.status}.`;
  throw new ApiError(response.status, message);
}

export async function send<T = unknown>(method: string, path: string, body?: unknown): Promise<T> {
  const response = await request(method, path, { body });
  return response.status === 204 ? (undefined as T) : response.json();
}

export const get = <T>(path: string) => send<T>("GET", path);

export async function download(path: string) {
  const response = await request("GET", path);
  const name = response.headers.get("Content-Disposition")?.match(/filename="([^"]+)"/)?.[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name ?? "" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
