// The files in the editor. Each change is kept in the browser until the server has it.

import type { Place } from "../place.ts";
import { get, messageOf, send, statusOf } from "../server/api.ts";
import { keep, recall } from "../server/storage.ts";
import type { StoredDraft, TextFile } from "../server/types.ts";

const SAVE_DELAY_MILLISECONDS = 700;
const RETRY_MILLISECONDS = 4000;

export type SaveState =
  | { kind: "saved" | "saving" }
  | { kind: "failed"; why: string; isInBrowser: boolean }
  | { kind: "conflict"; other: StoredDraft };

/** `sent` is what the server may have stored although its answer never came. */
type UnsavedDraft = StoredDraft & { sent?: TextFile[] };

const areSame = (a: TextFile[] | undefined, b: TextFile[]) =>
  a?.length === b.length && a.every((it, at) => it.path === b[at].path && it.text === b[at].text);

export class Draft {
  files: TextFile[];
  state: SaveState = { kind: "saved" };
  onChange = () => {};
  private revision: number;
  private sent?: TextFile[];
  private path: string;
  private key: string;
  private timer = 0;
  private isSaving = false;
  private isClosed = false;

  static async open({ api, me, assignment }: Place) {
    const key = JSON.stringify(["draft", me.role, me.name, assignment.alias, assignment.name]);
    const unsaved = recall<UnsavedDraft>(key);
    const draft = new Draft(`${api}/draft`, key, unsaved ?? (await get(`${api}/draft`)));
    if (unsaved) draft.change(unsaved.files);
    return draft;
  }

  private constructor(path: string, key: string, { revision, files, sent }: UnsavedDraft) {
    this.path = path;
    this.key = key;
    this.revision = revision;
    this.files = files;
    this.sent = sent;
  }

  change(files: TextFile[]) {
    this.files = files;
    this.keepInBrowser();
    if (this.state.kind === "saved") this.state = { kind: "saving" };
    this.saveIn(SAVE_DELAY_MILLISECONDS);
    this.onChange();
  }

  /** Ends a conflict with `other`, by saving these files over it. */
  resolve(other: StoredDraft, files: TextFile[]) {
    this.revision = other.revision;
    this.state = { kind: "saving" };
    this.change(files);
  }

  /** Saves once more, and then leaves what is unsaved to the next editor that opens. */
  close() {
    this.isClosed = true;
    return this.save();
  }

  async save() {
    if (this.isSaving || this.state.kind === "saved" || this.state.kind === "conflict") return;
    this.isSaving = true;
    try {
      this.state = await this.upload();
    } catch (error) {
      this.state = { kind: "failed", why: messageOf(error), isInBrowser: this.keepInBrowser() };
    }
    this.isSaving = false;
    this.saveIn(this.state.kind === "failed" ? RETRY_MILLISECONDS : SAVE_DELAY_MILLISECONDS);
    this.onChange();
  }

  private async upload(): Promise<SaveState> {
    const { files, revision } = this;
    this.sent ??= files;
    this.keepInBrowser();
    try {
      this.revision = (await send<StoredDraft>("PUT", this.path, { revision, files })).revision;
    } catch (error) {
      if (statusOf(error) !== 409) throw error;
      const other = await get<StoredDraft>(this.path);
      const isOwn = areSame(this.sent, other.files) || areSame(files, other.files);
      if (!isOwn) return { kind: "conflict", other };
      this.revision = other.revision;
      return this.upload();
    }
    this.sent = undefined;
    if (this.files !== files) {
      this.keepInBrowser();
      return { kind: "saving" };
    }
    // Another tab may have unsaved changes there.
    if (areSame(recall<UnsavedDraft>(this.key)?.files, files)) keep(this.key, null);
    return { kind: "saved" };
  }

  private keepInBrowser() {
    const { revision, files, sent } = this;
    return this.isClosed || keep(this.key, { revision, files, sent });
  }

  private saveIn(milliseconds: number) {
    clearTimeout(this.timer);
    if (!this.isClosed) this.timer = window.setTimeout(() => this.save(), milliseconds);
  }
}
