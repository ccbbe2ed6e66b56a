// Opens the viewer's pages in the Chromium that $CHROMIUM or PATH has.

import assert from "node:assert/strict";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { chromium } from "playwright-core";
import { agon, folder, programPath } from "./command.ts";

export { agon, folder, write } from "./command.ts";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? programPath("chromium"),
  args: ["--enable-unsafe-swiftshader"],
});
after(() => browser.close());

/** Plays a match into NAME.replay and NAME.html, and returns its result. */
export function record(name: string, ...args: string[]) {
  const result = agon("play", ...args, "--seed", "1", "--json", "--replay", `${name}.replay`);
  agon("watch", `${name}.replay`, "--html", `${name}.html`);
  return JSON.parse(result);
}

/** Opens a page for `use`, and fails if it logs an error, opens a dialog or asks for anything. */
export async function openPage(
  address: string,
  use: (page: Page) => Promise<unknown>,
  viewport = { width: 1100, height: 700 },
) {
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(20_000);
  const url = new URL(address, pathToFileURL(`${folder}/`));
  const trouble: string[] = [];
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(`${error}`));
  page.on("dialog", (dialog) => trouble.push(`dialog ${dialog.message()}`));
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  await page.goto(url.href);
  try {
    await use(page);
    assert.doesNotMatch(await page.innerText("#news"), /damaged/);
  } finally {
    await page.close();
    assert.deepEqual(trouble, []);
  }
}

/** The same for a match's page. `prepare` runs before the page has to show a step. */
export function visit(
  address: string,
  use: (page: Page) => Promise<unknown>,
  viewport?: { width: number; height: number },
  prepare?: (page: Page) => Promise<unknown>,
) {
  const useMatch = async (page: Page) => {
    await prepare?.(page);
    await page.getByText(/^Step \d+ of/).waitFor();
    await use(page);
  };
  return openPage(address, useMatch, viewport);
}

export const reaches = (page: Page, step: number): Promise<void> =>
  page.getByText(`Step ${step} of`).waitFor();

/** The colour, as `#rrggbb`, at a place on a flat board of so many cells. */
export function colourAt(page: Page, position: number[], cells: number[]) {
  return page.evaluate(
    ([[x, y], [columns, rows]]) => {
      const canvas = document.getElementById("flat") as HTMLCanvasElement;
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
