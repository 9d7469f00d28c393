"""Loading a profile and a year of runs, and passes that find nothing new."""

from benchmarks import inputs_profiles
from benchmarks.bench import ROOT, Bench, Rows, beside, beside_a_tenth
from synth.history import write_history


def profiles(bench: Bench) -> Rows:
    count = bench.scaled(1_000_000)
    cost = bench.ingest(inputs_profiles.one_large_profile(bench.fresh("run"), count))
    yield f"A profile of {count:,} launches in 46 columns", cost, "", f"{count / cost.seconds:,.0f} launches/s"
    yield "`kdump diff --kernels` of it with itself", bench.ask("diff", "--kernels", "run", "run"), "", ""


def year_of_runs(bench: Bench) -> Rows:
    write_history(drop := bench.fresh("drop"), nights=bench.scaled(400), cases=100)  # Some nights have no run.
    runs = sorted(drop.iterdir())[: bench.scaled(365)]
    tenth, first = bench.ingest(*runs[: max(1, len(runs) // 10)]), bench.ingest(*runs)
    yield beside_a_tenth(f"{len(runs)} runs of 100 cases", first, tenth)
    again, start_up = bench.ask("ingest", *runs), bench.ask("ingest", runs[0])
    share = (again.seconds - start_up.seconds) / (first.seconds - start_up.seconds)
    yield "A second pass over them", again, f"start-up: {start_up.seconds:.2f} s", f"{share:.1%} of the first"


def idle_nightly(bench: Bench) -> Rows:
    arguments = ("nightly", ROOT / "data" / "nightlies", "--settle", "0s")
    costs = []
    for side in (bench.ours, bench.release):
        side.run(*arguments, before=side.delete_lake)
        costs.append(side.run(*arguments, repeats=bench.repeats))
    yield beside("`kdump nightly` on the sample, with nothing new", costs[0], "the release", costs[1])


COMPARISONS = (profiles, year_of_runs, idle_nightly)
