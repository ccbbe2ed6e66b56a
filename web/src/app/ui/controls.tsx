// Buttons, forms and dialogs. Each shows that its action is under way, and why it failed.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { byId } from "../../shared/dom.ts";
import { download, messageOf } from "../server/api.ts";

const TOAST_MILLISECONDS = 6000;
let toastTimer = 0;

export function toast(text: string) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}

/** Runs one action at a time. */
export function useAction(onFailure: (message: string) => void = toast) {
  const [isBusy, setBusy] = useState(false);
  const running = useRef(false);
  const act = async (action: () => unknown) => {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    try {
      await action();
    } catch (error) {
      onFailure(messageOf(error));
    }
    running.current = false;
    setBusy(false);
  };
  return [isBusy, act] as const;
}

type Children = { children?: ComponentChildren };
type ButtonProps = Children & {
  onClick: () => unknown;
  class?: string;
  title?: string;
  /** Its name, where its text does not say enough. */
  label?: string;
  isBusy?: boolean;
  isPressed?: boolean;
  /** What will happen, if the person is to be asked first. */
  confirm?: string;
};

export function Button({ onClick, confirm, children, ...props }: ButtonProps) {
  const [isBusy, act] = useAction();
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <button
        type="button"
        class={props.class}
        title={props.title ?? props.label}
        aria-label={props.label}
        aria-pressed={props.isPressed}
        aria-busy={isBusy || props.isBusy}
        onClick={() => (confirm ? setAsking(true) : act(onClick))}
      >
        {children}
      </button>
      {isAsking && (
        <Dialog title="Are you sure?" onClose={() => setAsking(false)}>
          <Form
            action={children}
            onSubmit={async () => {
              await onClick();
              setAsking(false);
            }}
          >
            <p>{confirm}</p>
          </Form>
        </Dialog>
      )}
    </>
  );
}

export function Dialog(props: Children & { title: string; onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    // Closing it gives the focus back to what opened it.
    return () => shown?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <h2>{props.title}</h2>
      <div class="stack">{props.children}</div>
      <Button class="quiet close" label="Close" onClick={props.onClose}>
        ✕
      </Button>
    </dialog>
  );
}

type FormProps = Children & {
  /** The text of its button. */
  action: ComponentChildren;
  class?: string;
  onSubmit: (fields: Record<string, string>, form: HTMLFormElement) => unknown;
};

export function Form({ action, onSubmit, children, ...props }: FormProps) {
  const [failure, setFailure] = useState("");
  const [isBusy, act] = useAction(setFailure);
  return (
    <form
      class={props.class ?? "stack"}
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        setFailure("");
        act(() => onSubmit(Object.fromEntries(new FormData(form)) as Record<string, string>, form));
      }}
    >
      {children}
      <button type="submit" class="primary" aria-busy={isBusy}>
        {action}
      </button>
      {failure && (
        <p class="notice bad" role="alert">
          {failure}
        </p>
      )}
    </form>
  );
}

type FieldProps = {
  label: string;
  name: string;
  type?: "number" | "datetime-local";
  initial?: string;
  takesFocus?: boolean;
};

export const Field = ({ label, name, type, initial, takesFocus }: FieldProps) => (
  <label class="field">
    {label}
    <input
      required
      name={name}
      type={type as "number"}
      step={type === "number" ? "any" : undefined}
      defaultValue={initial}
      autocomplete="off"
      autofocus={takesFocus}
    />
  </label>
);

export const Search = (props: { label: string; onInput: (text: string) => void }) => (
  <input
    type="search"
    placeholder={props.label}
    aria-label={props.label}
    onInput={(event) => props.onInput(event.currentTarget.value)}
  />
);

type ChoiceProps<T> = {
  options: Partial<Record<T & string, string>>;
  value: T;
  onChoose: (value: T) => void;
};

/** A row of buttons of which one is pressed. */
export const Choice = <T extends string>({ options, value, onChoose }: ChoiceProps<T>) => (
  <div class="choice">
    {(Object.keys(options) as T[]).map((key) => (
      <Button key={key} isPressed={key === value} onClick={() => onChoose(key)}>
        {options[key]}
      </Button>
    ))}
  </div>
);

export function CopyButton({ text, children = "Copy" }: Children & { text: string }) {
  const [isShown, setShown] = useState(false);
  // Browsers have no clipboard for a page that came over plain HTTP.
  const copy = () =>
    (navigator.clipboard?.writeText(text) ?? Promise.reject()).then(
      () => toast("Copied."),
      () => setShown(true),
    );
  return (
    <>
      <Button onClick={copy}>{children}</Button>
      {isShown && (
        <Dialog title="Select this and copy it" onClose={() => setShown(false)}>
          <pre class="copyable">{text}</pre>
        </Dialog>
      )}
    </>
  );
}

export const DownloadButton = ({ path, children }: Children & { path: string }) => (
  <Button onClick={() => download(path)}>
    <span aria-hidden="true">↓ </span>
    {children}
  </Button>
);
