"""Each command on a small job and on one ten times as large. A job takes the scale, 1 or 10."""

import itertools
import shutil
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from harness import HERE, Bench, Run

CIRCLE = HERE / "bots" / "circle.lua"


class Jobs:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.agon = bench.agon
        self.replay = cache(self.record)

    def long_match(self, scale: int, *options: object) -> Run:
        rounds = f"rounds={2500 * scale}"
        return self.agon("play", "snake", CIRCLE, CIRCLE, "--set", rounds, "--seed", 1, *options)

    def record(self, scale: int) -> Path:
        path = self.bench.fresh() / "match.replay"
        self.long_match(scale, "--replay", path)
        return path

    def tournament(self, game: object, *arguments: object) -> Run:
        options = ["--out", self.bench.fresh(), "--seed", 1, "--jobs", 1]
        return self.agon("tournament", game, *arguments, *options)

    def starter(self, language: str, scale: int) -> Run:
        folder = self.bench.fresh() / "starter"
        self.agon("new", "bot", "snake", "--lang", language, "--out", folder)
        options = ["--rounds", 10 * scale, "--set", "rounds=200", "--standings-only"]
        return self.tournament("snake", folder, self.bench.field("safe.lua", 1), *options)

    def eight_snakes(self, scale: int) -> Run:
        settings = ["--set", "width=37", "--set", "height=23", "--seats", 8, "--rounds", 10 * scale]
        return self.tournament(
            "snake", self.bench.field("safe.lua", 8), *settings, "--standings-only"
        )

    def whole_class(self, scale: int) -> Run:
        archive = shutil.make_archive(
            str(self.bench.fresh() / "class"), "zip", self.bench.field("safe.lua", 100 * scale)
        )
        options = ["--format", "draw", "--seats", 2, "--rounds", 3, "--set", "rounds=20"]
        return self.tournament("snake", archive, *options, "--works", 100)

    def search(self, game: object, bot: str, scale: int) -> Run:
        options = ["--fuel", 300_000 * scale, "--max-steps", 12, "--seed", 1]
        return self.agon("play", game, bot, bot, *options)

    def grid(self, command: str, scale: int, *options: object) -> Run:
        size = ["--set", "width=250", "--set", f"height={200 * scale}"]
        return self.agon(command, HERE / "grid.asm", *options, *size, "--json")

    def walk(self, scale: int) -> Run:
        ways = itertools.cycle(["north", "east", "south", "west"])
        return self.grid("walk", 1, *itertools.islice(ways, 2000 * scale))

    def compare(self, scale: int) -> Run:
        options = ["--margin", 1, "--max-matches", 100 * scale, "--seed", 1, "--jobs", 1]
        return self.agon("compare", "snake", *self.bench.field("safe.lua", 2).iterdir(), *options)

    def merge(self, scale: int) -> Run:
        out, field = self.bench.fresh(), self.bench.field("safe.lua", 6)
        options = ["--seats", 2, "--rounds", 20 * scale, "--set", "rounds=20", "--seed", 1]
        options += ["--works", 100]
        for shard in ("1/2", "2/2"):
            self.agon("tournament", "snake", field, *options, "--shard", shard, "--out", out)
        return self.agon("merge", out)

    def resume(self, scale: int) -> Run:
        return self.agon("resume", self.replay(scale), "--step", 2500 * scale, CIRCLE, CIRCLE)

    def extended_grid(self, declarations: Iterable[str]) -> Path:
        path = self.bench.fresh() / "grid.asm"
        rules = (HERE / "grid.asm").read_text()
        path.write_text(rules.replace("  terminal =", "".join(declarations) + "  terminal ="))
        return path

    def test(self, scale: int) -> Run:
        scenario = '  scenario "{0}" given x := {0} move north expect x = {0}, y = 2 end\n'
        scenarios = (scenario.format(n % 99 + 1) for n in range(20 * scale))
        return self.agon("test", self.extended_grid(scenarios))

    def describe(self, scale: int) -> Run:
        functions = (f"  public far{n}(k : 0..9) = x + k > {n}\n" for n in range(50 * scale))
        return self.agon("describe", self.extended_grid(functions))

    def all(self) -> dict[str, Callable[[int], Run]]:
        agon, gdl, replay = self.agon, self.bench.gdl, self.replay
        page = self.bench.folder / "match.html"
        picture = self.bench.folder / "graph.svg"
        languages = ("lua", "rhai", "asm", "c", "cpp")
        return {
            "play, 5,000 steps": self.long_match,
            "replay, 5,000 steps": lambda n: agon("replay", replay(n), "--json"),
            "watch --html, 5,000 steps": lambda n: agon("watch", replay(n), "--html", page),
            "rerun, 5,000 steps": lambda n: agon("rerun", replay(n), CIRCLE, "--seat", "red"),
            "resume, 5,000 steps": self.resume,
            **{f"{name} bot, 20 matches": partial(self.starter, name) for name in languages},
            "host calls, eight snakes on 37×23, 80 matches": self.eight_snakes,
            "forks, alphabeta in Connect Four, 300,000 fuel": partial(
                self.search, "connect4", "alphabeta"
            ),
            "playouts, mcts in GDL pentago, 300,000 fuel": partial(
                self.search, gdl("pentago"), "mcts"
            ),
            "intake, ratings and report, 100 bots in a zip": self.whole_class,
            "merge, 600 matches": self.merge,
            "compare, 100 matches": self.compare,
            "walk, 2,000 steps": self.walk,
            "perft, up to 20,000 states of GDL breakthrough": lambda n: agon(
                "perft", gdl("breakthrough"), 9, "--max-states", 20_000 * n
            ),
            "graph, 50,000 states": partial(self.grid, "graph"),
            "graph --out, 100 states drawn": lambda n: agon(
                "graph", "tictactoe", "--out", picture, "--show", 100 * n
            ),
            "solve, 50,000 states": partial(self.grid, "solve"),
            "solve, 30,000 states of GDL dots and boxes": lambda n: agon(
                "solve", gdl("dotsAndBoxes"), "--max-states", 30_000 * n
            ),
            "check, 300 matches and 10,000 states of Snake": lambda n: agon(
                "check", "snake", "--matches", 300 * n, "--max-states", 10_000 * n
            ),
            "check of a bot, 6 matches": lambda n: agon(
                "check", "snake", HERE / "bots" / "safe.lua", "--matches", 6 * n
            ),
            "test, 20 scenarios": self.test,
            "describe, 50 more functions": self.describe,
        }


def run(bench: Bench) -> None:
    def measure(job: Callable[[int], Run]) -> list[str]:
        small, large = job(1), job(10)
        times = [f"{small.seconds:.3f}", f"{large.seconds:.3f}"]
        memory = [f"{small.megabytes:.0f}", f"{large.megabytes:.0f}"]
        return [*times, f"{large.seconds / small.seconds:.1f}", *memory]

    bench.table("Job", "Seconds", "At ten times the size", "Growth", "MB", "At ten times")
    for name, job in Jobs(bench).all().items():
        bench.row(name, partial(measure, job))
