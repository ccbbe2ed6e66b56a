"""What a course costs: a first run, a run with nothing new, one resubmission, and a large class."""

from functools import cache
from pathlib import Path

from harness import Bench, Failed, Run

SETTINGS = """
game = "snake"
seed = 1
seats = 2
format = "draw"
rounds = 3
set = {{ rounds = 50 }}
{rubric}
"""
WITH_LADDER = "works = 20\nbeats = { random = 80 }"
WEEKS = 3


def played(run: Run) -> int:
    return sum(week["played_now"] for week in run.json()["assignments"])


def run(bench: Bench) -> None:
    def course(folder: Path, *options: object) -> Run:
        # The whole report is longer than the end of the output that the harness keeps.
        report = folder / "report.json"
        script = 'report=$1; shift; exec "$@" > "$report"'
        command = [bench.binary, "course", folder, *options, "--jobs", 1, "--json"]
        result = bench.run(["sh", "-c", script, "sh", report, *command])
        return Run(result.seconds, result.megabytes, report.read_text())

    def new_course(students: int, weeks: int, rubric: str) -> Path:
        folder = bench.fresh()
        bench.field("safe.lua", students).rename(folder / "bots")
        assignments = (f'[assignments.week{n + 1}]\nsources = "bots"\n' for n in range(weeks))
        (folder / "course.toml").write_text(SETTINGS.format(rubric=rubric) + "".join(assignments))
        return folder

    @cache
    def graded() -> tuple[Path, Run]:
        folder = new_course(150, WEEKS, WITH_LADDER)
        return folder, course(folder)

    def cells(run: Run) -> list[str]:
        return [f"{run.seconds:.2f}", f"{played(run):,}", f"{run.megabytes:.0f}"]

    def rerun() -> list[str]:
        result = course(graded()[0])
        if result.seconds >= 2:
            raise Failed(f"it took {result.seconds:.2f} s, and may take 2")
        return cells(result)

    def resubmit() -> list[str]:
        folder = graded()[0]
        with (folder / "bots" / "bot7.lua").open("a") as bot:
            bot.write("-- repaired\n")
        return cells(course(folder, "week1"))

    def first_run(students: int) -> list[str]:
        return cells(course(new_course(students, 1, "works = 100")))

    bench.table("A course, on one core", "Seconds", "Matches played", "MB")
    bench.row(f"150 students and {WEEKS} assignments, the first run", lambda: cells(graded()[1]))
    bench.row("The same with nothing new", rerun)
    bench.row("The same with one resubmission", resubmit)
    bench.row("150 students, 60 matches each", lambda: first_run(150))
    bench.row("1,500 students, 60 matches each", lambda: first_run(1500))
