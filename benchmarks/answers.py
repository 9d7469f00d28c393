"""How fast the answers come, and in how much memory, beside a release."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks.bench import ROOT, Bench, Installed, Row, Rows, beside, beside_a_tenth
from benchmarks.measure import Cost
from synth.history import write_history

_QUESTIONS = {"check": (), "diagnose": (), "report": ("-o", "report.html"), "sql": ("from regressions",)}


def _ask(side: Installed, question: str, repeats: int = 1) -> Cost:
    arguments = (side.lake / word if word.endswith(".html") else word for word in _QUESTIONS[question])
    return side.run(question, *arguments, repeats=repeats)


def _asked_again(bench: Bench, where: str, question: str) -> Row:
    _ask(bench.ours, question)
    old, new = _ask(bench.release, question, bench.repeats), _ask(bench.ours, question, bench.repeats)
    return beside(f"`{question}` on {where}, asked again", new, "the release", old)


def _first_and_again(bench: Bench, where: str, runs: Sequence[Path], questions: Sequence[str]) -> Rows:
    """The first question finds nothing stored, and each later one finds what those before it stored."""
    bench.release.load(*runs)
    bench.ours.load(*runs)
    for question in questions:
        old = _ask(bench.release, question)
        for when in ("the first time", "asked again"):
            yield beside(f"`{question}` on {where}, {when}", _ask(bench.ours, question), "the release", old)


def sample_answers(bench: Bench) -> Rows:
    runs = sorted((ROOT / "data" / "nightlies").iterdir())
    old, new = (
        median(side.load(*runs).seconds + _ask(side, "check").seconds for _ in range(bench.repeats))
        for side in (bench.release, bench.ours)
    )
    work = "Loading the sample and the first `check`"
    yield work, f"{new:.2f} s", f"the release: {old:.2f} s", f"{new / old:.2f} times its time"
    for question in _QUESTIONS:
        yield _asked_again(bench, "the sample", question)


def year_answers(bench: Bench) -> Rows:
    count = max(40, bench.scaled(365))
    write_history(drop := bench.fresh("drop"), nights=count * 8 // 7 + 2 * bench.repeats, cases=100)
    runs = sorted(drop.iterdir())

    def one_more_night(loaded: int) -> float:
        nights = runs[loaded : loaded + bench.repeats]
        return median(bench.ours.run("ingest", night).seconds + _ask(bench.ours, "check").seconds for night in nights)

    bench.ours.load(*runs[:30])
    _ask(bench.ours, "check")
    after_a_month = one_more_night(30)
    bench.release.load(*runs[:count])
    bench.ours.load(*runs[:count])
    yield f"The first `check` on {count} runs of 100 cases", _ask(bench.ours, "check"), "", ""
    for question in _QUESTIONS:
        yield _asked_again(bench, f"{count} runs", question)
    after_all = one_more_night(count)
    work, growth = f"One more night and `check`, on {count} runs", f"{after_all / after_a_month:.2f} times the time"
    yield work, f"{after_all:.2f} s", f"on 30 runs: {after_a_month:.2f} s", growth


def many_tests_answers(bench: Bench) -> Rows:
    where = f"{bench.scaled(50_000):,} tests for 30 nights"
    yield from _first_and_again(bench, where, bench.hard_night("many-tests"), ("check", "report"))


def storm_answers(bench: Bench) -> Rows:
    yield from _first_and_again(bench, "a fault storm", bench.hard_night("storm"), ("check", "diagnose", "report"))


def bad_card_answers(bench: Bench) -> Rows:
    where = f"one bad card under {bench.scaled(5_000):,} tests"
    yield from _first_and_again(bench, where, bench.hard_night("bad-card"), ("check", "diagnose"))


def many_faults_answers(bench: Bench) -> Rows:
    bench.ours.load(*bench.hard_night("many-faults", 0.1))
    tenth = _ask(bench.ours, "diagnose")
    runs = bench.hard_night("many-faults")
    bench.release.load(*runs)
    bench.ours.load(*runs)
    old, new = _ask(bench.release, "diagnose"), _ask(bench.ours, "diagnose")
    work = f"`diagnose` with {bench.scaled(1_000):,} faults and {bench.scaled(200_000):,} allocations"
    yield beside(work, new, "the release", old)
    yield beside_a_tenth(work, new, tenth)


COMPARISONS = (sample_answers, year_answers, many_tests_answers, storm_answers, bad_card_answers, many_faults_answers)
