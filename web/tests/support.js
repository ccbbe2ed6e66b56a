// Runs `agon`, which $AGON names, and opens its pages in the Chromium that $CHROMIUM or PATH has.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

const binary =
  process.env.AGON ?? fileURLToPath(new URL("../../target/debug/agon", import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "agon-page-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  args: ["--enable-unsafe-swiftshader"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {string[]} args */
export function agon(...args) {
  return execFileSync(binary, args, {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
}

/** @type {(name: string, text: string) => void} */
export const write = (name, text) => writeFileSync(join(folder, name), text);

/**
 * Plays a match into NAME.replay and NAME.html, and returns its result.
 * @param {string} name
 * @param {string[]} args
 */
export function record(name, ...args) {
  const result = agon("play", ...args, "--seed", "1", "--json", "--replay", `${name}.replay`);
  agon("watch", `${name}.replay`, "--html", `${name}.html`);
  return JSON.parse(result);
}

/**
 * Opens a page for `use`, and fails if it logs an error, opens a dialog or asks for anything.
 * @param {string} address a file's name and perhaps a fragment
 * @param {(page: Page) => Promise<unknown>} use
 */
export async function visit(address, use, viewport = { width: 1100, height: 700 }) {
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(20_000);
  const url = new URL(address, pathToFileURL(`${folder}/`));
  /** @type {string[]} */
  const trouble = [];
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(`${error}`));
  page.on("dialog", (dialog) => trouble.push(`dialog ${dialog.message()}`));
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  await page.goto(url.href);
  try {
    await page.getByText(/^Step \d+ of/).waitFor();
    await use(page);
    assert.doesNotMatch(await page.innerText("#news"), /damaged/);
  } finally {
    await page.close();
    assert.deepEqual(trouble, []);
  }
}

/** @type {(page: Page, step: number) => Promise<void>} */
export const reaches = (page, step) => page.getByText(`Step ${step} of`).waitFor();

/**
 * The colour, as `#rrggbb`, at a place on a flat board of so many cells.
 * @param {Page} page
 * @param {number[]} position
 * @param {number[]} cells
 */
export function colourAt(page, position, cells) {
  return page.evaluate(
    ([[x, y], [columns, rows]]) => {
      const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("flat"));
      const side = Math.min(canvas.width / columns, canvas.height / rows);
      const left = canvas.width / 2 + (x - 0.5 - columns / 2) * side;
      const top = canvas.height / 2 - (y - 0.5 - rows / 2) * side;
      const pixel = canvas.getContext("2d")?.getImageData(left, top, 1, 1).data ?? [];
      return `#${[...pixel]
        .slice(0, 3)
        .map((byte) => byte.toString(16).padStart(2, "0"))
        .join("")}`;
    },
    [position, cells],
  );
}
