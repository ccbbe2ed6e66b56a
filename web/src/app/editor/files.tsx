// Tabs for files, and the dialogs that add, rename and remove them.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { get } from "../server/api.ts";
import type { Fault, Source, TextFile } from "../server/types.ts";
import { Button, Dialog, Field, Form } from "../ui/controls.tsx";
import { Code } from "./code.tsx";
import type { Draft } from "./draft.ts";
import { LANGUAGE_NAMES } from "./languages.ts";

type FileTabsProps = {
  files: { path: string }[];
  open: string;
  onOpen: (path: string) => void;
  children?: ComponentChildren;
};

export const FileTabs = ({ files, open, onOpen, children }: FileTabsProps) => (
  <div class="bar">
    <div class="choice">
      {files.map(({ path }) => (
        <Button key={path} isPressed={path === open} onClick={() => onOpen(path)}>
          {path}
        </Button>
      ))}
    </div>
    {children}
  </div>
);

/** Files that can only be read. */
export function SourceView({ source, faults }: { source: Source; faults?: Fault[] }) {
  const [open, setOpen] = useState(source.entry);
  const { path, text } = source.files.find((it) => it.path === open) ?? source.files[0];
  return (
    <div class="source">
      <FileTabs files={source.files} open={path} onOpen={setOpen} />
      <Code file={{ path, text: text ?? "This file is not text." }} faults={faults} />
    </div>
  );
}

type FileToolsProps = {
  api: string;
  languages: string[];
  draft: Draft;
  open: TextFile;
  onOpen: (path: string) => void;
};

export function FileTools({ api, languages, draft, open, onOpen }: FileToolsProps) {
  const [dialog, setDialog] = useState<"new" | "rename" | "starter" | null>(null);
  const close = () => setDialog(null);
  const finish = (files: TextFile[], path: string) => {
    draft.change(files);
    onOpen(path);
    close();
  };
  const others = draft.files.filter((file) => file.path !== open.path);
  const checked = (name: string, taken: TextFile[]) => {
    const path = name.trim();
    if (!/^([^./\\:][^/\\:]*\/)*[^./\\:][^/\\:]*\.\w+$/.test(path)) {
      throw new Error("Give a name with an ending, such as search.lua or ai/search.lua.");
    }
    if (taken.some((file) => file.path === path)) throw new Error(`There is already a ${path}.`);
    return path;
  };
  const add = ({ name }: Record<string, string>) => {
    const path = checked(name, draft.files);
    finish([...draft.files, { path, text: "" }], path);
  };
  const rename = ({ name }: Record<string, string>) => {
    const path = checked(name, others);
    finish(
      draft.files.map((file) => (file.path === open.path ? { ...file, path } : file)),
      path,
    );
  };
  const restart = async ({ language }: Record<string, string>) => {
    const { files } = await get<{ files: TextFile[] }>(`${api}/starter?language=${language}`);
    finish(files, files[0].path);
  };
  return (
    <>
      <Button class="quiet" label="New file" onClick={() => setDialog("new")}>
        +
      </Button>
      <span class="grow" />
      <Button class="quiet" onClick={() => setDialog("rename")}>
        Rename
      </Button>
      {others.length > 0 && (
        <Button
          class="quiet"
          confirm={`${open.path} will be deleted.`}
          onClick={() => finish(others, others[0].path)}
        >
          Delete
        </Button>
      )}
      <Button class="quiet" onClick={() => setDialog("starter")}>
        Language
      </Button>
      {dialog === "new" && (
        <Dialog title="New file" onClose={close}>
          <Form action="Add" onSubmit={add}>
            <Field label="File name" name="name" />
          </Form>
        </Dialog>
      )}
      {dialog === "rename" && (
        <Dialog title={`Rename ${open.path}`} onClose={close}>
          <Form action="Rename" onSubmit={rename}>
            <Field label="File name" name="name" initial={open.path} />
          </Form>
        </Dialog>
      )}
      {dialog === "starter" && (
        <Dialog title="Start again from a starter" onClose={close}>
          <Form action="Replace my files" onSubmit={restart}>
            <label class="field">
              Language
              <select name="language">
                {languages.map((ending) => (
                  <option key={ending} value={ending}>
                    {LANGUAGE_NAMES[ending] ?? ending}
                  </option>
                ))}
              </select>
            </label>
            <p>The starter replaces all files in the editor. Submitted versions are kept.</p>
          </Form>
        </Dialog>
      )}
    </>
  );
}
