// The knockout's own page, in a frame.

import { useEffect, useState } from "preact/hooks";
import type { MatchRequest } from "../../knockout/types.ts";
import type { Place } from "../place.ts";
import { messageOf, request, statusOf } from "../server/api.ts";
import { toast } from "../ui/controls.tsx";
import { Empty, Failure, Waiting } from "../ui/parts.tsx";

/** It allows only files beside the page. In a blob, this page's policy holds instead. */
const OWN_POLICY = /<meta http-equiv="Content-Security-Policy"[^>]*>/;

export function ProjectedKnockout({ place }: { place: Place }) {
  const [bracket, setBracket] = useState<{ address?: string; error?: unknown }>({});
  const [blobs] = useState(() => new Map<string, string>());
  const open = async (file: string, role: "bracket" | "match") => {
    const html = await (await request("GET", `${place.api}/knockout/${file}`)).text();
    const text = role === "bracket" ? html.replace(OWN_POLICY, "") : html;
    const address = URL.createObjectURL(new Blob([text], { type: "text/html" }));
    URL.revokeObjectURL(blobs.get(role) ?? "");
    blobs.set(role, address);
    return address;
  };
  const load = () =>
    open("index.html", "bracket").then(
      (address) => setBracket({ address }),
      (error) => setBracket({ error }),
    );
  useEffect(() => {
    load();
    return () => blobs.forEach(URL.revokeObjectURL);
  }, []);
  const connect = ({ contentWindow }: HTMLIFrameElement) => {
    contentWindow?.focus();
    contentWindow?.addEventListener("matchrequest", (event) => {
      const { frame, file } = (event as CustomEvent<MatchRequest>).detail;
      event.preventDefault();
      open(file, "match").then(
        (address) => frame.setAttribute("src", address),
        (error) => toast(messageOf(error)),
      );
    });
  };
  if (statusOf(bracket.error) === 404) {
    return (
      <Empty title="This assignment has no knockout yet">
        <p>
          Give it <code>format = "knockout"</code> in <code>course.toml</code>. Its knockout is then
          played each time that you grade it.
        </p>
        <a class="button" href={place.link("grades")}>
          Go to grading
        </a>
      </Empty>
    );
  }
  if (bracket.error) return <Failure error={bracket.error} retry={load} />;
  if (!bracket.address) return <Waiting />;
  return (
    <iframe
      class="viewer"
      title="The knockout"
      src={bracket.address}
      onLoad={(event) => connect(event.currentTarget)}
    />
  );
}
