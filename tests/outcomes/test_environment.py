import pytest

from support.outcomes import decoded
from synth.results import environment, junit

A, B = "a1" * 20, "b2" * 20


def facts(text, name="console.log"):
    """The most trusted value of each fact."""
    rows = sorted(decoded(text, name)["run_facts"], key=lambda row: row["trust"])
    return {row["name"]: row["value"] for row in rows}


@pytest.mark.parametrize("prefix", ["", "2026-03-01T10:00:00.1234567Z ", "job\tstep\t2026-03-01T10:00:00.1234567Z "])
def test_console(prefix):
    text = "".join(prefix + line for line in environment(commit=A).splitlines(keepends=True))
    assert facts(text) == {"cann": "8.3.RC1", "soc": "910B3", "driver": "25.2.0", "commit": A}


@pytest.mark.parametrize("order", [1, -1])
def test_commit_of_the_plugin_wins_and_no_author_is_kept(order):
    blocks = [
        f"==== {title} Git information ====\nBranch: main\nCommit hash: {sha}\n"
        "Author: CI <ci@example.com>\nMessage: fix npu\n"
        for title, sha in (("vLLM", A), ("vLLM-Ascend", B))
    ]
    text = "".join(blocks[::order])
    assert facts(text) == {"commit": B, "commit.vllm": A, "commit.vllm-ascend": B}
    assert "example.com" not in str(decoded(text))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "x.log",
            "vllm 0.11.0+gabcdef1\nvllm_ascend 0.11.1.dev5+g1234abc.d20260301\nnumba 1.0+gfffffff",
            {"commit": "1234abc"},
        ),
        ("x.log", f"[command]/usr/bin/git log -1 --format=%H\n{A}\n", {"commit": A}),
        ("x.log", "Runner name: 'linux-aarch64-a3-2-x'\nMachine name: 'npu-07'\n", {"soc": "A3", "host": "npu-07"}),
        ("x.log", "export SOC_VERSION=ascend910b2\n", {"soc": "910B2"}),
        ("x.log", "image: sglang-cann910\nCANN is ready\nversion=1.2.3\n", {}),
        ("x.log", "version=8.3.RC1\ninnerversion=V100R001C23\n", {"cann": "8.3.RC1", "cann_build": "V100R001C23"}),
        ("runtime/version.info", "Version=7.8.T5.0.B028\nversion_dir=8.2.RC1\n", {"cann": "8.2.RC1"}),
        ("toolkit/version.info", "Version=7.8.T5.0.B028\n", {}),
        ("version.info", "Version=25.2.0\nascendhal_version=7.35.23\n", {"driver": "25.2.0"}),
        ("ascend/driver/version.info", "Version=25.2.0\n", {"driver": "25.2.0"}),
        ("ascend/firmware/version.info", "Version=7.7.0.6.236\n", {}),
        ("software_info.txt", "| driver | 25.2.0 |\n| toolkit | 8.2.RC1 |\n", {"driver": "25.2.0", "cann": "8.2.RC1"}),
        (
            "x.log",
            "| NPU  Name | Health |\n| Chip  Phy-ID | Bus-Id |\n| 0  Ascend910 | OK |\n| 0  0 | 0000 |\n",
            {"soc": "A3"},
        ),
        ("x.log", "| NPU  Name | Health |\n| Chip | Bus-Id |\n| 0  910PremiumA | OK |\n", {"soc": "910PremiumA"}),
        ("x.log", "  NPU Name : 9382\n  Chip Name : Ascend910\n", {"soc": "910_9382"}),
    ],
)
def test_evidence(name, text, expected):
    assert facts(text, name) == expected
    assert decoded(text, name)["kind"] == ("environment" if expected else None)


def test_installed_version_beats_an_assert():
    assert facts(environment() + "[ASSERT] [CANN_VERSION : 8.0.0][TimeStamp : 0] a.h:1: no\n")["cann"] == "8.3.RC1"


def test_junit():
    text = junit([], host="npu-07").replace(
        " />", '><properties><property name="CANN version" value="8.3.RC1"/></properties></testsuite>'
    )
    assert facts(text) == {"host": "npu-07", "cann": "8.3.RC1"}
    assert facts(junit([], host="localhost")) == {}
