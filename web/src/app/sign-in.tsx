// The pages of somebody who is not signed in.

import { currentToken, request, setToken, tokenOf } from "./server/api.ts";
import { useResource } from "./server/live.tsx";
import type { Me } from "./server/types.ts";
import { Button, Field, Form } from "./ui/controls.tsx";

export function SignIn({ wasRefused }: { wasRefused: boolean }) {
  const open = ({ link }: Record<string, string>) => {
    if (!/#[\w-]+\s*$/.test(link)) throw new Error("Paste the whole link, with the part after #.");
    location.hash = tokenOf(link);
  };
  return (
    <main class="welcome card stack">
      <h1>{wasRefused ? "This link does not work" : "Welcome to Agon"}</h1>
      <p class="dim">
        {wasRefused
          ? "It was withdrawn, or a part of it is missing. Your teacher can give you a new one, and your work is kept."
          : "Open the link that your teacher gave you, or paste it here. There are no passwords."}
      </p>
      <Form action="Sign in" onSubmit={open}>
        <Field label="Your link" name="link" />
      </Form>
    </main>
  );
}

export function Join({ token, onEnter }: { token: string; onEnter: (isNew: boolean) => void }) {
  const known = useResource<Me>(currentToken() && "me").data;
  const join = async ({ name }: Record<string, string>) => {
    const response = await request("POST", "join", { body: { name }, bearer: token });
    setToken((await response.json()).token);
    onEnter(true);
  };
  return (
    <main class="welcome card stack">
      <h1>Join the course</h1>
      {known?.role === "student" && (
        <p class="notice stack">
          You have already joined in this browser.
          <Button class="primary" onClick={() => onEnter(false)}>
            Continue as {known.name}
          </Button>
        </p>
      )}
      <p class="dim">Give the name by which your teacher knows you.</p>
      <Form action="Join" onSubmit={join}>
        <Field label="Your name" name="name" takesFocus />
      </Form>
    </main>
  );
}
