"""A night's regressions by cause: generated nights of every kind of cause, and what must not merge."""

from datetime import datetime, timedelta

import pytest

from benchmarks.incidents import faults_of
from kdump_etl import Lake, ingest
from support.cli import kdump
from synth import results
from synth.archives import write_files
from synth.incident_nights import write_series
from synth.logs import Fault, HostLog
from synth.results import Result

PLANTED = {
    "tests": ["import_error", "assertion", "assertion", "rejected_argument", "rejected_argument", "out_of_memory"],
    "devices": ["kernel_fault", "unnamed_kernel", "unnamed_kernel", "bad_card", "nan", "nan"],
    "jobs": ["lost_job", "dead_job", "silent_rank"],
}
NAMES = [f"tests/test_{module}.py::test_{name}" for module in "ab" for name in "xyz"]
KEY_ERROR = "KeyError: 'labels'"


def failing(names, message=KEY_ERROR, but=()):
    return [Result(name, "failed" if name in names else "passed", message=message) for name in NAMES if name not in but]


def write_nights(drop, suite, *nights):
    for number, found in enumerate(nights):
        facts = f'suite = "{suite}"\nstarted_at = 2026-03-0{number + 1}T02:00:00Z\n'
        files = {"run.toml": facts, "ops/console.log": found if isinstance(found, str) else results.console(found)}
        write_files(drop / f"{suite}-{number}", {name: text.encode() for name, text in files.items()})


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    drop, lake = tmp_path_factory.mktemp("drop"), tmp_path_factory.mktemp("lake")
    series = [
        write_series(drop, name, seed=seed, tests=36, kinds=kinds) for seed, (name, kinds) in enumerate(PLANTED.items())
    ]
    well = failing([])
    write_nights(drop, "life", well, failing(NAMES[:2]), failing(NAMES[:3]), well, failing(NAMES[4:]))
    write_nights(drop, "unrun", well, failing(NAMES[:1]), failing([], but=NAMES[:1]))
    module = Result("tests/test_a.py", "error", message="ImportError: cannot import name 'rope'")
    write_nights(drop, "module", well, well, [module, *failing([], but=NAMES[:3])])
    cut = "".join(results.console(well).splitlines(keepends=True)[:5])
    write_nights(drop, "killed", well, well, cut)
    at = datetime(2026, 3, 3, 2) + timedelta(minutes=5)
    HostLog(77, at).fault(Fault("Lone_" + "a1" * 16 + "_0")).write(drop / "killed-2/ops/log")
    ingest(sorted(drop.iterdir()), lake, jobs=1)
    return lake, series


@pytest.fixture(scope="module")
def incidents(loaded):
    columns = "run_id, status, kind, case_count, since_run_id, incident_id, title"
    query = f"select {columns} from incidents order by run_id, place"
    rows = Lake(loaded[0]).sql(query).fetchall()
    return lambda prefix: [row for row in rows if row[0].startswith(prefix)]


def test_each_planted_cause_is_one_incident_with_its_tests_and_keeps_its_id(loaded):
    lake, series = loaded
    assert [failed for _, failed in faults_of(Lake(lake), series)] == [[]] * len(PLANTED)


def test_an_incident_spreads_is_fixed_and_comes_back_under_one_id(incidents):
    assert [(run, status, count, since) for run, status, _, count, since, *_ in incidents("life")] == [
        ("life-1", "new", 2, "life-1"),
        ("life-2", "ongoing", 3, "life-1"),
        ("life-3", "fixed", 3, "life-1"),
        ("life-4", "back", 2, "life-4"),
    ]
    assert len({row[5] for row in incidents("life")}) == 1


def test_a_test_that_did_not_run_is_not_fixed(incidents):
    assert [row[:3] for row in incidents("unrun")] == [
        ("unrun-1", "new", "case_failed"),
        ("unrun-2", "new", "case_missing"),
    ]


def test_a_module_that_cannot_be_imported_explains_its_missing_tests(incidents):
    [(*_, title)] = incidents("module")
    assert "cannot import name 'rope'" in title


def test_a_job_that_a_fault_killed_is_that_faults_incident(incidents):
    assert [row[:3] for row in incidents("killed")] == [("killed-2", "new", "new_fault")]


def test_check_gives_a_line_for_each_cause_worst_first_and_its_rows_have_the_ids(loaded, incidents):
    result = kdump("check", "tests-2", "--lake", loaded[0], "--format", "json")
    headline, *lines = result.err.splitlines()
    assert headline.startswith("tests-2 (tests): 6 incidents (")
    assert sum(line.startswith("  new ") for line in lines) == 6
    counts = [row[3] for row in incidents("tests-2")]
    assert counts == sorted(counts, reverse=True)
    assert {row["incident_id"] for row in result.json} == {row[5] for row in incidents("tests-2")}


def test_diagnose_opens_with_the_same_incidents(loaded, incidents):
    opening = kdump("diagnose", "tests-2", "--lake", loaded[0]).out.split("\n\n")
    assert opening[0].startswith("6 causes. The worst: ")
    assert all(row[5] in opening[1] for row in incidents("tests-2"))
