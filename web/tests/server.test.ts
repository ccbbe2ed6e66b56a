import assert from "node:assert/strict";
import { join } from "node:path";
import type { Page } from "puppeteer-core";
import {
  type Classroom,
  fill,
  inEachBrowser,
  press,
  pressWithControl,
  sees,
  seesInViewer,
} from "./classroom.ts";
import { folder, write } from "./command.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const FAULTY_BOT = `function decide(game)\n  error("${MARKUP}")\nend`;
const BOT = "function decide(game) game.move = game.randomMove() end";

async function joinLink({ ask, teacherLink }: Classroom): Promise<string> {
  return (await (await ask(teacherLink, "people")).json()).join_link;
}

/** Pastes, since typing would close brackets and indent by itself. */
async function setCode(page: Page, text: string) {
  await page.locator(".cm-line").click();
  await pressWithControl(page, "a");
  const paste = (editor: Element, text: string) => {
    const clipboardData = { getData: () => text };
    editor.dispatchEvent(Object.assign(new Event("paste"), { clipboardData }));
  };
  await page.$eval(".cm-content", paste, text);
}

async function upload(page: Page, name: string, text: string) {
  write(name, text);
  await (await page.waitForSelector("input[type=file]"))?.uploadFile(join(folder, name));
}

inEachBrowser("a student joins, debugs, submits, follows the ladder and plays", async (room) => {
  const page = await room.open(await joinLink(room));
  await fill(page, "name", "Ada");
  await page.keyboard.press("Enter");
  await press(page, "Run a match");
  await seesInViewer(page, "Step");
  assert.match(await page.evaluate(() => location.href), /#\/week1\/code$/);

  await setCode(page, FAULTY_BOT);
  await pressWithControl(page, "Enter");
  await sees(page, "error", ".cm-lintRange-error");
  await seesInViewer(page, "Step");
  await press(page, "bot.lua, line 2");
  await sees(page, MARKUP, ".cm-activeLine");
  await seesInViewer(page, "Step 1 of");

  await setCode(page, " ");
  await page.keyboard.type("game.rand");
  await sees(page, "randomMove", "[role=option]");

  // What is typed while the server cannot be reached outlasts the page.
  await page.evaluate(() => {
    window.fetch = () => Promise.reject(new TypeError());
  });
  await setCode(page, BOT);
  await sees(page, "Saved in this browser only");
  await page.reload();
  await sees(page, "Draft saved");
  await sees(page, BOT);

  // The same draft on another device.
  const { people } = await (await room.ask(room.teacherLink, "people")).json();
  const other = await room.open(people.find(({ name }: { name: string }) => name === "Ada").link);
  await setCode(other, `${BOT} -- elsewhere`);
  await sees(other, "Draft saved");
  await other.close();
  await setCode(page, "-- here");
  await press(page, "Load the other");
  await sees(page, "-- elsewhere");

  await press(page, "Submit", "//main");
  await sees(page, "Version 1 is submitted");
  await sees(page, "Practice result");
  await press(page, "See the ladder");
  await page.locator("tr.own a").click();
  await press(page, "Watch", "//table");
  await seesInViewer(page, "Step");

  await press(page, "Submissions");
  await upload(page, "notes.txt", "no bot");
  await page.waitForSelector("[role=alert]");
  await upload(page, "second.lua", FAULTY_BOT);
  await sees(page, "Version 2\ncounts");
  await press(page, "Version 1");
  await press(page, "Make this one count");
  await sees(page, "Version 1\ncounts");

  await press(page, "Code");
  await sees(page, "See your bot play");
  await page.select("[aria-label=Assignment]", "week2");
  await sees(page, "Snakes take turns");
  await press(page, "Play");
  await press(page, "Play as yellow");
  await sees(page, "You are yellow");
  const step = await page.$eval(".play b", (it) => Number(it.textContent.match(/\d+/)));
  await page.keyboard.press("ArrowUp");
  await sees(page, `Step ${step + 3}. You are yellow`);
});

inEachBrowser("a teacher finds who is stuck, grades, releases and projects", async (room) => {
  const { ask, open, teacherLink } = room;
  const enrol = async (name: string, bot: string): Promise<string> => {
    const joined = await ask(await joinLink(room), "join", JSON.stringify({ name }));
    const { link } = await joined.json();
    assert.ok((await ask(link, "assignments/week1/submissions?filename=bot.lua", bot)).ok);
    return link;
  };
  const ada = await enrol("Ada", BOT);
  await enrol("Bob", FAULTY_BOT);

  const page = await open(teacherLink);
  await sees(page, "Bots <b>101</b>");
  await sees(page, MARKUP);
  await press(page, "Bob");
  await sees(page, MARKUP, ".cm-content");
  await press(page, "Add an adjustment");
  await fill(page, "kind", "grade");
  await fill(page, "points", "42");
  await fill(page, "reason", "Explained it in person");
  await press(page, "Save");
  await sees(page, "Grade set to 42");

  await press(page, "Grades");
  await press(page, "Grade now");
  await sees(page, "42 of 100");
  await press(page, "Release");
  await press(page, "Release", "//dialog");
  await sees(page, "Students see their grades");

  await press(page, "Matches");
  await press(page, "Feature this match");
  await sees(page, "★");
  await press(page, "Projector");
  await sees(page, "Likely range");
  await press(page, "Featured matches");
  await seesInViewer(page, "Step");
  await press(page, "Knockout");
  await seesInViewer(page, "Play the next match");
  await page.keyboard.press("Space");
  await seesInViewer(page, "Step");
  await press(page, "Leave");

  await press(page, "People");
  await fill(page, "name", "Grace");
  await press(page, "Add an assistant");
  await sees(page, "Grace assistant");
  await press(page, "Withdraw", '//tr[contains(., "Grace")]');
  await press(page, "Withdraw", "//dialog");
  await sees(page, "withdrawn");

  const student = await open(ada);
  await sees(student, "See your bot play");
  await student.select("[aria-label=Assignment]", "week1");
  await student.waitForSelector("nav [href*=week1]");
  await press(student, "Submissions");
  await sees(student, "Your grade:");
});
