// Runs `agon serve` for a small course, and opens its pages in Chromium and in Firefox.
// Puppeteer drives them, since Playwright needs commands that Debian's Firefox does not have.

// biome-ignore-all lint/performance/useDomNodeTextContent: hidden text must not count as seen

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type TestContext, test } from "node:test";
import puppeteer, { type Page } from "puppeteer-core";
import { binary, folder, programPath } from "./command.ts";

const COURSE = `title = "Bots <b>101</b>"
time_zone = "UTC"
rounds = 1
works = 20
beats = { random = 80 }

[assignments.week1]
title = "Week 1"
game = "tictactoe"
format = "knockout"
best_of = 2

[assignments.week2]
title = "Week 2"
game = "snake"
set = { rounds = 4 }
`;

export type Classroom = {
  teacherLink: string;
  /** Asks the API as the holder of `link`. */
  ask: (link: string, path: string, body?: string) => Promise<Response>;
  /** Opens a link in a browser that nobody has used. */
  open: (link: string) => Promise<Page>;
};

const ask: Classroom["ask"] = async (link, path, body) => {
  const headers = { Authorization: `Bearer ${new URL(link).hash.slice(1)}` };
  return fetch(new URL(`api/${path}`, link), { method: body ? "POST" : "GET", headers, body });
};

async function serve(context: TestContext): Promise<string> {
  const course = mkdtempSync(join(folder, "course-"));
  writeFileSync(join(course, "course.toml"), COURSE);
  const server = spawn(binary, ["serve", course, "--port", "0", "--json"]);
  const exit = once(server, "exit");
  let log = "";
  server.stderr.on("data", (text) => {
    log += text;
  });
  context.after(() => server.kill() && exit);
  for await (const line of createInterface(server.stdout)) return JSON.parse(line).teacher_link;
  throw new Error(`agon serve ended: ${log}`);
}

const BROWSERS = {
  Chromium: () =>
    puppeteer.launch({
      executablePath: process.env.CHROMIUM ?? programPath("chromium"),
      // Chromium does not start as root with its sandbox on.
      args: process.getuid?.() === 0 ? ["--no-sandbox"] : [],
    }),
  Firefox: () =>
    puppeteer.launch({
      browser: "firefox",
      executablePath: process.env.FIREFOX ?? programPath("firefox-esr"),
    }),
};

/** Runs `use` in each browser. It fails if a page throws, breaks its policy or opens an alert. */
export function inEachBrowser(title: string, use: (classroom: Classroom) => Promise<void>) {
  for (const [name, launch] of Object.entries(BROWSERS)) {
    test(`${title}, in ${name}`, async (context) => {
      const browser = await launch();
      context.after(() => browser.close());
      const teacherLink = await serve(context);
      const trouble: string[] = [];
      const open = async (link: string) => {
        const page = await (await browser.createBrowserContext()).newPage();
        await page.setViewport({ width: 1280, height: 800 });
        page.setDefaultTimeout(60_000);
        page.on("pageerror", (error) => trouble.push(`${error}`));
        page.on("dialog", (dialog) => trouble.push(`dialog ${dialog.message()}`));
        page.on("console", (it) => /Security.Policy/i.test(it.text()) && trouble.push(it.text()));
        await page.goto(link);
        return page;
      };
      await use({ teacherLink, ask, open });
      assert.deepEqual(trouble, []);
    });
  }
}

/** Waits for the text, and says what was there instead if it does not come. */
export async function sees(page: Page, text: string, selector = "body") {
  const has = (text: string, selector: string) =>
    [...document.querySelectorAll<HTMLElement>(selector)].some((it) => it.innerText.includes(text));
  await page.waitForFunction(has, { polling: 100 }, text, selector).catch(async (cause) => {
    const shown = await page.evaluate(() => document.body.innerText);
    throw new Error(`No ${selector} has “${text}”. The page shows:\n${shown}`, { cause });
  });
}

/** Waits for the text in the page's frame, or in a frame inside that. */
export function seesInViewer(page: Page, text: string) {
  const has = (text: string) => {
    const framed = (outer?: Document | null) => outer?.querySelector("iframe")?.contentDocument;
    const frames = [framed(document), framed(framed(document))];
    return frames.some((frame) => frame?.body?.innerText.includes(text));
  };
  return page.waitForFunction(has, { polling: 100 }, text);
}

/** Clicks the link or button whose name starts so, inside what the XPath `within` finds. */
export function press(page: Page, name: string, within = "") {
  const named = `starts-with(normalize-space(), "${name}") or @aria-label="${name}"`;
  return page.locator(`xpath/${within}//*[self::a or self::button][${named}]`).click();
}

export async function pressWithControl(page: Page, key: "a" | "Enter") {
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

export async function fill(page: Page, field: string, text: string) {
  await page.locator(`[name=${field}]`).fill(text);
}
