"""`kdump diff` between runs whose names and rounding differ."""

import numpy as np
import pytest

import kdump_etl
from kdump_etl.answers.comparison.map_file import read_map
from kdump_etl.answers.comparison.name_map import mapped_tensors
from kdump_etl.derive.opening import open_session
from support.cli import kdump
from synth.msprobe import call, safetensors_bytes, torch_bytes, write_calls

X, W = np.linspace(1, 2, 8, dtype=np.float32), np.ones(8, np.float32)
NPU, GPU = "NPU.npu_rms_norm.0.forward", "Functional.rms_norm.0.forward"
IN_ORDER = {("input", 0): ("input", 0), ("input", 1): ("input", 1), ("output", 0): ("output", 0)}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    write_calls(folder / "gpu", {GPU: call([X, 8, W], [X]), "Torch.neg.0.forward": call([X], [-X])})
    write_calls(folder / "npu", {NPU: call([X, W], [X * 1.001]), "Torch.neg.0.forward": call([X], [-X])})
    kdump_etl.ingest([folder / "gpu", folder / "npu"], folder / "lake", jobs=1)
    return folder / "lake"


@pytest.fixture(scope="module")
def session(lake):
    return open_session(lake)


def mapped(session, path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = mapped_tensors(session, read_map(path), "gpu", "npu").to_pylist()
    assert {(row["op_name"], row["op_name_a"]) for row in rows} == {(NPU, GPU)}
    return {(row["role"], row["slot"]): (row["role_a"], row["slot_a"]) for row in rows}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("m.csv", f'Our map\r\n\r\nNPU;GPU\r\n"{NPU.lower()}"; {GPU};a note\r\n'.encode("utf-16"), IN_ORDER),
        ("m.csv", f"```\nReference,Tested\n{GPU},{NPU}\n```", IN_ORDER),
        ("m.yaml", "npu.npu_rms_norm: Functional.rms_norm", IN_ORDER),
        ("m.yaml", f"{NPU}.input.1: {GPU}.input.2", {("input", 1): ("input", 1)}),
        ("m.csv", f"rank0/step0/{NPU.replace('.', '_')}/output0#0,{GPU}.output.0", {("output", 0): ("output", 0)}),
        (
            "m.yaml",
            "- {ms_api: NPU.npu_rms_norm, pt_api: Functional.rms_norm, ms_args: [1], pt_args: [0]}",
            {("input", 1): ("input", 0), ("output", 0): ("output", 0)},
        ),
    ],
)
def test_forms_of_a_map(session, tmp_path, name, content, expected, caplog):
    assert (mapped(session, tmp_path / name, content), caplog.text) == (expected, "")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.csv", f"{GPU},{NPU}", "the other way round"),
        ("m.csv", f"{NPU},Functional.rmsnorm.0.forward", f"the nearest is '{GPU}'"),
        ("m.csv", f"{NPU},{GPU}\n{NPU},", "line 2"),
        ("m.csv", f"{NPU},{GPU}\n{NPU},Torch.neg.0.forward", "two references"),
        ("m.csv", f"tested,reference\n{NPU},", "line 2: .* has no second name"),
        ("m.yaml", "a: [b", "is not YAML"),
        ("m.csv", "", "holds no pair"),
    ],
)
def test_a_map_that_cannot_be_used(session, tmp_path, name, content, message):
    with pytest.raises(kdump_etl.KdumpError, match=message):
        mapped(session, tmp_path / name, content)


def test_without_a_map_the_nearest_names_are_suggested(lake):
    result = kdump("diff", "gpu", "npu", "--lake", lake, "--exit-code")
    assert (result.status, f"  {NPU}, {GPU}\n" in result.out, "Only 2 of 5" in result.out) == (1, True, True)


def test_tolerances_and_the_exit_code(lake, tmp_path):
    (tmp_path / "map.csv").write_text(f"{NPU},{GPU}\n")
    arguments = ("diff", "gpu", "npu", "--lake", lake, "--map", tmp_path / "map.csv", "--exit-code", "--format", "json")
    strict, loose = kdump(*arguments), kdump(*arguments, "--rtol", "0.01")
    first = strict.json[0]
    assert (strict.status, first["op_name"], first["op_name_a"], first["cause"]) == (1, NPU, GPU, "made")
    assert (loose.status, {row["status"] for row in loose.json}) == (0, {"close", "identical"})
    assert kdump(*arguments, "--atol", "-1").status == 2


def test_two_files_of_named_tensors_pair_by_name(tmp_path):
    (tmp_path / "golden.safetensors").write_bytes(safetensors_bytes({"x": X, "w": W}))
    (tmp_path / "out.pt").write_bytes(torch_bytes({"w": W, "x": -X}))
    rows = kdump("diff", tmp_path / "out.pt", tmp_path / "golden.safetensors", "--format", "json").json
    assert [(row["op_name"], row["status"]) for row in rows] == [("x", "different"), ("w", "identical")]


def test_a_damaged_dump_is_no_agreement(tmp_path):
    for run in "ab":
        (tmp_path / run).mkdir()
        (tmp_path / run / "x.pt").write_bytes(torch_bytes(X))
        (tmp_path / run / "w.pt").write_bytes(torch_bytes(W)[:200])
    result = kdump("diff", tmp_path / "a", tmp_path / "b", "--exit-code")
    said = " ".join(result.out.split())  # Where the line wraps depends on the length of the paths.
    assert (result.status, "1 identical" in said, "'w.pt' is damaged, so" in result.err) == (2, True, True)
