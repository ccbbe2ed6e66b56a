// Runs `agon`, which $AGON names, in a folder that is removed afterwards.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const binary =
  process.env.AGON ?? fileURLToPath(new URL("../../target/debug/agon", import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "agon-page-"));
after(() => rmSync(folder, { recursive: true }));

export const programPath = (name: string) => execFileSync("which", [name]).toString().trim();

export function agon(...args: string[]) {
  return execFileSync(binary, args, {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
}

export const write = (name: string, text: string): void => writeFileSync(join(folder, name), text);
