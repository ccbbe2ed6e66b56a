// Whether the viewer answers a student's questions: how it ended, what the bot saw, why it failed.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { agon, reaches, record, visit, write } from "./support.ts";

const PHONE = { width: 360, height: 740 };

write(
  "noisy.lua",
  `local turns = 0
function decide(game)
  turns = turns + 1
  for n = 1, 600 do
    print("turn " .. turns .. " line " .. n)
    game.draw("disc", { at = { x = 1, y = 1 } })
  end
  if turns > 60 then error("late") end
  return true
end`,
);
write(
  "counter.asm",
  `module Counter use Draw seats red, blue
  public dynamic steps : 0..400 = 0
  controlled go : Seat -> Bool
  agent for each Seat steps := steps + 1 end
  observer drawBoard((2, 1)) end
  terminal = steps = 400
  score(s) = steps -- ${"a long comment ".repeat(12)}
end`,
);
const noisy = record("noisy", "counter.asm", "noisy.lua", "random", "--fuel=10000000");
const faults: number[] = noisy.seats[0].faults.map(({ step }: { step: number }) => step);
record("leduc", "leduc", "random", "random", "--set=hands=3");

const scores = (page: Page) => page.locator(".score").allInnerTexts();
const viewName = (page: Page) => page.locator("#view option:checked").textContent();

test("the end of a game for one says the result, and the rules that held", async () => {
  write("rower.lua", "function decide(game) return 'row' end");
  record("river", "river", "rower.lua");
  await visit("river.html#step=1", async (page) => {
    assert.match(await page.innerText("#news"), /^farmer \(rower\) loses with 0 of 100: \(eaten /);
    const rules = await page.innerText("#end");
    assert.match(rules, /\(<= terminal \(eaten \?food\)\)[\s\S]*\(<= \(goal farmer 0\) waiting\)/);
    assert.doesNotMatch(rules, /goal farmer 100/);
    await page.keyboard.press("Home");
    await page.locator("#end").waitFor({ state: "hidden" });
  });
  write("rower.lua", "function decide(game) return 'nothing' end");
  record("river_asm", "river_asm", "rower.lua");
  await visit("river_asm.html#step=1", async (page) => {
    assert.equal(await page.innerText("#news"), "farmer (rower) scores 0: something was eaten");
    assert.match(await page.innerText("#end"), /terminal = eaten[\s\S]*score\(s\) =/);
  });
});

test("after a list is clicked the keys still step, and after Tab they belong to the list", () =>
  visit("leduc.html#step=1&view=red", async (page) => {
    for (const list of ["#view", "#speed"]) {
      await page.click(list);
      await page.keyboard.press("Escape");
      for (const key of ["ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
    }
    await reaches(page, 3);
    assert.deepEqual([await viewName(page), await page.inputValue("#speed")], ["red", "1"]);
    await page.keyboard.press("Tab");
    await page.focus("#view");
    await page.keyboard.press("ArrowDown");
    assert.equal(await viewName(page), "blue");
  }));

test("what a bot saw has the earlier scores, says so beside the facts, and can be left", () =>
  visit(
    "noisy.html#step=5",
    async (page) => {
      await page.getByText("What it saw").click();
      const notice = page.locator("#state-panel").getByText("Before step 5, as red saw it");
      await notice.waitFor();
      assert.deepEqual(await scores(page), ["4", "4"]);
      await notice.click();
      await page.locator("#board .return").waitFor({ state: "hidden" });
      assert.deepEqual([await viewName(page), await scores(page)], ["referee", ["5", "5"]]);
    },
    PHONE,
  ));

test("a late fault has its log and marks, and the page says where output was dropped", async () => {
  await visit(`noisy.html#step=${faults[0]}`, async (page) => {
    assert.match(await page.innerText(".log"), /lines dropped here[\s\S]*turn 61 line 600/);
    assert.ok(await page.isVisible("#marks-choice"));
  });
  await visit(`noisy.html#step=${faults[0] - 20}`, async (page) => {
    assert.match(await page.innerText(".card"), /log reached the limit[\s\S]*marks reached/);
  });
});

test("a seat's view shows nothing of another bot, also at the last step", async () => {
  for (const step of [1, faults[0], 400]) {
    await visit(`noisy.html#step=${step}&view=blue`, async (page) => {
      assert.doesNotMatch((await page.textContent("aside")) ?? "", /turn \d|noisy\.lua|limit/);
      assert.equal(await page.locator(".mark.fault").count(), 0);
      assert.ok(await page.isHidden("#marks-choice"));
    });
  }
});

test("a page for one seat offers that view alone", async () => {
  agon("watch", "leduc.replay", "--seat=blue", "--html=blue.html");
  await visit("blue.html#step=0", async (page) => {
    assert.deepEqual(await page.locator("#view option").allTextContents(), ["blue"]);
    await page.click("#state-tab");
    await page.getByText(/^card\(blue\)/).waitFor();
    assert.doesNotMatch(await page.innerText("#facts"), /card\(red\)/);
  });
});

test("faults close together share a mark, and a finger can step through them", () =>
  visit(
    "noisy.html#step=0",
    async (page) => {
      assert.deepEqual(await page.locator(".mark").allInnerTexts(), ["3"]);
      for (const step of faults) {
        await page.click(".mark");
        await reaches(page, step);
      }
      await page.getByLabel("Previous fault").click();
      await reaches(page, faults[1]);
    },
    PHONE,
  ));

test("a 3D view zooms by key, by button and with two fingers", async () => {
  record("cube", "snake3d", "random", "random", "--max-steps=4");
  await visit("cube.html#step=0", async (page) => {
    const picture = () =>
      page.evaluate(async () => {
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        return (document.getElementById("flat") as HTMLCanvasElement).toDataURL();
      });
    const pictures = [await picture()];
    await page.keyboard.press("z");
    pictures.push(await picture());
    await page.getByLabel("Zoom in").click();
    pictures.push(await picture());
    const device = await page.context().newCDPSession(page);
    const fingers = (x: number) => [
      { x: 300, y: 300 },
      { x, y: 300 },
    ];
    await device.send("Input.dispatchTouchEvent", {
      type: "touchStart",
      touchPoints: fingers(500),
    });
    await device.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(400) });
    pictures.push(await picture());
    assert.equal(new Set(pictures).size, 4);
  });
});

test("copying a link leaves the result, and long lines of the rules wrap", () =>
  visit("noisy.html#step=400", async (page) => {
    await page.keyboard.press("l");
    await page.getByText(/^The link is/).waitFor();
    assert.equal(await page.innerText("#news"), "blue (random) wins");
    await page.click("#rules-tab");
    await page.locator("#source .lit").first().waitFor();
    assert.ok(
      await page.locator("#rules-panel").evaluate((it) => it.scrollWidth <= it.clientWidth),
    );
  }));

test("a misspelt view shows nothing until one is chosen", () =>
  visit(
    "leduc.html#step=1&view=rde",
    async (page) => {
      assert.equal(await viewName(page), "red");
      await reaches(page, 1);
    },
    undefined,
    async (page) => {
      await page.getByText("no view called “rde”").waitFor();
      assert.equal(await page.innerText("#counter"), "");
      await page.getByRole("button", { name: "red", exact: true }).click();
    },
  ));

test("scores that only name the winner wait for the end", async () => {
  const { seats } = record("reversi", "reversi", "random", "random", "--set=size=4");
  await visit("reversi.html#step=3", async (page) => {
    assert.deepEqual(await scores(page), ["", ""]);
    await page.keyboard.press("End");
    await page.locator(".status.first").first().waitFor();
    assert.deepEqual(
      await scores(page),
      seats.map(({ score }: { score: number }) => `${score}`),
    );
  });
});

test("a seat's view has a public score, and lacks one that depends on a secret", async () => {
  record("soccer", "soccer", "random", "random", "--max-steps=4");
  for (const [game, score] of [
    ["soccer", "0"],
    ["leduc", "?"],
  ]) {
    await visit(`${game}.html#step=1&view=red`, async (page) => {
      assert.deepEqual(await scores(page), [score, score]);
    });
  }
});
