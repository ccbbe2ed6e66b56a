"""How many planted copies a tournament lists in a generated class, and how many honest pairs."""

import json
import re
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random

from harness import ROOT, Bench, Failed
from student_code import reformat, render
from student_designs import design

STUDENTS, STARTERS, DISGUISED, TRANSLATED = 150, 8, 14, 6
BUNDLED = ("hunter", "pathfinder")
SEEDS = (101, 102, 103)
"""Agon's thresholds were chosen on seeds below 100."""
LEAST_FOUND, MOST_HONEST = 0.8, 0.002
"""The parts of the planted copies, and of all pairs, beyond which the benchmark fails."""

Pairs = set[frozenset[str]]


def write_class(bench: Bench, folder: Path, random: Random) -> dict[str, Pairs]:
    """Writes a folder for each student, and returns the planted pairs by their kind."""
    names = iter(random.sample([f"s{number:03}" for number in range(STUDENTS)], STUDENTS))

    def hand_in(files: dict[str, str]) -> str:
        name = next(names)
        (folder / name).mkdir()
        for path, text in files.items():
            (folder / name / path).write_text(text)
        return name

    starter = bench.fresh()
    bench.agon("new", "bot", "snake", "--out", starter)
    for number in range(STARTERS):
        hand_in({"bot.lua": (starter / "bot.lua").read_text() + f"-- {number}\n" * number})
    originals = []
    for _ in range(STUDENTS - STARTERS - DISGUISED - TRANSLATED - len(BUNDLED)):
        (strategy, functions), is_lua = design(random), random.random() < 0.8
        name = hand_in(render(functions, is_lua, random))
        if strategy not in ("greedy", "wanderer"):
            originals.append((name, functions, is_lua))

    planted: dict[str, Pairs] = {"disguised": set(), "translated": set(), "bundled": set()}
    copied = random.sample(originals, DISGUISED + TRANSLATED)
    for number, (name, functions, is_lua) in enumerate(copied):
        translates = number < TRANSLATED
        copy = hand_in(render(functions, is_lua != translates, random, disguise=True))
        planted["translated" if translates else "disguised"].add(frozenset((name, copy)))
    for name in BUNDLED:
        text = re.sub("--.*", "", (ROOT / "bots/snake" / f"{name}.lua").read_text())
        text = re.sub(r"\b(p|head|game|distance|goal|best)\b", r"my_\1", text)
        planted["bundled"].add(
            frozenset((name, hand_in({"bot.lua": reformat(text, True, random)})))
        )
    return planted


def measure(bench: Bench, seed: int) -> list[str]:
    folder, out = bench.fresh(), bench.fresh()
    planted = write_class(bench, folder, Random(seed))
    # The matches only show that the bots work. The comparison has positions of its own.
    options = ["--against", "random", "--rounds", 1, "--max-steps", 3, "--works", 1, "--seed", 1]
    result = bench.agon("tournament", "snake", folder, "--out", out, *options, "--json").json()
    if result["unusable"]:
        raise Failed(f"a generated bot does not work: {result['unusable'][0]}")
    groups = json.loads((out / "data/similar.json").read_text())
    listed = {frozenset(pair) for group in groups for pair in combinations(group["bots"], 2)}
    copies = set[frozenset[str]]().union(*planted.values())
    pairs, honest = STUDENTS * (STUDENTS - 1) // 2 - len(copies), len(listed - copies)
    cells = [f"{len(kind & listed)} of {len(kind)}" for kind in planted.values()]
    cells.append(f"{honest} of {pairs:,}")
    if len(copies & listed) < LEAST_FOUND * len(copies) or honest > MOST_HONEST * pairs:
        raise Failed(", ".join(cells))
    return cells


def run(bench: Bench) -> None:
    bench.table("Class", "Disguised", "Translated", "Of a bundled bot", "Honest pairs listed")
    for seed in SEEDS:
        bench.row(f"seed {seed}", partial(measure, bench, seed))
