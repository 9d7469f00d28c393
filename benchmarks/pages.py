"""How long each page of the dashboard takes to open in Chromium, on a year of generated runs."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from statistics import median
from urllib.parse import urljoin, urlsplit

import click
import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.bench import Bench, Installed, Rows
from kdump_etl import Lake
from kdump_etl.output.dashboard import PAGES
from kdump_etl.output.dashboard.address import Address, url_of
from synth.archives import write_files
from synth.history import write_history
from synth.profiles import Launch, serve_result, write_profile

_AIM_S = 2
_MODELS, _KERNELS, _LAUNCHES = 4, 100, 3
#: How many charts these must show: an empty page would be no measure.
_LEAST_CHARTS = {"tensors": 4, "timing": 2, "memory": 3, "performance": 3}


def year_pages(bench: Bench) -> Rows:
    """The lake is as `kdump nightly` leaves it: loaded, with the verdict reached and the report written."""
    side = Installed(bench.ours.code, bench.year_lake or bench.ours.lake)
    if not side.lake.exists():
        side.load(*_write_year(bench.fresh("drop"), max(40, bench.scaled(365))))
    side.run("report", "-o", bench.folder / "report.html")
    lake = Lake(side.lake)
    [(run_count,)] = lake.sql("select count(*) from runs").fetchall()
    # A run with a fault has something for every page.
    [(run_id,)] = lake.sql("select max(run_id) from faults where not is_stale").fetchall()
    with _dashboard(side) as home, _tab() as tab:
        found = {"/query/": "/query/", "/": url_of("overview", run=run_id)}
        for name in _in_order_of_links(found):
            address = urljoin(home, found[Address(name).path])
            first, *again = (_seconds_to_open(tab, address) for _ in range(1 + bench.repeats))
            if tab.locator(".k-chart").count() < _LEAST_CHARTS.get(name, 0):
                raise click.ClickException(f"{address} lacks charts")
            for link in tab.eval_on_selector_all("a[href^='/']", "links => links.map(a => a.getAttribute('href'))"):
                found.setdefault(urlsplit(link).path, link)
            result = f"{'under' if median(again) < _AIM_S else 'over'} {_AIM_S} s"
            work = f"The page `{name}` on {run_count} runs"
            yield work, f"{median(again):.2f} s", f"the first time: {first:.2f} s", result


def _in_order_of_links(found: dict[str, str]) -> Iterator[str]:
    """Every page, each once a link to it is among those found, which are by path."""
    left = list(PAGES)
    while left:
        if not (name := next((name for name in left if Address(name).path in found), None)):
            raise click.ClickException(f"no page links to {', '.join(left)}")
        left.remove(name)
        yield name


def _write_year(drop: Path, run_count: int) -> list[Path]:
    """100 cases with tensors, spans and allocations, and a job with benchmarks and a profile."""
    run_ids = write_history(drop, nights=run_count * 8 // 7, cases=100).run_ids[:run_count]
    random = np.random.default_rng(0)
    usual_us = random.lognormal(3, 1.2, _KERNELS)
    for run_id in run_ids:
        job, at = drop / run_id / "serve", datetime.fromisoformat(f"{run_id} 03:00")
        launches = [
            Launch(f"Operator{kernel}", usual * random.normal(1, 0.02), step=step)
            for step in range(_LAUNCHES)
            for kernel, usual in enumerate(usual_us)
        ]
        write_profile(job, launches, at, peak_mb=20_000)
        results = [serve_result(f"model-{number}", at, random.normal(20, 0.2)) for number in range(_MODELS)]
        write_files(job, {f"{result['model_id']}.json": json.dumps(result).encode() for result in results})
        write_files(job.parent, {"run.toml": b'host = "npu-host"\nsoc = "910B3"\n'})
    return [drop / run_id for run_id in run_ids]


@contextmanager
def _dashboard(side: Installed) -> Iterator[str]:
    """Its address."""
    command = [sys.executable, "-uPm", "kdump_etl", "dashboard", "--no-browser", "--port=0", f"--lake={side.lake}"]
    environment = os.environ | {"PYTHONPATH": str(side.code)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield next(filter(None, (re.search(r"http://[\d.:]+", line) for line in server.stdout or ())))[0]
        finally:
            server.terminate()


@contextmanager
def _tab() -> Iterator[Page]:
    if not (chromium := shutil.which("chromium")):
        raise click.UsageError("this comparison needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


def _seconds_to_open(tab: Page, address: str) -> float:
    """From a blank page until the whole page is painted."""
    tab.goto("about:blank")
    started = time.perf_counter()
    answer = tab.goto(address, timeout=0)
    tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    seconds = time.perf_counter() - started
    if not answer or not answer.ok:
        raise click.ClickException(f"{address} failed: {tab.inner_text('body')[:2000]}")
    return seconds


COMPARISONS = (year_pages,)
