#!/usr/bin/env python3
"""Agon's benchmark: each speed target beside its peer, and each command on a small and a large job.

It builds Agon, installs the peers under target/, and prints Markdown tables. Times are wall-clock
on one pinned core, so run it on an idle Linux machine. It needs lua5.4, and finds the public GDL
games in $AGON_SHARED/gdl/games.
"""

import argparse
import os
import platform
import tempfile
from collections.abc import Callable
from pathlib import Path

import copies
import course
import grades
import scaling
import targets
from harness import ROOT, Bench

PARTS: dict[str, Callable[[Bench], None]] = {
    "rules": targets.rules,
    "snake": targets.snake,
    "matches": targets.matches,
    "lua": targets.lua,
    "look-ahead": targets.look_ahead,
    "scaling": scaling.run,
    "grades": grades.run,
    "course": course.run,
    "copies": copies.run,
}


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--only", default="", metavar="TEXT", help="only rows with this in a name")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each rate (default 1)")
    parser.add_argument("--agon", type=Path, help="measure this binary instead of building one")
    parser.add_argument("--python", type=Path, help="a Python that already has the peers")
    args = parser.parse_args()
    for part in set(args.parts) - set(PARTS):
        parser.error(f"there is no part called {part}")
    shared = Path(os.environ.get("AGON_SHARED", ROOT.parent / "shared")).absolute()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), shared, args.seconds, args.only, args.agon, args.python)
        print(f"{processor()}, {len(os.sched_getaffinity(0))} cores")
        for part in args.parts or PARTS:
            PARTS[part](bench)
    return 1 if bench.failures else 0


if __name__ == "__main__":
    raise SystemExit(main())
