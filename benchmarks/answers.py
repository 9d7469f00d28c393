"""How fast the answers come, and in how much memory, beside a release. All inputs are generated.

python -m benchmarks.answers --hard-nights ../shared/loads/bad_nights.py
"""

import compileall
import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click

from benchmarks.measure import Cost, measure
from synth.history import write_history

ROOT = Path(__file__).parents[1]
QUESTIONS = {"check": (), "diagnose": (), "report": ("-o", "report.html"), "sql": ("from regressions",)}
Rows = Iterator[tuple[object, ...]]


@dataclass(frozen=True)
class Side:
    """A copy of kdump, and its lake."""

    code: Path
    lake: Path

    def run(self, *arguments: str | Path, repeats: int = 1) -> Cost:
        command = [sys.executable, "-P", "-m", "kdump_etl", *arguments, "--lake", self.lake]
        return measure(command, repeats=repeats, env={"PYTHONPATH": str(self.code)})

    def ask(self, question: str, repeats: int = 1) -> Cost:
        arguments = (self.lake / word if word.endswith(".html") else word for word in QUESTIONS[question])
        return self.run(question, *arguments, repeats=repeats)

    def load(self, runs: Sequence[Path]) -> Cost:
        shutil.rmtree(self.lake, ignore_errors=True)
        return self.run("ingest", *runs)


@dataclass(frozen=True)
class Bench:
    release: Side
    ours: Side
    folder: Path
    hard_nights: Path
    scale: float
    repeats: int

    def hard(self, kind: str, scale: float = 1) -> list[Path]:
        drop = self.folder / f"{kind}-{scale}"
        command = [sys.executable, str(self.hard_nights), kind, str(drop), "--scale", str(self.scale * scale)]
        subprocess.run(command, check=True, capture_output=True)
        return sorted(drop.iterdir())

    def asked_again(self, where: str, question: str, target: str) -> tuple[object, ...]:
        self.ours.ask(question)
        old, new = self.release.ask(question, self.repeats), self.ours.ask(question, self.repeats)
        return (
            f"`{question}` on {where}, asked again",
            old,
            new,
            f"{old.seconds / new.seconds:.1f} times as fast",
            target,
        )

    def first_and_again(self, where: str, runs: Sequence[Path], questions: Sequence[str], target: str) -> Rows:
        """The first question finds nothing stored, and each later one finds what those before it stored."""
        self.release.load(runs)
        self.ours.load(runs)
        for question in questions:
            old, first, again = self.release.ask(question), self.ours.ask(question), self.ours.ask(question)
            result = f"again: {again}, {old.seconds / again.seconds:.1f} times as fast"
            yield f"`{question}` on {where}", old, first, result, target


def sample(bench: Bench) -> Rows:
    runs = sorted((ROOT / "data" / "nightlies").iterdir())
    old, new = (
        median(side.load(runs).seconds + side.ask("check").seconds for _ in range(bench.repeats))
        for side in (bench.release, bench.ours)
    )
    yield (
        "Loading the sample and the first `check`",
        f"{old:.2f} s",
        f"{new:.2f} s",
        f"{new / old:.2f} of the time",
        "1",
    )
    for question in QUESTIONS:
        yield bench.asked_again("the sample", question, "3")


def year(bench: Bench) -> Rows:
    count = max(40, round(365 * bench.scale))
    write_history(drop := bench.folder / "year", nights=count * 8 // 7 + 2 * bench.repeats, cases=100)
    runs = sorted(drop.iterdir())

    def one_more_night(loaded: int) -> float:
        nights = runs[loaded : loaded + bench.repeats]
        return median(bench.ours.run("ingest", night).seconds + bench.ours.ask("check").seconds for night in nights)

    bench.ours.load(runs[:30])
    bench.ours.ask("check")
    after_a_month = one_more_night(30)
    bench.release.load(runs[:count])
    bench.ours.load(runs[:count])
    yield f"The first `check` on {count} runs of 100 cases", "", bench.ours.ask("check"), "", ""
    for question in QUESTIONS:
        yield bench.asked_again(f"{count} runs", question, "3" if question == "diagnose" else "5")
    after_all = one_more_night(count)
    growth = f"{after_all / after_a_month:.2f} times the {after_a_month:.2f} s on 30"
    yield f"One more night and `check`, on {count} runs", "", f"{after_all:.2f} s", growth, "1.5"


def many_tests(bench: Bench) -> Rows:
    where = f"{50_000 * bench.scale:,.0f} tests for 30 nights"
    yield from bench.first_and_again(where, bench.hard("many-tests"), ("check", "report"), "10; 1 GB")


def storm(bench: Bench) -> Rows:
    yield from bench.first_and_again("a fault storm", bench.hard("storm"), ("check", "diagnose", "report"), "1 GB")


def bad_card(bench: Bench) -> Rows:
    where = f"one bad card under {5_000 * bench.scale:,.0f} tests"
    yield from bench.first_and_again(where, bench.hard("bad-card"), ("check", "diagnose"), "1 GB")


def many_faults(bench: Bench) -> Rows:
    bench.ours.load(bench.hard("many-faults", 0.1))
    tenth = bench.ours.ask("diagnose")
    bench.release.load(runs := bench.hard("many-faults"))
    bench.ours.load(runs)
    old, new = bench.release.ask("diagnose"), bench.ours.ask("diagnose")
    work = f"`diagnose` with {1_000 * bench.scale:,.0f} faults and {200_000 * bench.scale:,.0f} allocations"
    yield work, old, new, f"{new.seconds / tenth.seconds:.1f} times the time of a tenth", "12; 1 GB"


PARTS: dict[str, Callable[[Bench], Rows]] = {
    part.__name__.replace("_", "-"): part for part in (sample, year, many_tests, storm, bad_card, many_faults)
}


def _installed(source: Path, folder: Path) -> Side:
    for name, package in (("kdump_etl", ""), ("pipelines", "pipelines"), ("sql", "sql")):
        shutil.copytree(source / name, folder / "kdump_etl" / package)
    compileall.compile_dir(folder, quiet=1)
    return Side(folder, folder / "lake")


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--hard-nights", required=True, type=click.Path(exists=True, path_type=Path), help="Their generator.")
@click.option("--release", default="3697aed", show_default=True, help="The commit to run beside this checkout.")
@click.option("--scale", default=1.0, show_default=True, help="Multiplies the runs, tests and faults.")
@click.option("--repeats", default=3, show_default=True, help="Runs of each command that is quick.")
def main(names: tuple[str, ...], hard_nights: Path, release: str, scale: float, repeats: int) -> None:
    with tempfile.TemporaryDirectory(prefix="kdump-bench-") as name:
        folder = Path(name)
        archive = subprocess.run(["git", "-C", ROOT, "archive", release], check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder / "source", filter="data")
        sides = _installed(folder / "source", folder / "release"), _installed(ROOT, folder / "ours")
        click.echo("| Work | Release | This checkout | Result | Target |\n|---|---|---|---|---|")
        for part in names or PARTS:
            for row in PARTS[part](Bench(*sides, folder, hard_nights, scale, repeats)):
                click.echo(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()
