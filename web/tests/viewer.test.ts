import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { agon, colourAt, reaches, record, visit, write } from "./support.ts";

const MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)>";
const SCRIPT_BOT = "<script>alert(3)<img src=x>";

write(
  "clumsy.lua",
  `local turns = 0
function decide(game)
  turns = turns + 1
  print("turn " .. turns)
  game.draw("box", { at = game.vitaminPos, fill = "#ff00ff", opacity = 100 })
  if turns == 3 then return game.vitaminPos.x.y end
end`,
);
write(`${SCRIPT_BOT}.lua`, `function decide(game) print("${MARKUP}") error("${MARKUP}") end`);
write(
  "walker.asm",
  `-- ${MARKUP}
module Walker
  use Draw
  seats red, blue
  public dynamic steps : 0..10000 = 0
  hidden dynamic secret(s : Seat) : 0..9
  visible secret(s) to viewer when viewer = s
  controlled go : Seat -> Bool
  agent for each Seat
    steps := steps + 1
  end
  observer
    drawBoard((10, 1), "black", pattern: "plain"),
    drawBox((steps mod 10 + 1, 1), "#00ff00", id: 1),
    if steps = 5 then drawEvent("found") end,
    drawCaption(("${MARKUP} ", if secret(blue) = undef then 0 else secret(blue) end))
  end
  init forall s in Seat do secret(s) := 7 + ordinal(s) end end
  terminal = steps = 10000
  score(s) = steps / 1000
end`,
);
const snake = record("snake", "snake", "greedy", "greedy", "greedy");
const clumsy = record("clumsy", "snake", "clumsy.lua", "greedy");
record("walker", "walker.asm", "random", "random");

async function factsOf(page: Page) {
  await page.click("#state-tab");
  await page.locator("#facts .fact").first().waitFor();
  const facts = await page.locator("#facts .fact:not(.gone)").allInnerTexts();
  return facts.map((fact) => fact.replace(/ was .*/, "")).sort();
}

test("it plays by itself, pauses, steps and seeks", () =>
  visit("snake.html", async (page) => {
    await page.getByText(/^Step [1-9]\d+ of/).waitFor();
    await page.getByLabel("Pause").click();
    await page.getByLabel("Play").waitFor();
    const keys = {
      Home: 0,
      ArrowRight: 1,
      "Shift+ArrowRight": 11,
      ArrowLeft: 10,
      End: snake.steps,
    };
    for (const [key, step] of Object.entries(keys)) {
      await page.keyboard.press(key);
      await reaches(page, step);
    }
    const scores = snake.seats.map((seat: { score: number }) => `${seat.score}`);
    assert.deepEqual(await page.locator(".score").allInnerTexts(), scores);
    await page.locator("#scrubber").fill("40");
    await reaches(page, 40);
    await page.waitForURL(/#step=40$/);
  }));

test("a link opens the state that the replay has at that step", async () => {
  assert.ok(snake.steps > 257, "the match reaches the second chunk");
  for (const step of [0, 1, 255, 256, 257, snake.steps]) {
    const { facts } = JSON.parse(agon("replay", "snake.replay", "--json", "--step", `${step}`));
    await visit(`snake.html#step=${step}`, async (page) => {
      assert.deepEqual(await factsOf(page), facts.sort());
    });
  }
});

test("a step shows the rule lines that fired and their updates", () =>
  visit("walker.html#step=300", async (page) => {
    const firing = page.locator(".firing", { hasText: "walker.asm:10" });
    assert.match(await firing.innerText(), /steps := steps \+ 1\s+steps := 300/);
    await firing.getByRole("button").click();
    await page.locator("#source .lit", { hasText: "steps := steps + 1" }).waitFor();
  }));

test("a fault has a mark, and shows its line with the log, the fuel and the bot's marks", () =>
  visit("clumsy.html#step=0", async (page) => {
    const [{ step }] = clumsy.seats[0].faults;
    await page.locator(".mark.fault").click();
    await reaches(page, step);
    const card = await page.innerText(".card");
    assert.match(card, /error fault at clumsy\.lua:6/);
    assert.match(card, /if turns == 3 then return game\.vitaminPos\.x\.y end/);
    assert.match(card, /[1-9][\d,]* of 1,000,000 fuel[\s\S]*turn 3/);

    await page.getByText("What it saw").click();
    await page.locator("#board").getByText(`Before step ${step}, as yellow saw it`).waitFor();
    const facts = await factsOf(page);
    assert.ok(facts.includes("turns(yellow) = 2"), facts.join());
    const vitamin = facts.join().match(/vitaminPos = \((\d+), (\d+)\)/) ?? [];
    assert.equal(await colourAt(page, vitamin.slice(1).map(Number), [20, 20]), "#ff00ff");
  }));

test("a public page has the fault but no log, mark or source", async () => {
  const [{ step }] = clumsy.seats[0].faults;
  agon("watch", "clumsy.replay", "--public", "--step", `${step}`, "--html", "public.html");
  await visit("public.html", async (page) => {
    await reaches(page, step);
    assert.match(await page.innerText(".card"), /error fault/);
    assert.doesNotMatch(await page.innerText(".card"), /clumsy\.lua|vitaminPos|turn \d/);
    assert.ok(await page.isHidden("#marks-choice"));
  });
});

test("markup in a bot's name, its log, its faults and the rules stays text", async () => {
  const [{ step }] = record("markup", "snake", `${SCRIPT_BOT}.lua`, "greedy").seats[0].faults;
  await visit(`markup.html#step=${step}`, async (page) => {
    assert.ok((await page.innerText("#seats")).includes(SCRIPT_BOT));
    assert.equal(await page.innerText(".log"), MARKUP);
    assert.ok((await page.innerText(".fault-note")).includes(MARKUP));
    assert.equal(await page.locator("img").count(), 0);
  });
  await visit("walker.html#step=0", async (page) => {
    assert.equal(await page.innerText("#caption"), `${MARKUP} 8`);
    assert.equal(await page.textContent("#doc"), MARKUP);
  });
});

test("a seat's view lacks what is hidden from it", () =>
  visit("walker.html#step=3&view=red", async (page) => {
    assert.equal(await page.innerText("#caption"), `${MARKUP} 0`);
    const secrets = (await factsOf(page)).filter((fact) => fact.startsWith("secret"));
    assert.deepEqual(secrets, ["secret(red) = 7"]);
    await page.keyboard.press("v");
    await page.getByText("secret(blue) = 8").waitFor();
  }));

test("the keys find an event only in a view that shows it, with Caps Lock too", async () => {
  for (const [view, step] of Object.entries({ referee: 5, red: 10000 })) {
    await visit(`walker.html#step=3&view=${view}`, async (page) => {
      await page.keyboard.press("N");
      await reaches(page, step);
    });
  }
});

test("a long caption does not hide the verdict", () =>
  visit(
    "walker.html#step=10000",
    async (page) => {
      const isWhole = await page.locator("#news").evaluate((news) => {
        const [own, line] = [news, news.parentElement].map((it) => it?.getBoundingClientRect());
        return news.scrollWidth <= news.clientWidth && Number(own?.right) <= Number(line?.right);
      });
      assert.ok(isWhole);
      assert.equal(await page.innerText("#news"), "A tie");
    },
    { width: 800, height: 600 },
  ));

test("a seat's view lacks the private facts", () => {
  const { steps } = record("short", "snake", "random", "random");
  return visit(`short.html#step=${steps}`, async (page) => {
    const all = await factsOf(page);
    const open = all.filter((fact) => !/^(outAfter|direction|forfeited)\(/.test(fact));
    assert.ok(open.length < all.length);
    await page.keyboard.press("v");
    await page
      .locator("#facts")
      .getByText(/^outAfter/)
      .waitFor({ state: "detached" });
    assert.deepEqual(await factsOf(page), open);
  });
});

test("a match of 10,000 steps draws the right picture wherever it is sought", () =>
  visit("walker.html#step=0", async (page) => {
    for (const step of [9999, 512, 7003, 511, 10000, 2]) {
      await page.locator("#scrubber").fill(`${step}`);
      await reaches(page, step);
      assert.equal(await colourAt(page, [(step % 10) + 1, 1], [10, 1]), "#00ff00");
      assert.equal(await colourAt(page, [((step + 1) % 10) + 1, 1], [10, 1]), "#23252b");
    }
  }));

test("facts that form a board are drawn as one, and others as a table with changes", async () => {
  record("marks", "tictactoe_gdl", "random", "random");
  await visit("marks.html#step=1", async (page) => {
    const [, x, y] = (await page.innerText("#decisions")).match(/\(mark (\d) (\d)\)/) ?? [];
    assert.equal(await colourAt(page, [Number(x) + 0.25, Number(y)], [3, 3]), "#4c9aff");
  });
  record("river", "river", "random");
  await visit("river.html#step=1", async (page) => {
    assert.ok((await page.locator("#table .new").allInnerTexts()).includes("(boat right)"));
    assert.ok((await page.locator("#table .gone").allInnerTexts()).includes("(boat left)"));
  });
});

test("the step in which the rules fail is shown with their message, also the first", async () => {
  const rules = `module Broken seats red
    param start : 0..9 = 0
    public dynamic n : 0..2 = 0
    controlled go : Seat -> Bool
    init choose k in 0..9 with k = start do n := k end end
    agent for each Seat n := n + 1 end
    terminal = false
    score(s) = n
  end`;
  write("broken.asm", rules);
  for (const [start, last] of [
    [0, 3],
    [5, 1],
  ]) {
    assert.throws(
      () => record("broken", "broken.asm", "random", `--set=start=${start}`),
      /the rules failed/,
    );
    agon("watch", "broken.replay", "--html", "broken.html");
    await visit("broken.html#step=99&view=red", async (page) => {
      await reaches(page, last);
      assert.match(await page.innerText("#notes"), /broken\.asm/);
    });
  }
});

test("the pointer names the position under it", () =>
  visit("snake.html#step=0", async (page) => {
    const {
      x = 0,
      y = 0,
      width = 0,
      height = 0,
    } = (await page.locator("#flat").boundingBox()) ?? {};
    const cell = Math.min(width, height) / 20;
    await page.mouse.move(x + width / 2 + 2.5 * cell, y + height / 2 + 6.5 * cell);
    assert.equal(await page.innerText("#pointed"), "(13, 4)");
  }));

test("a 3D game is painted by WebGL, outlives its loss, and turns when dragged", async () => {
  record("cube", "snake3d", "random", "random", "--max-steps", "4");
  await visit("cube.html#step=0", async (page) => {
    // Without the flat canvas, which stands in where WebGL fails.
    await page.locator("#flat").evaluate((flat) => flat.style.setProperty("visibility", "hidden"));
    const solid = () => page.locator("#solid").screenshot();
    const before = await solid();
    assert.ok(before.equals(await solid()), "it stands still while paused");
    const plug = await page
      .locator("#solid")
      .evaluateHandle((canvas: HTMLCanvasElement) =>
        canvas.getContext("webgl")?.getExtension("WEBGL_lose_context"),
      );
    await plug.evaluate((extension) => extension?.loseContext());
    await page.locator("#solid[style*='opacity: 0']").waitFor();
    await plug.evaluate((extension) => extension?.restoreContext());
    await page.locator("#solid:not([style*='opacity: 0'])").waitFor();
    assert.ok(before.equals(await solid()), "it comes back as it was");
    await page.locator("#solid").hover();
    await page.mouse.down();
    await page.mouse.move(100, 300);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    assert.ok(!before.equals(await solid()));
  });
});

test("on a phone nothing is wider than the screen", () =>
  visit(
    "clumsy.html#step=5",
    async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      assert.ok(Number((await page.locator("#board").boundingBox())?.width) > 330);
    },
    { width: 360, height: 740 },
  ));

test("on a phone the ranks leave room for the names", () =>
  visit(
    `snake.html#step=${snake.steps}`,
    async (page) => {
      const cut = await page
        .locator("#seats .names")
        .evaluateAll((all) => all.map((name) => name.scrollWidth > name.clientWidth));
      assert.deepEqual(cut, [false, false, false]);
    },
    { width: 375, height: 740 },
  ));

test("every bundled game plays in the page, with nothing left undrawn", async () => {
  const files = readdirSync(new URL("../../games", import.meta.url));
  const listed = agon("list").split(/\s+/);
  const names = files.map((file) => file.replace(/\.(asm|kif)$/, ""));
  const games = names.filter((name) => listed.includes(name));
  assert.ok(games.length >= 6);
  for (const game of games) {
    record(game, game, "--max-steps", "40", "--fuel", "50000");
    await visit(`${game}.html#step=0`, async (page) => {
      await page.keyboard.press(" ");
      await page.getByText(/^Step [1-9]\d* of/).waitFor();
      assert.equal(await page.innerText("#notes"), "", game);
    });
  }
});
