"""Benchmark files, from a folder of nights to what `kdump check` and `kdump report` say."""

import json
import re
from datetime import datetime

import pytest

from kdump_etl import Lake, ingest
from kdump_etl.derive.metric_rules import metric_rules_view
from kdump_etl.errors import KdumpError
from support.cli import kdump
from synth.profiles import Launch, serve_result, write_profile

OWN = "case,metric,value\nown,images_per_s,{}\nown,depth,{}\n"


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """On night 6 a team's own results change. On night 7 the server slows, and a cast appears in its profile."""
    folder = tmp_path_factory.mktemp("benchmarks")
    for night, wobble in enumerate((1, 1.003, 0.998, 1.001, 0.997, 1.002, 1), 1):
        job, at = folder / f"2026-03-0{night}/bench", datetime(2026, 3, night, 2)
        write_profile(job, [Launch("MatMul", 100 * wobble)] * 4 + [Launch("Cast", 50)] * 4 * (night == 7), at)
        result = serve_result("m", at, (30 if night == 7 else 20) * wobble, 200 * wobble)
        host = ("falcon", "osprey", "kite-b")[night % 3]
        (job / "run.toml").write_text(f'host = "{host}.lab.example"')
        (job / f"serve_{host}_{at:%Y%m%d-%H%M%S}.json").write_text(json.dumps(result))
        (job / "own.csv").write_text(
            OWN.format(500 * wobble, 3) + "own,gone_ms,4\n" if night < 6 else OWN.format(600, 90)
        )
    ingest(sorted(folder.iterdir()), folder / "lake", jobs=1)
    return folder / "lake"


def test_an_improvement_passes_and_what_was_not_judged_is_said(lake):
    result = kdump("check", "2026-03-06", "--lake", lake)
    said = " ".join(result.out.split())
    assert result.status == 0
    assert "Improved: bench: own images_per_s by 20%." in said
    assert "1 metric that earlier runs had and this run does not (bench: own gone_ms)" in said
    assert "1 metric with no direction; set `better` to higher or lower in settings.toml (bench: own depth)" in said


def test_a_throughput_that_fell_by_a_third_fails_and_names_the_kernel(lake):
    result = kdump("check", "--lake", lake)
    said = " ".join(result.out.split())
    assert (result.status, "output_throughput fell 32%" in said, "kernel Cast (new cast) has 100%" in said) == (
        1,
        True,
        True,
    )
    assert Lake(lake).sql("select kind, case_name from regressions order by all").fetchall() == [
        ("metric_worse", "serve"),
        ("slower", ""),
    ]


def test_the_report_charts_metrics_and_kernels(lake, tmp_path):
    assert kdump("report", "-o", tmp_path / "report.html", "--lake", lake).status == 0
    titles = re.findall("<figcaption>(.*?)</figcaption>", (tmp_path / "report.html").read_text())
    expected = {"output_throughput, tokens/s", "bench: own depth, not judged", "bench MatMul, us, 8,64, rank 0"}
    assert expected <= set(titles)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('[[metric]]\nname = "a"\nbeter = "lower"', "metric 1: there is no key 'beter'; the nearest is better"),
        ('[[metric]]\nbetter = "up"', "better must be higher, lower or neither"),
        ('[[metric]]\nthreshold = "much"', "threshold must be a share of the usual value"),
        ('[[metric]]\nname = "a"', "it gives neither better nor threshold"),
        ('[metric.a]\nbetter = "lower"', r"write it as a line \[\[metric\]\]"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_cause(tmp_path, entry, message):
    (tmp_path / "settings.toml").write_text(entry)
    with pytest.raises(KdumpError, match=message):
        metric_rules_view(tmp_path)
