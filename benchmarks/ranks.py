"""How often `ranks` names the rank at fault in generated jobs, and how long a large job takes.

python -m benchmarks.ranks --seeds 100 120 [--ascend-fd MIND_CLUSTER/component/ascend-faultdiag/src]
"""

import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

import click

from kdump_etl import Lake, ingest
from synth.rank_failures import EARLIER_PIDS, SCENARIOS, Planted, write_job

ANSWERS = ("right", "nobody", "wrong")


def judge(planted: Planted, named: Iterable[int | None]) -> str:
    """An answer is wrong if it holds any rank that is not at fault."""
    ranks = set(named)
    return "nobody" if not ranks else "right" if ranks <= planted.culprits else "wrong"


def roots_by_run(lake: Path) -> dict[str, list[int | None]]:
    query = "select run_id, list(rank) from ranks where state = 'root' group by run_id"
    return defaultdict(list, Lake(lake).sql(query).fetchall())


def ascend_fd_roots(job: Path) -> list[int | None]:
    """The ranks that the vendor's library blames. Like its command, it is given the job's last program only."""
    parser_of = import_module("ascend_fd.pkg.parse.root_cluster.parser").PidFileParser
    worker_of = import_module("ascend_fd.pkg.diag.root_cluster.rc_diag_job").RCDiagWorker
    saver = import_module("ascend_fd.pkg.parse.parser_saver").ParsedDataSaver("", {})
    import_module("ascend_fd.pkg.diag.root_cluster.utils").ErrorChecker.timeout_error_info_map = {}
    parsed: dict[str, dict[str, object]] = defaultdict(dict)
    rank_of: dict[str, int] = {}
    texts: dict[tuple[str, str], str] = defaultdict(str)
    for path in sorted(job.rglob("*.log"), key=lambda path: ("debug" in path.parts, "plog" not in path.parts)):
        texts[path.relative_to(job).parts[0], re.split("[-_]", path.name)[1]] += path.read_text()
    for (server, pid), text in texts.items():
        parser = parser_of(pid, {})
        parser.parse_log(text.splitlines(keepends=True))
        if int(pid) < EARLIER_PIDS and (result := parser.get_result()):
            result.tls_status = next(iter(re.findall(r"TLS SWITCH \((\d)", text)), "")
            parsed[server][pid] = result.to_dict()
            if found := re.search(r"Entry-HcclCommInit.*? rank\[(\d+)\]", text):
                device = result.base.phy_device_id
                rank_of[f"{server} device-{device}"] = int(found[1])
    config = import_module("ascend_fd.model.cfg").DiagCFG("", "", "", saver)
    blamed = worker_of(config, sdk_input=parsed).start_job().root_cause_device
    if blamed == ["ALL Device"]:
        return list(rank_of.values())
    # It also names a peer by its address, or by its rank in a group, where it has no log of it.
    return [
        rank_of[name] if name in rank_of else int(name.split()[-1][5:])
        for name in blamed
        if name in rank_of or " rank-" in name
    ]


def _rows_of(planted: Planted) -> list[str]:
    totals = ["~ all that can be named", *["~ of those, before 2026"] * (planted.year < 2026)]
    return [planted.scenario, *(totals if planted.is_nameable else ["~ the rest"])]


def _time_large_job(size: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        for scenario in ("silent_rank", "link_chain"):
            job, lake = Path(name, scenario), Path(name, f"{scenario}-lake")
            planted = write_job(job, scenario, seed=0, size=size)
            wall, cpu = time.perf_counter(), time.process_time()
            ingest(job, lake, jobs=1)
            loaded_s = time.process_time() - cpu
            answer = judge(planted, roots_by_run(lake)[scenario])
            click.echo(
                f"{size} ranks, {scenario}: {answer}; {time.perf_counter() - wall:.1f} s, of CPU {loaded_s:.1f} s to"
                f" load and {time.process_time() - cpu - loaded_s:.1f} s to conclude"
            )


@click.command(help=__doc__)
@click.option("--seeds", type=(int, int), default=(100, 110), help="The first seed, and the one after the last.")
@click.option("--large", default=1024, help="The ranks of the job that is timed; 0 for none.")
@click.option("--ascend-fd", type=click.Path(exists=True), help="The folder that holds the package ascend_fd.")
def main(seeds: tuple[int, int], large: int, ascend_fd: str | None) -> None:
    tools = ("kdump", "ascend-fd") if ascend_fd else ("kdump",)
    sys.path += [ascend_fd] if ascend_fd else []
    scores: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as name:
        jobs = {
            (job := Path(name, "drop", f"{scenario}-{seed}")): write_job(job, scenario, seed=seed)
            for scenario in SCENARIOS
            for seed in range(*seeds)
        }
        ingest(list(jobs), Path(name, "lake"), jobs=1)
        roots = roots_by_run(Path(name, "lake"))
        for job, planted in jobs.items():
            for tool in tools:
                answer = judge(planted, roots[job.name] if tool == "kdump" else ascend_fd_roots(job))
                for row in _rows_of(planted):
                    scores[row][tool, answer] += 1
    click.echo(f"{'right / nobody / wrong':<28}" + "".join(f"{tool:>18}" for tool in tools))
    for row, score in sorted(scores.items()):
        cells = (" / ".join(str(score[tool, answer]) for answer in ANSWERS) for tool in tools)
        click.echo(f"{row:<28}" + "".join(f"{cell:>18}" for cell in cells))
    if large:
        _time_large_job(large)


if __name__ == "__main__":
    main()
