"""The pages of tensors, timing, memory and performance, in a browser."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from kdump_etl import ingest
from support.pages import dashboard
from support.plotted import RUNS, SPAN_COUNT, TENSOR_COUNT, write_plotted_runs


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    root = tmp_path_factory.mktemp("plots")
    ingest(write_plotted_runs(root), root / "lake", jobs=1)
    with dashboard("--lake", root / "lake") as (_, address):
        yield address.rstrip("/")


def section(tab, title):
    return tab.locator("section").filter(has=tab.locator("h2", has_text=re.compile(f"^{title} ")))


def chosen(tab, *names):
    return [tab.locator(f"#choose-{name} summary b").inner_text() for name in names]


def tips(part, marks="a"):
    return part.locator(f".k-chart {marks} > title").all_text_contents()


def rows(part):
    return [row.split("\t") for row in part.locator("tbody tr").all_inner_texts()]


def follow(tab, link):
    with tab.expect_navigation():
        link.click()
    return dict(parse_qsl(urlsplit(tab.url).query))


def assert_readable_on_a_dark_phone(tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    for chart in tab.locator(".k-chart").all():
        boxes = chart.locator(".k-bottom:visible").evaluate_all("all => all.map(one => one.getBoundingClientRect())")
        assert boxes and all(box["height"] >= 11 and 0 <= box["left"] < box["right"] <= 390 for box in boxes)
        edges = [edge for box in sorted(boxes, key=lambda box: box["left"]) for edge in (box["left"], box["right"])]
        assert edges == sorted(edges)
    ink = tab.locator(".k-chart text").first.evaluate("text => getComputedStyle(text).fill")
    assert min(map(int, re.findall(r"\d+", ink))) > 128


def test_tensors_open_on_the_one_that_is_all_nan_and_keep_it_from_run_to_run(tab, home):
    tab.goto(f"{home}/tensors/")
    case, tensor = chosen(tab, "case", "tensor")
    assert (case, tensor.endswith("(all NaN)")) == ("ops: norm", True)
    mean = section(tab, "History").locator(".k-chart").first
    assert mean.locator(".k-bottom").all_text_contents() == [f"05-0{day}" for day in range(6, 0, -1)]
    assert mean.locator("a:has(.k-cross) > title").all_text_contents() == [f"{RUNS[-1]}: all NaN"]
    expect(mean.locator(".k-keys")).to_contain_text("all NaN")
    expect(section(tab, "Histogram")).to_contain_text("all NaN")
    assert section(tab, "Error map").locator("a.k-marked").count() == 16
    assert_readable_on_a_dark_phone(tab)

    follow(tab, section(tab, "Error map").locator(".k-chart a").nth(6))
    assert rows(section(tab, "Elements")) == [["[1, 2]", "NaN", "7", "NaN"]]

    assert follow(tab, mean.locator("a").nth(1))["run"] == RUNS[1]
    assert chosen(tab, "case", "tensor") == [case, tensor.removesuffix(" (all NaN)")]
    expect(section(tab, "Error map")).to_contain_text("equal, bit for bit")
    follow(tab, section(tab, "Histogram").locator(".k-chart a").last)
    assert rows(section(tab, "Elements")) == [["[3, 3]", "16"]]

    with tab.expect_navigation(url=re.compile(f"run={RUNS[-1]}")):  # The second click comes before the first's page.
        tab.locator("#choose-run a").evaluate_all("all => { all[2].click(); setTimeout(() => all[0].click(), 20) }")
    assert chosen(tab, "run", "case", "tensor") == [RUNS[-1], case, tensor]


def test_any_of_many_tensors_can_be_found_and_a_run_without_it_says_so(tab, home):
    tab.goto(f"{home}/tensors/?job=ops&case=add")
    listed = section(tab, "Tensors of this case")
    expect(listed).to_contain_text(f"1–25 of {TENSOR_COUNT:,}")
    expect(tab.locator("#choose-tensor")).to_contain_text(f"400 of {TENSOR_COUNT:,}")
    listed.get_by_role("searchbox").fill(f"desc{TENSOR_COUNT - 1}")
    listed.get_by_role("searchbox").press("Enter")
    expect(listed).to_contain_text("1 of 1 found")
    wanted = follow(tab, listed.locator("tbody a"))["tensor"]
    assert chosen(tab, "tensor") == [wanted]
    follow(tab, tab.get_by_label("Previous run"))
    assert chosen(tab, "run", "case", "tensor") == [RUNS[-2], "ops: add", wanted]
    expect(tab.get_by_role("alert")).to_contain_text(f"{RUNS[-2]} has no tensor")


def test_timing_opens_on_the_slower_span_and_its_slowest_core_is_that_of_the_timeline(tab, home):
    tab.goto(f"{home}/timing/?job=ops")
    assert chosen(tab, "case", "launch") == ["ops: matmul", "1 of 3"]
    assert [tip.partition(";")[0] for tip in tips(section(tab, "Trend"), "a.k-marked")] == [f"{RUNS[-1]}: 16,000"]
    assert rows(section(tab, "Times in this run"))[0][-1] == "worse"
    assert_readable_on_a_dark_phone(tab)
    cores = section(tab, "Slowest core")
    for launch, core, cycles in ((1, "aiv 7", 18000), (2, "aiv 9", 17200)):
        if launch > 1:
            tab.locator("#choose-launch summary").click()
            follow(tab, tab.get_by_role("link", name=f"{launch} of 3"))
        [outlined] = tips(tab, "a:has(.k-outlined)")
        assert outlined.startswith(core) and outlined.endswith(f"{cycles:,} cycles")
        [[_, in_launch, _, told_cycles, _, _, overall, _]] = rows(cores)
        assert (in_launch, told_cycles, overall) == (core, str(cycles), "aiv 9")
        assert ("median over all launches" in cores.inner_text()) == (core != overall)


def test_a_time_under_a_microsecond_has_its_figure(tab, home):
    tab.goto(f"{home}/timing/?job=other&case=tiny&times.find=other+tiny")
    assert tips(section(tab, "Trend"))[0] == f"{RUNS[0]}: 0.0004"
    assert rows(section(tab, "Times in this run"))[0][4:7] == ["0.0004", "0.0004", "us"]


def test_the_last_of_many_spans_is_on_the_last_page(tab, home):
    tab.goto(f"{home}/timing/?job=ops&case=loop&spans.from=4001")
    expect(section(tab, "Timeline")).to_contain_text(f"4,001–{SPAN_COUNT:,} of {SPAN_COUNT:,}")
    assert len(tips(section(tab, "Timeline"))) == SPAN_COUNT - 4000


def test_memory_opens_on_the_leak_and_a_step_leads_to_its_log_line(tab, home):
    tab.goto(f"{home}/memory/")
    assert chosen(tab, "case") == ["ops: leaky"]
    assert [tip.partition(";")[0] for tip in tips(section(tab, "Peaks"), "a.k-marked")] == [f"{RUNS[-1]}: 64"]
    assert [row[1:3] for row in rows(section(tab, "Never freed"))] == [["0x12c000000000", str(64 << 20)]]
    assert_readable_on_a_dark_phone(tab)
    follow(tab, section(tab, "Live bytes").locator(".k-chart a").nth(1))
    [step, _, event, live, *_, line] = rows(section(tab, "Allocations and frees"))[0]
    assert (step, event, live, line) == ("2", "alloc", "96.0 MiB", "2")


def test_performance_opens_on_the_worse_benchmark_and_leads_to_the_kernel_behind_it(tab, home):
    tab.goto(f"{home}/performance/")
    assert chosen(tab, "case", "metric", "reference") == ["serve: chat", "output_throughput", RUNS[-2]]
    pairs = [[metric, *figures] for metric, _, *figures in rows(section(tab, "Two runs side by side"))]
    assert ["mean_tpot_ms", "20", "30", "ms", "50", "lower"] in pairs
    kernels = section(tab, "Kernels side by side")
    assert tips(kernels) == ["300 µs: MatMul, slower kernel, 8,1024"]
    assert_readable_on_a_dark_phone(tab)
    follow(tab, kernels.locator(".k-chart a"))
    assert chosen(tab, "metric", "setting") == ["MatMul", "8,1024, rank 0"]


def test_a_point_of_an_incidents_chart_leads_to_the_same_setting_on_a_good_night(tab, home):
    tab.goto(f"{home}/timing/?job=serve")
    follow(tab, tab.get_by_role("alert").get_by_role("link", name="Incident"))
    follow(tab, tab.locator(".k-chart a").first)
    assert chosen(tab, "run", "case", "metric") == [RUNS[0], "serve: chat", "output_throughput"]
    assert "max_concurrency=64" in chosen(tab, "setting")[0]
