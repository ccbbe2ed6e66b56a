"""Builds, runs and times programs, and prints tables."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import IO, Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
# kaggle-environments requires this release of OpenSpiel.
PYTHON_PEERS = ("open-spiel==2.0.1", "kaggle-environments==1.33.3")
PATIENCE = 120
"""Seconds after which a command is given up, beyond those that it was asked to take."""

Command = Sequence[object]


class Failed(Exception):
    """A row could not be measured."""


@dataclass
class Run:
    seconds: float
    megabytes: float
    """The peak of its largest process."""
    output: str
    """The end of what it printed."""

    def json(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


@dataclass
class Bench:
    folder: Path
    shared: Path
    seconds: float
    only: str
    given_agon: Path | None
    given_python: Path | None
    failures: int = 0

    @cached_property
    def binary(self) -> Path:
        return self.given_agon.absolute() if self.given_agon else build_agon()

    @cached_property
    def python(self) -> Path:
        if self.given_python:
            return self.given_python.absolute()
        environment = ROOT / "target" / "bench-python"
        prepare([sys.executable, "-m", "venv", environment])
        prepare([environment / "bin" / "pip", "install", "--quiet", *PYTHON_PEERS])
        return environment / "bin" / "python"

    def run(self, command: Command, cores: int = 1) -> Run:
        """Runs a command on so many cores."""
        allowed = sorted(os.sched_getaffinity(0))
        if len(allowed) < cores:
            raise Failed(f"it needs {cores} cores")
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            os.sched_setaffinity(0, allowed[-cores:])
            try:
                began = time.perf_counter()
                process = subprocess.Popen(
                    [str(word) for word in command],
                    cwd=self.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=errors,
                )
                watchdog = threading.Timer(PATIENCE + 10 * self.seconds, process.kill)
                watchdog.daemon = True
                watchdog.start()
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - began
                watchdog.cancel()
            finally:
                os.sched_setaffinity(0, allowed)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                said = " ".join(tail(errors).split())[-200:]
                raise Failed(f"status {process.returncode} after {seconds:.0f} s: {said}")
            return Run(seconds, usage.ru_maxrss / 1024, tail(out))

    def agon(self, *arguments: object, cores: int = 1) -> Run:
        return self.run([self.binary, *arguments], cores)

    def python_peer(self, name: str, seconds: float) -> float:
        return float(self.run([self.python, HERE / "peers.py", name, seconds]).json())

    def native_peer(self, name: str) -> float:
        run = self.run([build_native_peers(), name, self.seconds])
        return float(run.json()["steps_per_second"])

    def gdl(self, name: str) -> Path:
        return self.shared / "gdl" / "games" / f"{name}.kif"

    def fresh(self) -> Path:
        """An empty folder."""
        return Path(tempfile.mkdtemp(dir=self.folder))

    def field(self, bot: str, count: int) -> Path:
        """A folder of copies of one of the benchmark's bots, each with a text of its own."""
        folder, source = self.fresh(), HERE / "bots" / bot
        comment = "--" if source.suffix == ".lua" else "//"
        for number in range(count):
            text = f"{source.read_text()}{comment} {number}\n"
            (folder / f"bot{number}{source.suffix}").write_text(text)
        return folder

    def table(self, *headings: str) -> None:
        print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)

    def row(self, name: str, measure: Callable[[], Sequence[str]]) -> None:
        """Prints a row. One that fails says why, and does not stop the others."""
        if self.only not in name:
            return
        try:
            cells = measure()
        except (Failed, OSError) as error:
            self.failures += 1
            cells = [f"FAILED: {error}"]
        print(f"| {' | '.join([name, *cells])} |", flush=True)


def tail(file: IO[bytes]) -> str:
    """A child's peak memory starts from this process's, so long outputs are not read whole."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - 2**16))
    return file.read().decode(errors="replace")


def prepare(command: Command, folder: Path = ROOT) -> None:
    subprocess.run([str(word) for word in command], cwd=folder, stdout=sys.stderr, check=True)


def build_agon() -> Path:
    prepare(["cargo", "build", "--release", "--locked", "--target-dir", ROOT / "target"])
    return ROOT / "target" / "release" / "agon"


@cache
def build_native_peers() -> Path:
    target = ROOT / "target" / "bench-native"
    options = ["--release", "--locked", "--example", "peers", "--target-dir", target]
    prepare(["cargo", "build", *options], HERE / "native")
    return target / "release" / "examples" / "peers"
