"""How far default grades move when only the seed changes."""

import json
from functools import partial
from itertools import combinations

from harness import Bench, Failed

SEEDS = 6

# Each plays well, except that it moves at random in one decision of `{slips}`.
SNAKE = """function decide(game)
  local head, best = game.getHead(game.me), math.huge
  local goal = game.vitaminPos or head
  if math.random({slips}) == 1 then return game.randomMove() end
  for _, way in ipairs(game.legal()) do
    local p = game.newPosition(head, way)
    local distance = math.abs(p.x - goal.x) + math.abs(p.y - goal.y)
    if game.insideLimits(p) and game.isFreeOfSnakes(p) and distance < best then
      best, game.direction = distance, way
    end
  end
end"""
ANY_GAME = """function decide(game)
  local best = -math.huge
  if math.random({slips}) == 1 then return game.randomMove() end
  for _, move in ipairs(game.legal()) do
    local score = game.after(move).playouts(20)[game.me]
    if score > best then game.move, best = move, score end
  end
end"""


def measure(bench: Bench, game: str, bot: str) -> list[str]:
    folder = bench.fresh()
    for slips in (1, 2, 5, 20, 1000):
        (folder / f"slips{slips}.lua").write_text(bot.replace("{slips}", str(slips)))
    runs: list[list[float]] = []
    seconds = 0.0
    for seed in range(SEEDS):
        out = bench.fresh()
        options = ["--rounds", 1, "--seed", seed, "--jobs", 1, "--out", out]
        seconds += bench.agon("tournament", game, folder, *options).seconds
        runs.append([it["score"] for it in json.loads((out / "grades/grades.json").read_text())])
    pairs = (pair for one, other in combinations(runs, 2) for pair in zip(one, other, strict=True))
    moves = [abs(a - b) for a, b in pairs]
    steady = sum(move < 5 for move in moves) / len(moves)
    if steady < 0.95:
        raise Failed(f"only {steady:.0%} of grades moved by under 5 points")
    grades = " ".join(f"{grade:.0f}" for grade in sorted(runs[0]))
    return [grades, f"{steady:.0%}", f"{max(moves):.1f}", f"{seconds / SEEDS / len(runs[0]):.1f}"]


def run(bench: Bench) -> None:
    bench.table("Default grades", "Grades", "Moved under 5", "Largest move", "Seconds a bot")
    for game, bot in (("snake", SNAKE), ("connect4", ANY_GAME)):
        bench.row(game, partial(measure, bench, game, bot))
