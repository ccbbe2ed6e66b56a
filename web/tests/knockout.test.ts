// The page that reveals a knockout.

import assert from "node:assert/strict";
import { test } from "node:test";
import { agon, openPage, write } from "./support.ts";

test("a knockout gives nothing away before it is revealed, and plays each match", async () => {
  const bots = ["ada", "bob", "cy"].map((name) => `${name}.lua`);
  for (const bot of bots) write(bot, "function decide(game) return game.randomMove() end");
  const options = "--out cup --works 1 --rounds 1 --seed 1 --elimination double --json".split(" ");
  const title = "</script><b>Cup";
  const { knockout } = JSON.parse(
    agon("tournament", "tictactoe", ...bots, ...options, "--title", title),
  );
  await openPage("cup/site/knockout/index.html", async (page) => {
    const results = page.locator(".side b");
    assert.equal(await page.innerText("h1"), `${title}: knockout`);
    // Only the three first appearances have names, and a second final does not show.
    assert.equal(await page.locator(".side:not(.dim)").count(), 3);
    assert.equal(await page.locator(".tie").count(), 4);
    await page.keyboard.press("Space");
    await page
      .frameLocator("#match")
      .getByText(/^Step \d+ of/)
      .waitFor();
    assert.equal(await results.count(), 0);
    await page.keyboard.press("Space");
    await page.reload();
    assert.equal(await results.count(), 2);
    await page.keyboard.press("ArrowLeft");
    assert.equal(await results.count(), 0);
    for (const _ of knockout.ties) await page.click("#tie");
    assert.match(
      await page.innerText("#news"),
      new RegExp(`^${knockout.champion} is the champion`),
    );
  });
});
