// Who can sign in, and the backup.

import { useState } from "preact/hooks";
import { send, setToken, tokenOf } from "../server/api.ts";
import { Live } from "../server/live.tsx";
import type { Person } from "../server/types.ts";
import { Button, CopyButton, DownloadButton, Field, Form, Search, toast } from "../ui/controls.tsx";
import { contains } from "../ui/format.ts";
import { Card, Table, Tag } from "../ui/parts.tsx";

type Reload = { reload: () => unknown };

function LinkButtons({ person: { id, name, role, link }, reload }: { person: Person } & Reload) {
  const path = `people/${id}/link`;
  const issue = async () => {
    const issued = await send<{ link: string }>("POST", path);
    // The link that this page signed in with has just stopped working.
    if (role === "teacher") setToken(tokenOf(issued.link));
    await reload();
    toast(`The new link of ${name} is ready to copy.`);
  };
  const warning = `The present link of ${name} will stop working. Their work is kept.`;
  return (
    <div class="row end">
      {link ? <CopyButton text={link} /> : <Tag tone="bad">withdrawn</Tag>}
      <Button class="quiet" confirm={link ? warning : undefined} onClick={issue}>
        New link
      </Button>
      {link && role !== "teacher" && (
        <Button class="quiet" confirm={warning} onClick={() => send("DELETE", path).then(reload)}>
          Withdraw
        </Button>
      )}
    </div>
  );
}

const JoinLink = ({ link, reload }: { link: string | null } & Reload) => (
  <Card
    title={
      <>
        Join link <Tag tone={link ? "good" : undefined}>{link ? "open" : "closed"}</Tag>
      </>
    }
  >
    <p class="dim">Anybody who has this link can join as a student while it is open.</p>
    {link && <pre class="copyable">{link}</pre>}
    <div class="row">
      {link && <CopyButton text={link} />}
      <Button onClick={() => send(link ? "DELETE" : "POST", "join-link").then(reload)}>
        {link ? "Close it" : "Open a join link"}
      </Button>
    </div>
  </Card>
);

function NewAssistant({ reload }: Reload) {
  const add = async ({ name }: Record<string, string>, form: HTMLFormElement) => {
    await send("POST", "assistants", { name });
    form.reset();
    await reload();
    toast(`The link of ${name} is ready to copy.`);
  };
  return (
    <Card title="Teaching assistants">
      <p class="dim">
        An assistant sees all work and can grade, but cannot release grades or see links.
      </p>
      <Form action="Add an assistant" onSubmit={add}>
        <Field label="Name" name="name" />
      </Form>
    </Card>
  );
}

const nameOf = ({ name, role, on_roster }: Person) => (
  <>
    {name}{" "}
    {role !== "student" ? (
      <Tag tone="good">{role}</Tag>
    ) : (
      !on_roster && <Tag>not on the roster</Tag>
    )}
  </>
);

export function PeoplePage() {
  const [sought, setSought] = useState("");
  return (
    <Live<{ people: Person[]; join_link: string | null }>
      path="people"
      on={["course"]}
      everySeconds={10}
    >
      {({ people, join_link }, reload) => (
        <main class="page columns side-first">
          <Card title="People" tools={<Search label="Find a person" onInput={setSought} />}>
            <p class="dim">
              Each person has a link of their own. The file <code>links.csv</code> in the course's
              folder has those of the roster, for a mail merge.
            </p>
            <Table
              rows={people
                .filter(({ name, student }) => contains(`${name} ${student ?? ""}`, sought))
                .toSorted((a, b) => Number(a.role === "student") - Number(b.role === "student"))}
              keyOf={({ id }) => id}
              columns={[
                ["Name", nameOf],
                ["Id", ({ student }) => student, "minor dim"],
                ["Link", (person) => <LinkButtons person={person} reload={reload} />, "number"],
              ]}
            />
          </Card>
          <div class="stack">
            <JoinLink link={join_link} reload={reload} />
            <NewAssistant reload={reload} />
            <Card title="Backup" tools={<DownloadButton path="backup">Download</DownloadButton>}>
              <p class="dim">
                The whole course in one zip. It holds grades and links, so keep it private.
              </p>
            </Card>
          </div>
        </main>
      )}
    </Live>
  );
}
