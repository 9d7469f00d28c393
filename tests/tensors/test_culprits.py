"""Who is to blame, in generated msprobe dumps: one lake, with a case for each story."""

import json

import ml_dtypes
import numpy as np
import pytest

import kdump_etl
from benchmarks.culprits import outcomes
from support.cli import kdump
from synth.msprobe import call, collective, entry, write_calls
from synth.planted import BUGS, Network

X = np.linspace(-3, 5, 64, dtype=np.float32).reshape(8, 8)
NAN = np.full_like(X, np.nan)
STORIES = {}


def story(write):
    """`write(folder, bad)` dumps the reference, or with `bad` the tested run."""
    STORIES[write.__name__] = write


def reduction(folder, *, ranks=(0, 1, 2), sent_by_2=X, error=0):
    for rank in ranks:
        sent = sent_by_2 if rank == 2 else X
        total = 2 * X + sent_by_2 + error
        # The last rank has more calls, so its own come later in the files than the others' collective.
        calls = {f"Torch.abs.{n}.forward": call([X], [abs(X)]) for n in range(3 * (rank == 2))}
        calls["Torch.mul.0.forward"] = call([X, 1.0], [sent])
        calls["Distributed.all_reduce.0.forward"] = collective([sent], [total], [0, 1, 2])
        calls["Torch.neg.0.forward"] = call([total], [-total])
        write_calls(folder, calls, rank=rank)


@story
def sender(folder, bad):
    reduction(folder, sent_by_2=X * (1 + bad))


@story
def nan_sender(folder, bad):
    reduction(folder, sent_by_2=NAN if bad else X)


@story
def absent_nan_sender(folder, bad):
    reduction(folder, ranks=(0, 1), sent_by_2=NAN if bad else X)


@story
def guilty_collective(folder, bad):
    reduction(folder, error=int(bad))


@story
def pipeline(folder, bad):
    y = X * (1 + bad)
    first = {"Torch.mul.0.forward": call([X, 1.0], [y]), "Distributed.send.0.forward": call([y, 0], [y, 0])}
    write_calls(folder, first, rank=1)
    write_calls(folder, {"Distributed.recv.0.forward": call([NAN], [y, 1], src=1)}, rank=0)


@story
def leftovers(folder, bad):
    junk = NAN if bad else X + 9
    for rank in (0, 1):
        calls = {
            "Torch.empty.0.forward": call([], [junk]),
            "Tensor.view.0.forward": call([junk, -1], [junk.ravel()]),
            "Tensor.copy_.0.forward": call([junk, X], [X]),
            "Torch.exp.0.forward": call([X], [X], out=junk),
            "Distributed.broadcast.0.forward": collective([junk if rank else X, 0], [X, 0], [0, 1]),
            "Distributed.all_gather.0.forward": call([], [X, [X, X]], tensor=X, tensor_list=[junk, junk]),
            "Distributed.batch_isend_irecv.0.forward": call(
                [[{"tensor": junk, "op": "irecv", "peer": 1 - rank}]],
                [[{"tensor": X, "op": "irecv", "peer": 1 - rank}]],
            ),
        }
        write_calls(folder, calls, rank=rank)


@story
def wobble_then_bug(folder, bad):
    x = X.astype(np.float16)
    y = np.nextafter(np.nextafter(x, np.float16(9)), np.float16(9)) if bad else x
    z = y.copy()
    z[2, 3] += bad
    calls = {
        "Torch.abs.0.forward": call([x], [y]),
        "Functional.gelu.0.forward": call([y], [z]),
        "Module.mlp.MLP.forward.0": call([x], [z]),
        "Module.mlp.MLP.parameters_grad": {"weight": [z]},
        "Torch.neg.0.forward": call([z], [-z]),
    }
    rank = write_calls(folder, calls, mode="statistics", saves=True)
    frames = [
        "File /env/site-packages/torch/nn/act.py, line 9, in forward, \n x",
        "File mlp.py, line 42, in run, \n f(x)",
    ]
    (rank / "stack.json").write_text(json.dumps({"0": [["Functional.gelu.0.forward"], frames]}))
    (rank / "construct.json").write_text(json.dumps({"Functional.gelu.0.forward": "Module.mlp.MLP.forward.0"}))


@story
def other_argument(folder, bad):
    write_calls(folder, {"Torch.mul.0.forward": call([X, 1.0 + bad], [X * (1 + bad)])})


@story
def dropout(folder, bad):
    write_calls(folder, {"Functional.dropout.0.forward": call([X, 0.5], [np.triu(X) if bad else np.tril(X)])})


@story
def backward(folder, bad):
    calls = {"Torch.sin.0.forward": call([X], [X]), "Torch.sin.0.backward": {"input": [X], "output": [X + bad]}}
    write_calls(folder, calls)


@story
def backward_of_other_data(folder, bad):
    calls = {"Torch.sin.0.forward": call([X + bad], [X]), "Torch.sin.0.backward": {"input": [X], "output": [X + bad]}}
    write_calls(folder, calls)


@story
def backward_of_another_output(folder, bad):
    calls = {"Torch.exp.0.forward": call([X], [X + bad]), "Torch.exp.0.backward": {"input": [X], "output": [X + bad]}}
    write_calls(folder, calls)


@story
def dropped_mask(folder, bad):
    write_calls(folder, {"NPU.attention.0.forward": call([X], [X + bad], mask=None if bad else X > 0)})


@story
def swap_that_statistics_miss(folder, bad):
    y = X[::-1] if bad else X
    z = X + 0.1 * (y == 5)
    write_calls(
        folder, {"Torch.abs.0.forward": call([X], [y]), "Torch.mm.0.forward": call([y], [z])}, mode="statistics"
    )


@story
def other_call_of_that_name(folder, bad):
    write_calls(folder, {"Torch.mm.0.forward": call([X * (1 + bad / 4)], [X * (1 + 9 * bad)])})


@story
def statistics(folder, bad):
    write_calls(folder, {"Torch.abs.0.forward": call([X], [X * (1 + bad)])}, mode="statistics")


@story
def xor(folder, bad):
    write_calls(folder, {"Torch.sum.0.forward": call([X], [X[0] + bad])}, mode="xor")


@story
def xor_against_crc(folder, bad):
    write_calls(folder, {"Torch.abs.0.forward": call([X], [X])}, mode="xor" if bad else "md5")


@story
def widened_before_the_checksum(folder, bad):
    x = X.astype(ml_dtypes.bfloat16)
    record = entry(x, "md5") | ({"md5": entry(x.astype(np.float32), "md5")["md5"]} if bad else {})
    write_calls(folder, {f"Torch.abs.{n}.forward": call([record], [record]) for n in range(4)})


@story
def nan_check(folder, bad):
    flags = {"abs": None, "log": int(bad), "neg": int(bad)}
    calls = {f"Torch.{name}.0.forward": call([X], [X]) | {"is_nan": flag} for name, flag in flags.items()}
    write_calls(folder, calls, mode="nan_check")


@story
def reshaped(folder, bad):
    write_calls(folder, {"Torch.cat.0.forward": call([X], [X.reshape(4, 16) if bad else X])})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stories")
    for name, write in STORIES.items():
        for run in "ab":
            write(folder / run / f"is_{name}", run == "b")
    kdump_etl.ingest([folder / "a", folder / "b"], folder / "lake", jobs=1)
    return folder / "lake"


@pytest.fixture(scope="module")
def lake(folder):
    return kdump_etl.Lake(folder)


def by_case(lake, query):
    return {case.removeprefix("is_"): tuple(row) for case, *row in lake.sql(query).fetchall()}


def test_culprits(lake):
    lake.sql("create temp table ranked as from culprits('a', 'b')")
    assert lake.sql("from ranked where case_name = 'is_backward_of_another_output' and place > 1").fetchall() == []
    query = "select case_name, op_type, rank, cause, is_proven from ranked where place = 1"
    assert by_case(lake, query) == {
        "sender": ("mul", 2, "made", True),
        "nan_sender": ("mul", 2, "made", True),
        "absent_nan_sender": ("all_reduce", 0, "unknown", False),
        "guilty_collective": ("all_reduce", 0, "made", True),
        "pipeline": ("mul", 1, "made", True),
        "wobble_then_bug": ("gelu", 0, "made", False),
        "other_argument": ("mul", 0, "unknown", False),
        "dropout": ("dropout", 0, "unknown", False),
        "backward": ("sin", 0, "made", True),
        "backward_of_another_output": ("exp", 0, "made", True),
        "dropped_mask": ("attention", 0, "unknown", False),
        "swap_that_statistics_miss": ("mm", 0, "unknown", False),
        "other_call_of_that_name": ("mm", 0, "unknown", False),
        "statistics": ("abs", 0, "made", False),
        "xor": ("sum", 0, "made", False),
        "nan_check": ("log", 0, "unknown", False),
        "reshaped": ("cat", 0, "made", True),
    }


def test_the_first_divergence_is_followed_back_to_its_rank(lake):
    found = by_case(lake, "select case_name, op_type, rank, role from first_divergence('a', 'b')")
    assert (found["sender"], found["pipeline"]) == (("mul", 2, "output"), ("mul", 1, "output"))
    assert (found["wobble_then_bug"], found["backward_of_other_data"]) == (("abs", 0, "output"), ("sin", 0, "input"))
    assert not found.keys() & {"leftovers", "xor_against_crc"}


def test_first_nonfinite(lake):
    assert by_case(lake, "select case_name, op_type, rank, cause from first_nonfinite") == {
        "nan_sender": ("mul", 2, "made"),
        "absent_nan_sender": ("all_reduce", 0, "unknown"),
        "nan_check": ("log", 0, "made"),
    }


def test_only_known_inputs_show_nondeterminism(lake):
    found = by_case(lake, "select case_name, list(distinct op_type) from nondeterminism where inputs_equal group by 1")
    assert (found["guilty_collective"], found["sender"], found["backward"]) == (
        (["all_reduce"],),
        (["mul"],),
        (["sin"],),
    )
    assert not found.keys() & {"leftovers", "dropout", "other_argument", "absent_nan_sender", "backward_of_other_data"}


def test_a_saved_file_and_its_entry_are_one_tensor(lake):
    query = """
        select op_type, has_values, origin, tensor_id from tensors
        where run_id = 'a' and case_name = 'is_wobble_then_bug' and role = 'output' order by execution_no
    """
    rows = lake.sql(query).fetchall()
    assert [row[:3] for row in rows] == [(op, True, "msprobe") for op in ("abs", "gelu", "MLP", "neg", "MLP")]
    np.testing.assert_array_equal(lake.tensor(rows[0][3]), X.astype(np.float16), strict=True)


def test_diff_leads_with_the_culprit_and_its_source(folder):
    out = kdump("diff", "a", "b", "--lake", folder, "--case", "is_wobble_then_bug").out
    culprit, first = out.partition("\n\n")[0].split("First divergence")
    for part in ("Functional.gelu.0.forward", "at [2, 3]", "Module.mlp.MLP.forward.0", "mlp.py:42 in run: f(x)"):
        assert part in " ".join(culprit.split())
    assert ("Torch.abs.0.forward" in first, "suspect" in out) == (True, False)


def test_the_gate_blames_the_same(lake):
    query = "select case_name, kind, subject from regressions where run_id = 'b'"
    found = by_case(lake, query)
    assert found["sender"] == ("tensor_drift", "rank2/step0/Torch_mul_0_forward/output0#0")
    assert found["nan_sender"] == ("new_nonfinite", "rank2/step0/Torch_mul_0_forward/output0#0")
    details = by_case(lake, "select case_name, detail from regressions where run_id = 'b'")
    assert "holds at least 1 NaN in 64 values" in details["nan_sender"][0]
    assert found["nan_check"] == ("new_nonfinite", "rank0/step0/Torch_log_0_forward/output0#0")
    assert not found.keys() & {"leftovers", "dropout", "other_argument", "xor_against_crc"}


def test_planted_bugs_under_rounding_noise(tmp_path):
    networks = {f"{bug}-net": Network.drawn(seed, bug) for seed, bug in enumerate((*BUGS, None))}
    assert list(outcomes(networks, "values", tmp_path).values()) == ["first"] * len(BUGS) + ["nobody"]
