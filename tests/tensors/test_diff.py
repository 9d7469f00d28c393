"""`tensor_diff`, `first_divergence` and `golden_diff`, and the quicker path of `kdump diff`."""

import math

import numpy as np
import pytest

from kdump_etl.answers.comparison import errors
from kdump_etl.answers.comparison.diff import Filters, Sides, compare
from kdump_etl.tensors.dtypes import DTYPES
from support.rows import session_of
from support.tensors import session_with, tensor

NAN, INF = np.nan, np.inf


def array(values, dtype):
    return np.array(values, DTYPES[dtype].numpy)


def stats(**figures):
    return {"dtype": "float32", "numel": 4, "shape": [4], "origin": "statistics", **figures}


RANDOM = np.random.default_rng(5).normal(size=(2, 20_001))
#: Reference and tested tensor, each as values or as columns; then what their row must hold.
PAIRS = {
    "metrics": (
        [1, 2, 0, -4],
        [1, 3, 1, -2],
        {
            "status": "different",
            "mismatch_count": 3,
            "first_mismatch_idx": 1,
            "nonfinite_mismatch_count": 0,
            "cosine_similarity": 15 / math.sqrt(21 * 15),
            "max_abs_error": 2,
            "mean_abs_error": 1,
            "max_rel_error": 0.5,
            "accumulated_rel_error": 1,
            "mean_rel_error": 0.25,
            "rel_euclidean_distance": math.sqrt(6 / 21),
            "rms_error": math.sqrt(1.5),
            "mean_a": -0.25,
            "mean_b": 0.75,
            "std_a": np.std([1, 2, 0, -4]),
            "std_b": np.std([1, 3, 1, -2]),
            "kl_divergence": pytest.approx(
                sum(p * math.log(p / q) for p, q in [(3 / 11, 5 / 15), (5 / 11, 6 / 15), (3 / 11, 4 / 15)]), abs=1e-6
            ),
        },
    ),
    "same": ([1, NAN], [1, NAN], {"status": "identical", "reason": None, "max_abs_error": 0, "cosine_similarity": 1}),
    "half_ulp": (array([1, 2], "float16"), array([1.001, 2], "float16"), {"status": "close", "mismatch_count": 0}),
    "single_ulp": ([1, 2], [1.001, 2], {"status": "different"}),
    "tiny": (array([1e-4, 2e-4], "float16"), array([2e-4, 1e-4], "float16"), {"status": "different"}),
    "signed_zero": ([0, 0], [-0.0, 0], {"status": "close", "cosine_similarity": 1, "max_rel_error": 0}),
    "from_zero": ([0, 0], [0, 1], {"status": "different", "cosine_similarity": NAN, "rel_euclidean_distance": 0}),
    "shared_nonfinite": ([NAN, -INF, 1], [NAN, -INF, 1.000001], {"status": "close", "nonfinite_mismatch_count": 0}),
    "new_nonfinite": (
        [1, 2, INF, 4],
        [1, NAN, -INF, 4],
        {"status": "different", "mismatch_count": 2, "nonfinite_mismatch_count": 2, "max_abs_error": 0},
    ),
    "all_nan": ([1, 2], [NAN, NAN], {"status": "different", "max_abs_error": None, "cosine_similarity": None}),
    "int64": (
        array([2**62, -1], "int64"),
        array([2**62 + 1, -1], "int64"),
        {"status": "different", "max_abs_error": 1},
    ),
    "uint64": (array([2**64 - 1], "uint64"), array([2**64 - 4], "uint64"), {"mismatch_count": 1, "max_abs_error": 3}),
    "int64_span": (array([-(2**63), 0], "int64"), array([2**63 - 1, 0], "int64"), {"max_abs_error": 2.0**64}),
    "huge": (
        np.array([1e200, 0]),
        np.array([1e200, 1e200]),
        {"cosine_similarity": 0.5**0.5, "rms_error": 0.5**0.5 * 1e200},
    ),
    "complex": (
        array([1, 1j], "complex64"),
        array([1, 3j], "complex64"),
        {"first_mismatch_idx": 1, "max_abs_error": 2},
    ),
    "int4": (array([1, -8, 3], "int4"), array([1, 7, 3], "int4"), {"max_abs_error": 15, "mismatch_count": 1}),
    "bool": (array([1, 0], "bool"), array([1, 1], "bool"), {"status": "different", "first_mismatch_idx": 1}),
    "narrowed": (RANDOM[0], RANDOM[0].astype(np.float16), {"status": "close", "rtol": 1e-3}),
    "chunks": (
        RANDOM[0],
        np.r_[RANDOM[0, :17_000], RANDOM[1, 17_000:]],
        {"mismatch_count": 3001, "first_mismatch_idx": 17_000},
    ),
    "reshaped": (
        np.zeros((2, 3)),
        np.zeros((3, 2)),
        {"status": "incomparable", "reason": "shape [2, 3] became [3, 2]"},
    ),
    "coordinates": (
        np.zeros((2, 3, 4)),
        np.arange(24.0).reshape(2, 3, 4) // 7 % 3,
        {"first_mismatch_at": [0, 1, 3], "max_error_at": [1, 0, 2], "difference": 1},
    ),
    "empty": (np.zeros(0), np.zeros(0), {"status": "identical"}),
    "empty_retyped": (np.zeros(0), np.zeros(0, np.float16), {"status": "close"}),
    "gone": ([1], None, {"status": "missing", "tensor_id_b": None}),
    "new": (None, [1], {"status": "added", "tensor_id_a": None}),
    "stats_agree": (stats(max_value=4.0, mean_value=2.5), [1, 2, 3, 4], {"status": "close", "max_abs_error": None}),
    "stats_differ": (
        stats(l2_norm=5.0),
        stats(l2_norm=6.0),
        {"status": "different", "reason": "by statistics only: norm"},
    ),
    "stats_absent": (stats(), stats(), {"status": "incomparable"}),
}


@pytest.fixture(scope="module")
def pairs():
    return session_with(
        *(
            tensor(None, name, run_id=run, **side) if isinstance(side, dict) else tensor(side, name, run_id=run)
            for name, (*sides, _) in PAIRS.items()
            for run, side in zip("ab", sides, strict=True)
            if side is not None
        )
    )


def by_name(relation):
    return {row["op_name"]: row for row in relation.to_arrow_table().to_pylist()}


@pytest.fixture(scope="module")
def in_sql(pairs):
    return by_name(pairs.sql("from tensor_diff('a', 'b')"))


@pytest.mark.parametrize("name", PAIRS)
def test_pair(in_sql, name):
    expected = PAIRS[name][2]
    for column, value in expected.items():
        assert in_sql[name][column] == pytest.approx(value, nan_ok=True), column


@pytest.mark.parametrize("batch_bytes", [errors.BATCH_BYTES, 20_000])
def test_numpy_gives_the_rows_of_sql(pairs, in_sql, batch_bytes, monkeypatch):
    monkeypatch.setattr(errors, "BATCH_BYTES", batch_bytes)
    in_numpy = by_name(compare(pairs, Sides("a", "b", "a", "b"), Filters()))
    assert in_numpy.keys() == in_sql.keys()
    for name, row in in_sql.items():
        for column, value in row.items():
            assert in_numpy[name][column] == pytest.approx(value, nan_ok=True), (name, column)


def test_equal_digests_ask_for_no_values(pairs):
    query = """
        with pairs as (from internal.run_pairs('a', 'a')), terms as (from internal.with_terms('pairs'))
        from internal.pair_chunks('terms')
    """
    assert pairs.rows(query) == []


def test_without_values_moved_elements_still_show():
    session = session_with(
        *(tensor([1, 2, 3], "moved"), tensor([3, 2, 1], "moved", run_id="b")),
        *(tensor([1, 2], "rounded"), tensor([1, 2.000001], "rounded", run_id="b")),
        keep_values=False,
    )
    assert session.sql("select op_name, status, reason from tensor_diff('a', 'b')").fetchall() == [
        ("moved", "different", "by statistics only: position sums"),
        ("rounded", "close", "by statistics only"),
    ]


def test_raw_bytes_and_scratch_memory():
    session = session_with(
        *(
            tensor(np.frombuffer(data, np.uint8), role=role, run_id=run, dtype=None, numel=None, shape=None)
            for role in ("tiling", "workspace")
            for run, data in (("a", b"one"), ("b", b"two"))
        )
    )
    assert dict(session.sql("select role, status from tensor_diff('a', 'b')").fetchall()) == {
        "tiling": "different",
        "workspace": "incomparable",
    }
    assert session.rows("from first_divergence('a', 'b')") == []


def chain(run_id, case_name, values, dtype="float32"):
    """Operators op1, op2, ... that each take the previous one's output."""
    for number in range(1, len(values)):
        for role, value in (("input", values[number - 1]), ("output", values[number])):
            yield tensor(array([value, 1], dtype), f"op{number}", role, run_id=run_id, case_name=case_name)


def test_first_divergence_finds_who_made_it():
    tested = {
        "made": [1, 1, 2, 2],
        "fed": [2, 2, 2, 2],
        "noise then bug": [1, 1.000002, 1.000002, 2],
        "magnified": [1, 1.000008, 1.000018, 1.00005],
        "only noise": [1, 1.000002, 1.000002, 1],
    }
    session = session_with(
        *(row for case in tested for row in chain("a", case, [1, 1, 1, 1])),
        *(row for case, values in tested.items() for row in chain("b", case, values)),
    )
    query = "select case_name, op_name, role, status, cause, inputs_equal from first_divergence('a', 'b')"
    assert session.sql(query).fetchall() == [
        ("fed", "op1", "input", "different", "received", False),
        ("made", "op2", "output", "different", "made", True),
        ("magnified", "op1", "output", "close", "made", True),
        ("noise then bug", "op3", "output", "different", "made", False),
    ]


def test_an_operator_whose_terms_cancel_is_not_blamed():
    session = session_with(
        *(tensor([1, 0.9], "sub", "input"), tensor([0.1], "sub")),
        *(tensor([1.000008, 0.9], "sub", "input", run_id="b"), tensor([0.100008], "sub", run_id="b")),
    )
    query = "select status, cause from tensor_diff('a', 'b') where role = 'output'"
    assert session.sql(query).fetchall() == [("different", "received")]


def test_statistics_without_counts():
    sound = stats(max_value=2.0, min_value=-1.0)
    tested = {"same": sound, "nan": stats(min_value=-1.0, nan_count=1), "inf": stats(min_value=-1.0, inf_count=1)}
    session = session_with(
        *(tensor(None, name, "input", **sound) for name in tested),
        *(tensor(None, name, "input", run_id="b", **figures) for name, figures in tested.items()),
    )
    for runs in (["a", "b"], ["b", "a"]):
        assert session.sql("select op_name, status, cause from tensor_diff(?, ?) order by all", runs).fetchall() == [
            ("inf", "different", "received"),
            ("nan", "different", "received"),
            ("same", "close", None),
        ]


def test_fused_operators_pair_by_their_original_names():
    session = session_with(
        *(tensor([1, -2], "net/conv", "input"), tensor([2, -4], "net/conv")),
        *(tensor([2, -4], "net/relu", "input"), tensor([2, 0], "net/relu")),
        tensor([1, -2], "fused", "input", run_id="b"),
        tensor([3, 0], "fused", run_id="b", original_op_name="net/relu"),
        # This one kept the name of its first member.
        tensor([2, 0], "net/conv", run_id="c", original_op_name="net/relu", original_slot=0),
    )
    query = "select op_name, op_name_a, status, cause from tensor_diff('a', ?) where role = 'output' order by status"
    assert session.sql(query, ["b"]).fetchall() == [
        ("fused", "net/relu", "different", "made"),
        ("net/conv", "net/conv", "missing", None),
    ]
    assert session.sql(query, ["c"]).fetchall()[0] == ("net/conv", "net/relu", "identical", None)


def test_golden_diff():
    golden = {"origin": "npy", "is_golden": True, "source": "golden"}
    session = session_with(
        tensor(array([[1, 2], [3, 4]], "float16"), "net/add"),
        tensor(np.array([1, 2, 3, 4.001]), "net_add", **golden),
        *(tensor([1, 5], "y", None, None, origin="npy"), tensor([1, 2], "y", **golden)),
        tensor([1], "y", slot=1, **golden),
        tensor([9, 9], "y", run_id="other"),
    )
    assert session.sql(
        "select run_id, op_name, slot, status, max_abs_error from golden_diff order by all"
    ).fetchall() == [
        ("a", "net/add", 0, "close", pytest.approx(0.001)),
        ("a", "y", 0, "different", 3),
        ("a", "y", 1, "missing", None),
    ]


def test_goldens_under_other_names():
    def saved(case_name, name, **columns):
        return tensor([1], name, None, None, case_name=case_name, source=f"{name}.npy", origin="npy", **columns)

    session = session_with(
        *(saved("prefix", "z", is_golden=True), saved("prefix", "output_z"), saved("prefix", "output_y")),
        *(saved("exact", "z", is_golden=True), saved("exact", "output_z"), tensor([1], "z", case_name="exact")),
        *(saved("only", None, is_golden=True), saved("only", "input_x"), saved("only", "output_z")),
        *(saved("several", None, is_golden=True), saved("several", "output_y"), saved("several", "output_z")),
        *(saved("fused", name, is_golden=True) for name in ("conv", "relu")),
        tensor([1], "conv", slot=1, case_name="fused", original_op_name="relu"),
    )
    assert session.sql("select case_name, golden_source, source from golden_diff order by all").fetchall() == [
        ("exact", "z.npy", "z"),
        ("fused", "conv.npy", None),
        ("fused", "relu.npy", "conv"),
        ("only", "None.npy", "output_z.npy"),
        ("prefix", "z.npy", "output_z.npy"),
        ("several", "None.npy", None),
    ]


def test_an_empty_lake():
    session = session_of()
    for source in ("first_divergence('a', 'b')", "golden_diff", "first_nonfinite", "tensor_history", "nondeterminism"):
        assert session.rows(f"from {source}") == []
