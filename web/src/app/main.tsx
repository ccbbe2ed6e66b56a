// Signs the person in, by the link that they opened or the one that the browser kept.

import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { byId } from "../shared/dom.ts";
import { currentToken, request, setToken, statusOf } from "./server/api.ts";
import { useResource } from "./server/live.tsx";
import type { Me } from "./server/types.ts";
import { Shell } from "./shell.tsx";
import { Join, SignIn } from "./sign-in.tsx";
import { Failure, Waiting } from "./ui/parts.tsx";

function Session({ hash, hasJoined }: { hash: string; hasJoined: boolean }) {
  const { data, error, reload } = useResource<Me>("me", { on: ["course", "grades"] });
  if (statusOf(error) === 401) return <SignIn wasRefused={currentToken() !== null} />;
  if (data) return <Shell me={data} hash={hash} hasJoined={hasJoined} />;
  return error ? <Failure error={error} retry={reload} /> : <Waiting />;
}

/** Takes a link's token out of the address, so that the browser's history does not hold it. */
function takeToken(): string | null {
  const token = location.hash.match(/^#([^/].*)/)?.[1] ?? null;
  if (token) history.replaceState(null, "", "#/");
  return token;
}

function App() {
  const [hash, setHash] = useState(location.hash);
  const [token, setOffered] = useState(takeToken);
  const [error, setError] = useState<unknown>(null);
  const [hasJoined, setJoined] = useState(false);
  const isJoinLink = token?.startsWith("join-");
  // A link that does not work must not replace one that does.
  const tryToken = async () => {
    setError(null);
    if (!token || isJoinLink) return;
    await request("GET", "me", { bearer: token }).then(() => {
      setToken(token);
      setOffered(null);
    }, setError);
  };
  useEffect(() => void tryToken(), [token]);
  useEffect(() => {
    addEventListener("hashchange", () => {
      setOffered(takeToken());
      setHash(location.hash);
      scrollTo(0, 0);
    });
  }, []);
  if (!token) return <Session hash={hash} hasJoined={hasJoined} />;
  if (isJoinLink) {
    const enter = (isNew: boolean) => {
      setJoined(isNew);
      setOffered(null);
    };
    return <Join token={token} onEnter={enter} />;
  }
  if (statusOf(error) === 401) return <SignIn wasRefused />;
  return error ? <Failure error={error} retry={tryToken} /> : <Waiting />;
}

render(<App />, byId("app"));
