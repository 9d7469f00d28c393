import pytest

from kdump_etl import ingest
from kdump_etl.intake.cases import case_name
from kdump_etl.intake.names import without_archive_suffix
from support.runs import column, dump, write


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        ("", ""),
        ("add", "add"),
        ("ops/add_fp16/dump/20260304023000", "ops/add_fp16"),
        ("add/printf/20260304023000", "add"),
        ("add/Logs/debug/plog", "add"),
        ("add/ascend/log/run/device-0", "add"),
        ("ascend/log/debug/plog", ""),
        ("net/20260304023000/0/resnet/1/5", "net"),
        ("net/dump/5/20260304023000/0", "net"),
        ("cases/007/20260304023000/0", "007"),
        ("net/rank_0/Net/0/3", "net"),
        ("net/step0/rank1", "net"),
        ("add/extra-info/data-dump/0", "add"),
        ("add/asys_output_20250508095626087/dfx/log/host", "add"),
        ("collected-logs/node0/root/ascend/log/debug/plog", ""),
        ("collected-logs/node0/var/log", ""),
        ("collected-logs/node0/add/rank3/ascend/log", "add"),
        ("20260304023000/add/plog", "add"),
        ("add_2026-03-04_02-30-00_pid4411", "add"),
        ("add_1772591400_fp16", "add_fp16"),
        ("matmul_20480128", "matmul_20480128"),
        ("add_20260304_023000_123456", "add"),
        ("main-20260304-0230-21234567890-1/add", "main/add"),
        ("add/2026-03-04/02-30-00", "add"),
        ("add/16_16_32", "add/16_16_32"),
        ("add/attempt-2/plog", "add"),
        ("retry", ""),
        ("pytest-of-ci/pytest-12/test_add0", "test_add0"),
        ("error-logs-regular-1.zip", ""),
        ("test-reports-regular-1.zip/junit_xmls.tar.gz/junit_xmls", ""),
        ("test_log", "test_log"),
        ("shard-2/add", "add"),
        ("shard-2/ascend/log", ""),
        ("inner.zip/deeper.tar.gz/add/plog", "add"),
        ("ops/add.tar.gz/plog", "ops/add"),
        ("add.tar.gz/add/plog", "add"),
        ("add/logs.tar.gz/plog", "add"),
        ("night.tar.gz/night/add", "add"),
        ("数据 100%=[a]*/..", "数据 100%=[a]*/.."),
    ],
)
def test_case_name(folders, expected):
    steps = tuple((name, without_archive_suffix(name) != name) for name in folders.split("/") if name)
    assert case_name(steps, "night") == expected


def test_a_folder_that_repeats_a_numbered_run_is_no_case():
    assert case_name((("build_77", False), ("add", False)), "build-77") == "add"
    assert case_name((("add", False),), "add") == "add"


def test_a_pattern_overrides_the_rule_and_stays_with_the_run(tmp_path):
    run = write(tmp_path / "night", {"x/t-add.bin": dump(1), "x/other.bin": dump(2)})
    ingest(run, tmp_path / "lake")
    ingest(run, tmp_path / "lake", case_pattern=r"t-(\w+)\.bin")
    write(run, {"x/t-mul.bin": dump(3)})
    ingest(run, tmp_path / "lake")
    assert column(tmp_path / "lake", "select case_name from prints order by message") == ["add", "", "mul"]
