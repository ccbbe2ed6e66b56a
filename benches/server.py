#!/usr/bin/env python3
"""Measures `agon serve` on Snake while a whole class submits. All requests stay on loopback.

The server, its workers and this script share two cores. A rush takes about a minute.
"""

import argparse
import csv
import http.client
import json
import os
import random
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import HERE, Bench, Failed

WEEK = "/api/assignments/week1"
PAGES = ("/", "/api/me", f"{WEEK}/standings", f"{WEEK}/submissions", f"{WEEK}/matches?kind=own")
SIMPLE = (HERE / "bots" / "safe.lua").read_text()
BURNER = f"""{SIMPLE}
local choose = decide
function decide(game)
  choose(game)
  while game.fuel > 2000 do
    for _ = 1, 100 do end
  end
end
"""
"""Plays as the simple bot does, and then uses up nearly all of each decision's fuel."""
NO_ANSWER = (OSError, http.client.HTTPException)


class Server:
    """`agon serve` on a new course with so many students."""

    def __init__(self, bench: Bench, students: int) -> None:
        self.binary, self.folder = bench.binary, bench.fresh() / "course"
        bench.agon("new", "course", self.folder, "--game", "snake")
        rows = "".join(f"Student {number},{number}\n" for number in range(1, students + 1))
        (self.folder / "roster.csv").write_text(f"name,id\n{rows}")
        self.start()
        with open(self.folder / "links.csv", encoding="utf-8-sig") as links:
            self.tokens = [urlsplit(row["link"]).fragment for row in csv.DictReader(links)]

    def start(self) -> None:
        command = [str(self.binary), "serve", str(self.folder), "--port", "0", "--json"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.process.stdout
        with self.process.stdout as output:
            line = output.readline()
        if not line:
            raise Failed("the server did not start")
        self.port = urlsplit(json.loads(line)["url"]).port

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def megabytes(self, key: str) -> float:
        """Of the server without its workers: `VmRSS` now, or `VmHWM` at its peak."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(key)) / 1024

    def request(self, student: int, path: str, body: str | None = None) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            headers = {"Authorization": f"Bearer {self.tokens[student]}"}
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            answer = response.read()
        finally:
            connection.close()
        if response.status >= 300:
            raise Failed(f"{path} gave {response.status}: {answer[:200]!r}")
        return answer

    def json(self, student: int, path: str, body: str | None = None) -> Any:
        return json.loads(self.request(student, path, body))

    def run_to_page(self, student: int) -> None:
        """What happens between a click on Run and the browser having the match's page."""
        files = [{"path": "bot.lua", "text": f"{SIMPLE}-- {random.random()}\n"}]
        run = self.json(student, f"{WEEK}/runs", json.dumps({"files": files}))
        while run["state"] == "waiting":
            run = self.json(student, f"/api/runs/{run['id']}")
        if run["state"] != "done":
            raise Failed(run["error"])
        self.request(student, f"/api/matches/{run['match']['id']}/page")


@dataclass
class Receipt:
    student: int
    text: str
    id: int
    time: float


@dataclass
class Rush:
    """Every student submits once, at an even pace, while others open pages and run their bots."""

    server: Server
    seconds: float
    burners: float = 0.0
    receipts: list[Receipt] = field(default_factory=list)
    unanswered: int = 0
    pages: list[float] = field(default_factory=list)
    runs: list[float] = field(default_factory=list)
    rated: dict[int, float] = field(default_factory=dict)
    """When each version was first seen in the standings."""
    is_over: threading.Event = field(default_factory=threading.Event)

    def play(self, *others: tuple[float, Callable[[], object]]) -> "Rush":
        """Each of `others` is a pause and what to do after it, again and again."""
        count, began = len(self.server.tokens), time.perf_counter()
        with ThreadPoolExecutor(len(others) + 32) as pool:
            repeated = [pool.submit(self.repeat, *other) for other in others]
            try:
                submitted = []
                for student in range(count):
                    due = began + self.seconds * student / count
                    time.sleep(max(0, due - time.perf_counter()))
                    submitted.append(pool.submit(self.submit, student))
                for job in submitted:
                    job.result()
                # The last bots get the time that a rating may take, and a little more.
                time.sleep(6)
            finally:
                self.is_over.set()
            for job in repeated:
                job.result()
        return self

    def with_visitors(self) -> "Rush":
        return self.play((0.05, self.open_page), (1, self.run), (0.25, self.read_standings))

    def repeat(self, pause: float, action: Callable[[], object]) -> None:
        while not self.is_over.wait(random.uniform(0.5, 1.5) * pause):
            action()

    def submit(self, student: int) -> None:
        is_burner = int((student + 1) * self.burners) > int(student * self.burners)
        text = f"{BURNER if is_burner else SIMPLE}-- {random.random()}\n"
        try:
            receipt = self.server.json(student, f"{WEEK}/submissions?filename=bot.lua", text)
        except NO_ANSWER:
            self.unanswered += 1
        else:
            self.receipts.append(Receipt(student, text, receipt["id"], time.perf_counter()))

    def anybody(self) -> int:
        return random.randrange(len(self.server.tokens))

    def open_page(self) -> None:
        self.pages.append(timed(partial(self.server.request, self.anybody(), random.choice(PAGES))))

    def run(self) -> None:
        self.runs.append(timed(partial(self.server.run_to_page, self.anybody())))

    def read_standings(self) -> None:
        for row in self.server.json(self.anybody(), f"{WEEK}/standings")["standings"]:
            self.rated.setdefault(row["player"], time.perf_counter())

    def rating_delays(self) -> list[float]:
        simple = (receipt for receipt in self.receipts if not receipt.text.startswith(BURNER))
        return [self.rated.get(receipt.id, float("inf")) - receipt.time for receipt in simple]

    def lost(self) -> int:
        def is_kept(receipt: Receipt) -> bool:
            try:
                source = self.server.json(receipt.student, f"/api/submissions/{receipt.id}/source")
            except Failed:
                return False
            return bool(source["files"][0]["text"] == receipt.text)

        return sum(not is_kept(receipt) for receipt in self.receipts)


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def spread(seconds: Sequence[float]) -> str:
    """The median and the 95th percentile."""
    ordered = sorted(seconds)
    return " / ".join(f"{1000 * ordered[int(part * len(ordered))]:.0f} ms" for part in (0.5, 0.95))


def quiet(bench: Bench) -> list[str]:
    with Server(bench, 20) as server:
        time.sleep(1)
        runs = [timed(partial(server.run_to_page, student)) for student in range(20)]
        return ["", "", "", spread(runs), "", f"{server.megabytes('VmHWM'):.0f} MB"]


def rush(bench: Bench, students: int, seconds: float, burners: float) -> list[str]:
    with Server(bench, students) as server:
        result = Rush(server, seconds, burners).with_visitors()
        spreads = map(spread, (result.pages, result.runs, result.rating_delays()))
        peak = f"{server.megabytes('VmHWM'):.0f} MB"
        return [str(len(result.receipts)), str(result.lost()), *spreads, peak]


def kills(bench: Bench, students: int, seconds: float) -> list[str]:
    with Server(bench, students) as server:
        count = 0

        def restart() -> None:
            nonlocal count
            count += 1
            server.kill()
            server.start()

        result = Rush(server, seconds).play((5, restart))
        return [f"{len(result.receipts)}, with {count} kills", str(result.lost()), "", "", "", ""]


def endurance(bench: Bench, students: int, seconds: float, minutes: float) -> list[str]:
    with Server(bench, students) as server:
        end, sizes, accepted, lost = time.perf_counter() + 60 * minutes, [], 0, 0
        while time.perf_counter() < end:
            result = Rush(server, seconds).with_visitors()
            sizes.append(server.megabytes("VmRSS"))
            accepted, lost = accepted + len(result.receipts), lost + result.lost()
        shown = ", ".join(f"{size:.0f}" for size in sizes[:: max(1, len(sizes) // 8)])
        return [str(accepted), str(lost), "", "", "", f"{shown} MB over time"]


def run(bench: Bench, students: int = 500, seconds: float = 55, minutes: float = 0) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-2:])
    print("\nEach time is the median and the 95th percentile.")
    bench.table("Load", "Accepted", "Lost", "A page", "Run to page", "First rating", "Memory")
    bench.row("none", partial(quiet, bench))
    bench.row(f"a rush of {students}", partial(rush, bench, students, seconds, 0))
    bench.row("a tenth burn their fuel", partial(rush, bench, students, seconds, 0.1))
    bench.row("kills at random moments", partial(kills, bench, students, seconds))
    if minutes:
        name = f"rushes for {minutes:g} minutes"
        bench.row(name, partial(endurance, bench, students, seconds, minutes))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agon", type=Path, help="measure this binary instead of building one")
    parser.add_argument("--only", default="", metavar="TEXT", help="only rows with this in a name")
    parser.add_argument("--students", type=int, default=500, help="in a rush (default 500)")
    parser.add_argument("--seconds", type=float, default=55, help="that a rush takes (default 55)")
    parser.add_argument("--minutes", type=float, default=0, help="also repeat the rush this long")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), Path(), 1.0, args.only, args.agon, None)
        run(bench, args.students, args.seconds, args.minutes)
    return 1 if bench.failures else 0


if __name__ == "__main__":
    raise SystemExit(main())
