"""Agon beside its peers."""

import shutil
import statistics
from functools import cache, partial

from harness import HERE, Bench, Failed, Run

# OpenSpiel's name, Agon's ASM game, and the targets as multiples of OpenSpiel: for ASM and batched
# GDL, and for GDL one playout at a time.
GAMES = {
    "ticTacToe": ("tic_tac_toe", "tictactoe", 4.5, 1.15),
    "connect4": ("connect_four", "connect4", 12, 0.8),
    "breakthrough": ("breakthrough", "breakthrough", 3.5, 2.8),
    "reversi": ("othello", "reversi", 9, 1.1),
    "hex": ("hex(board_size=9)", None, 2, 0.09),
    "englishDraughts": ("checkers", None, 18, 3.2),
}

# The playouts that a Lua bot asks for at once.
BATCH = 4096


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def compared(ours: float, theirs: float, target: float) -> list[str]:
    ratio = ours / theirs
    figures = [f"{ours:,.0f}", f"{theirs:,.0f}", f"{ratio:,.2f}", f"{target:g}"]
    return [*figures, verdict(ratio >= target)]


def rules(bench: Bench) -> None:
    open_spiel = cache(lambda name: bench.python_peer(name, bench.seconds))

    def playouts(peer: str, target: float, game: object, *flags: str) -> list[str]:
        rates = bench.agon("bench", game, "--seconds", bench.seconds, "--json", *flags).json()
        cells = compared(rates["playouts_per_second"], open_spiel(peer), target)
        return [*cells, f"{rates['mean_length']:.1f}"]

    def load(game: object) -> list[str]:
        seconds = bench.agon("bench", game, "--seconds", 1e-6).seconds
        return [f"{seconds:.2f}", "2", verdict(seconds < 2)]

    bench.table("Playouts/s", "Agon", "OpenSpiel", "Ratio", "Target", "", "Mean length")
    for name, (peer, asm, target, single) in GAMES.items():
        if asm:
            bench.row(f"{name}, ASM", partial(playouts, peer, target, asm))
        gdl = bench.gdl(name)
        bench.row(f"{name}, GDL batched", partial(playouts, peer, target, gdl, "--batch"))
        bench.row(f"{name}, GDL one at a time", partial(playouts, peer, single, gdl))
    bench.table("From start to the first playout", "Seconds", "At most", "")
    for name in GAMES:
        bench.row(f"{name}, GDL", partial(load, bench.gdl(name)))


def snake(bench: Bench) -> None:
    @cache
    def ours() -> float:
        run = bench.agon("bench", "snake", "--seconds", bench.seconds, "--json")
        return float(run.json()["steps_per_second"])

    def against(peer: str, target: float) -> list[str]:
        return compared(ours(), bench.native_peer(peer), target)

    bench.table("Snake's rules, moves/s", "Agon", "Peer", "Ratio", "Target", "")
    bench.row("battlesnake-game-types", partial(against, "battlesnake", 2))
    bench.row("The same rules in Rust", partial(against, "model", 0.5))


def matches(bench: Bench) -> None:
    geese = cache(lambda: bench.python_peer("hungry_geese", 3 * bench.seconds))

    def tournament(bot: str, rounds: int, jobs: int) -> Run:
        options = ["--out", bench.fresh(), "--rounds", rounds, "--jobs", jobs, "--seed", 1]
        options += ["--works", 100]  # Site, feedback and grades, but no reference bots.
        field = bench.field(bot, 3)
        return bench.agon("tournament", "snake", field, *options, "--json", cores=jobs)

    @cache
    def rounds(bot: str) -> int:
        """Enough to keep one core busy for ten times `--seconds`."""
        extra = tournament(bot, 120, 1).seconds - tournament(bot, 20, 1).seconds
        return int(10 * bench.seconds * 100 / max(extra, 0.01)) + 1

    @cache
    def rate(bot: str, jobs: int) -> float:
        run = tournament(bot, rounds(bot), jobs)
        return float(run.json()["decisions"] / run.seconds)

    def play() -> list[str]:
        runs = [bench.agon("play", "snake", "--seed", seed, cores=2) for seed in range(11)]
        milliseconds = 1000 * statistics.median(run.seconds for run in runs)
        return [f"{milliseconds:.0f}", "100", verdict(milliseconds < 100)]

    def replay() -> list[str]:
        paths = [bench.fresh() / "match.replay" for _ in range(11)]
        for seed, path in enumerate(paths):
            bench.agon("play", "snake", "--seed", seed, "--replay", path)
        size = statistics.median(path.stat().st_size for path in paths)
        return [f"{size:,.0f}", "4,096", verdict(size < 4096)]

    bench.table("Snake tournament, decisions/s", "Agon", "Peer", "Ratio", "Target", "")
    bench.row("Lua, beside hungry_geese", lambda: compared(rate("safe.lua", 1), geese(), 500))
    bench.row("Rhai, beside hungry_geese", lambda: compared(rate("safe.rhai", 1), geese(), 100))
    bench.row(
        "Lua with two jobs, beside one",
        lambda: compared(rate("safe.lua", 2), rate("safe.lua", 1), 1.8),
    )
    bench.table("`agon play snake`, median of 11", "Agon", "At most", "")
    bench.row("Whole process, ms", play)
    bench.row("Replay, bytes", replay)


def lua(bench: Bench) -> None:
    def in_agon(rounds: int) -> tuple[float, str]:
        bot = bench.fresh() / "heavy.lua"
        bot.write_text(f"ROUNDS = {rounds}\n{(HERE / 'bots' / 'heavy.lua').read_text()}")
        run = bench.agon("play", "tictactoe", bot, "--fuel", 10**11, "--seed", 1, "--json")
        seat = run.json()["seats"][0]
        if seat["faults"]:
            raise Failed(seat["faults"][0]["message"])
        return run.seconds, seat["log"][0]["text"]

    def in_plain_lua(rounds: int) -> tuple[float, str]:
        interpreter = shutil.which("lua5.4")
        if not interpreter:
            raise Failed("install lua5.4")
        script = f"ROUNDS = {rounds} dofile([[{HERE / 'bots' / 'heavy.lua'}]]) compute()"
        run = bench.run([interpreter, "-e", script])
        return run.seconds, run.output.strip()

    def measure() -> list[str]:
        times, answers = [], set()
        for host in (in_agon, in_plain_lua):
            busy, answer = min(host(int(200 * bench.seconds) + 1) for _ in range(3))
            times.append(busy - min(host(0) for _ in range(3))[0])
            answers.add(answer)
        if len(answers) > 1:
            raise Failed(f"the two computed different things: {answers}")
        ratio = times[0] / times[1]
        return [*(f"{time:.2f}" for time in times), f"{ratio:.2f}", "1.2", verdict(ratio <= 1.2)]

    bench.table("Seconds, less start-up", "Agon", "Plain Lua 5.4", "Ratio", "At most", "")
    bench.row("A Lua bot that only computes", measure)


def look_ahead(bench: Bench) -> None:
    def in_lua(game: object, batches: int) -> float:
        bot = bench.fresh() / "sampler.lua"
        bot.write_text(
            "function decide(game)\n"
            f"  for _ = 1, game.step == 1 and {batches} or 0 do game.playouts({BATCH}) end\n"
            "end\n"
        )
        run = bench.agon("play", game, bot, "--fuel", 10**14, "--seed", 1, "--json")
        if faults := run.json()["seats"][0]["faults"]:
            raise Failed(faults[0]["message"])
        return run.seconds

    def measure(game: object) -> list[str]:
        run = bench.agon("bench", game, "--batch", "--seconds", bench.seconds, "--json")
        native = float(run.json()["playouts_per_second"])
        batches = int(native * bench.seconds / BATCH) + 1
        seconds = in_lua(game, batches + 1) - in_lua(game, 1)
        return compared(batches * BATCH / seconds, native, 0.9)

    bench.table("Batched playouts/s", "From Lua", "`agon bench --batch`", "Ratio", "Target", "")
    bench.row("connect4, ASM", partial(measure, "connect4"))
    bench.row("connect4, GDL", partial(measure, bench.gdl("connect4")))
