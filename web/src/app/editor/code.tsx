// CodeMirror, for one of several files at a time.

import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Fault, Reference, TextFile } from "../server/types.ts";
import { distinctFaults, faultHeading } from "../ui/faults.tsx";
import { gameCompletion, highlightStyle, languageOf } from "./languages.ts";

const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";

type CodeProps = {
  file: TextFile;
  faults?: Fault[];
  /** Each new object puts the cursor on its line. */
  target?: { line: number | null };
  /** Without this, the file can only be read. */
  editing?: { reference: Reference; onEdit: (text: string) => void };
};

const lineAt = (text: Text, number: number) => text.line(Math.min(Math.max(number, 1), text.lines));

function diagnosticOf(text: Text, fault: Fault): Diagnostic {
  const line = lineAt(text, fault.line ?? 1);
  const message = `${faultHeading(fault)}: ${fault.message}`;
  const from = line.to - line.text.trimStart().length;
  return { from, to: line.to, severity: "error", message };
}

function editingExtensions(reference: Reference, onEdit: (text: string) => void): Extension {
  return [
    history(),
    indentOnInput(),
    closeBrackets(),
    highlightActiveLine(),
    autocompletion({ override: [gameCompletion(reference)], icons: false }),
    keymap.of([
      // The page runs the bot on this key.
      { key: "Mod-Enter", run: () => true },
      { key: "Tab", run: acceptCompletion },
      indentWithTab,
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.updateListener.of((update) => update.docChanged && onEdit(`${update.state.doc}`)),
  ];
}

export function Code(props: CodeProps) {
  const { file, faults, target, editing } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef(props);
  latest.current = props;
  // Each file keeps its cursor and what can be undone.
  const states = useRef(new Map<string, EditorState>());
  const marked = useRef(new Map<string, Fault[] | undefined>());
  const shown = useRef<TextFile>(null);

  const newState = () => {
    const onEdit = (text: string) => {
      shown.current = { path: file.path, text };
      latest.current.editing?.onEdit(text);
    };
    const extensions = [
      EditorView.cspNonce.of(nonce),
      EditorView.contentAttributes.of({ "aria-label": file.path }),
      EditorView.lineWrapping,
      lintGutter(),
      lineNumbers(),
      bracketMatching(),
      syntaxHighlighting(highlightStyle),
      languageOf(file.path),
      keymap.of(searchKeymap),
      editing ? editingExtensions(editing.reference, onEdit) : EditorState.readOnly.of(true),
    ];
    return EditorState.create({ doc: file.text, extensions });
  };

  useLayoutEffect(() => () => view.current?.destroy(), []);
  useLayoutEffect(() => {
    if (shown.current?.path === file.path && shown.current.text === file.text) return;
    if (view.current && shown.current) states.current.set(shown.current.path, view.current.state);
    const kept = states.current.get(file.path);
    const state = kept && `${kept.doc}` === file.text ? kept : newState();
    if (view.current) view.current.setState(state);
    else view.current = new EditorView({ state, parent: parent.current ?? undefined });
    shown.current = file;
  }, [file.path, file.text]);
  useLayoutEffect(() => {
    // Marks move with the text, so setting the same ones again would put them on their old lines.
    if (!view.current || marked.current.get(file.path) === faults) return;
    marked.current.set(file.path, faults);
    const { state } = view.current;
    const here = distinctFaults(faults ?? []).filter((it) => it.file === file.path && it.line);
    view.current.dispatch(
      setDiagnostics(
        state,
        here.map((fault) => diagnosticOf(state.doc, fault)),
      ),
    );
  }, [faults, file.path]);
  useLayoutEffect(() => {
    if (!view.current || !target?.line) return;
    const anchor = lineAt(view.current.state.doc, target.line).to;
    const effects = EditorView.scrollIntoView(anchor, { y: "center" });
    view.current.dispatch({ selection: { anchor }, effects });
    view.current.focus();
  }, [target]);
  return <div class="code" ref={parent} />;
}
