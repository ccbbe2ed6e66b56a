// The small parts that pages are made of.

import type { ComponentChildren } from "preact";
import { messageOf } from "../server/api.ts";
import { Button } from "./controls.tsx";

type Children = { children?: ComponentChildren };

export const Waiting = ({ children = "Loading…" }: Children) => (
  <p class="waiting" role="status">
    {children}
  </p>
);

export const Empty = ({ title, children }: Children & { title: string }) => (
  <div class="empty">
    <h3>{title}</h3>
    {children}
  </div>
);

export const Failure = ({ error, retry }: { error: unknown; retry?: () => unknown }) => (
  <div class="empty" role="alert">
    <pre class="notice bad">{messageOf(error)}</pre>
    {retry && <Button onClick={retry}>Try again</Button>}
  </div>
);

export const Card = (props: Children & { title: ComponentChildren; tools?: ComponentChildren }) => (
  <section class="card stack">
    <div class="row">
      <h2 class="grow">{props.title}</h2>
      {props.tools}
    </div>
    {props.children}
  </section>
);

export const Tag = ({ tone, children }: Children & { tone?: "good" | "bad" | "warning" }) => (
  <span class={`tag ${tone ?? ""}`}>{children}</span>
);

export const Figure = ({ value, children }: Children & { value: string }) => (
  <p class="figure">
    <b>{value}</b> {children}
  </p>
);

/** The classes `number` and `minor` put a column to the right, and leave it out on a phone. */
export type Column<T> = [heading: string, cell: (row: T) => ComponentChildren, classes?: string];

type TableProps<T> = {
  rows: T[];
  columns: (Column<T> | false)[];
  keyOf: (row: T) => string | number;
  isOwn?: (row: T) => boolean;
};

export function Table<T>({ rows, keyOf, isOwn, ...props }: TableProps<T>) {
  const columns = props.columns.filter((column) => column !== false);
  if (!rows.length) return <p class="dim">Nothing was found.</p>;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(([heading, , classes]) => (
              <th key={heading} class={classes}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} class={isOwn?.(row) ? "own" : undefined}>
              {columns.map(([heading, cell, classes]) => (
                <td key={heading} class={classes}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Text in which backticks mark code, as the game's reference and the server's messages have it. */
export const Prose = ({ text }: { text: string }) => (
  <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>
);
