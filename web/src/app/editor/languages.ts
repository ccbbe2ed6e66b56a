// Colours and completion for the languages that bots and rules are written in.

import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import { HighlightStyle, StreamLanguage, type StreamParser } from "@codemirror/language";
import { c, cpp } from "@codemirror/legacy-modes/mode/clike";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { tags } from "@lezer/highlight";
import type { Reference } from "../server/types.ts";

export const LANGUAGE_NAMES: Record<string, string> = {
  lua: "Lua",
  rhai: "Rhai",
  asm: "ASM",
  c: "C",
  cpp: "C++",
};

function simpleLanguage(comment: string, keywords: string) {
  return simpleMode({
    start: [
      { regex: new RegExp(`${comment}.*`), token: "comment" },
      { regex: /"(?:[^\\"]|\\.)*"?/, token: "string" },
      { regex: new RegExp(`(?:${keywords.split(/\s+/).join("|")})\\b`), token: "keyword" },
      { regex: /\d\w*/, token: "number" },
      { regex: /\w+/, token: "variable" },
    ],
    languageData: { commentTokens: { line: comment } },
  });
}

const gdl = simpleLanguage(
  ";",
  "role init true next legal does goal terminal sees distinct not or",
);
const PARSERS: Record<string, StreamParser<unknown>> = {
  lua,
  c,
  h: cpp,
  cc: cpp,
  cpp,
  hpp: cpp,
  gdl,
  kif: gdl,
  rhai: simpleLanguage(
    "//",
    `as break catch const continue do else export false fn for if import in let loop private return
    switch this throw true try until while`,
  ),
  asm: simpleLanguage(
    "--",
    `action after agent and case choose controlled derived do dynamic else elseif end exists
    false forall fuel guess hidden if ifnone implies in init insert invariant let mod module not
    observer or override param private public remove scenario seats seq skip static subset then
    true type undef use visible when while with`,
  ),
};

const endingOf = (path: string) => path.slice(path.lastIndexOf(".") + 1).toLowerCase();

export function languageOf(path: string) {
  const ending = endingOf(path);
  return Object.hasOwn(PARSERS, ending) ? StreamLanguage.define(PARSERS[ending]) : [];
}

export const highlightStyle = HighlightStyle.define([
  { tag: [tags.keyword, tags.meta], color: "var(--accent)" },
  { tag: tags.comment, color: "var(--dim)", fontStyle: "italic" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.atom, tags.typeName], color: "var(--changed)" },
]);

/** Offers what the reference lists, after `game.`. */
export function gameCompletion({ moves, functions, builtins }: Reference): CompletionSource {
  // The moves of a GDL game are listed as examples, which are no members of `game`.
  const entries = [...moves, ...functions, ...builtins].filter(({ form }) =>
    form.startsWith("game."),
  );
  const options = entries.map(({ name, form, doc }): Completion => {
    const detail = form.replace(`game.${name}`, "");
    return {
      label: name,
      detail,
      info: doc,
      type: detail.startsWith("(") ? "function" : "property",
    };
  });
  return (context) => {
    const typed = context.matchBefore(/\bgame\.\w*/);
    return typed && { from: typed.from + "game.".length, options, validFor: /^\w*$/ };
  };
}
