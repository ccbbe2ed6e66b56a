// A bot's faults, as a list.

import type { Fault } from "../server/types.ts";
import { Button } from "./controls.tsx";

const HEADINGS: Record<string, string> = {
  load: "Does not load",
  error: "Error",
  fuel: "Out of fuel",
  memory: "Out of memory",
  illegal: "Illegal move",
  forbidden: "Not allowed",
};

export const faultHeading = ({ kind }: Fault) => HEADINGS[kind] ?? kind;

const placeOf = ({ file, line }: Fault) => file && (line ? `${file}, line ${line}` : file);

/** The first of each kind at each place, since one mistake often faults in every step. */
export function distinctFaults(faults: Fault[]) {
  const keys = faults.map((fault) => `${fault.kind} ${placeOf(fault) ?? fault.message}`);
  return faults.filter((_, at) => keys.indexOf(keys[at]) === at);
}

export function FaultList({
  faults,
  onOpen,
}: {
  faults: Fault[];
  onOpen?: (fault: Fault) => void;
}) {
  if (!faults.length) return null;
  return (
    <ul class="faults" aria-label="Faults">
      {distinctFaults(faults).map((fault, at) => {
        const where = [placeOf(fault), fault.step && `step ${fault.step}`]
          .filter(Boolean)
          .join(", ");
        return (
          <li key={at}>
            <b>{faultHeading(fault)}</b>{" "}
            {onOpen && where ? (
              <Button class="link" onClick={() => onOpen(fault)}>
                {where}
              </Button>
            ) : (
              <span class="dim">{where}</span>
            )}
            <pre>{fault.message}</pre>
          </li>
        );
      })}
    </ul>
  );
}
