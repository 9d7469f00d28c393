"""Two runs of a Megatron job and one of Llama 2, as msprobe wrote them."""

import json

import pytest

import kdump_etl
from support.cli import kdump


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "samples/msprobe/expected.json").read_text())


@pytest.fixture(scope="module")
def folder(shared, tmp_path_factory):
    folder, samples = tmp_path_factory.mktemp("msprobe"), shared / "samples/msprobe"
    kdump_etl.ingest([samples / "run_a", samples / "run_b"], folder, jobs=1)
    kdump_etl.ingest(samples / "llama2", folder, suite="llama2", jobs=1)
    return folder


@pytest.fixture(scope="module")
def lake(folder):
    lake = kdump_etl.Lake(folder)
    lake.sql("create temp table pair as from tensor_diff('run_a', 'run_b')")
    return lake


def test_calls_tensors_and_checksums(lake, expected):
    pair, llama2 = expected["pair"], expected["llama2"]
    assert lake.sql(
        "select count(distinct op_name), count(*) from tensors group by run_id order by run_id"
    ).fetchall() == [
        (llama2["calls"], llama2["tensors"]),
        *[(pair["calls"], pair["tensors"])] * 2,
    ]
    query = """
        with sides as (select *, (min_value, max_value, mean_value, l2_norm) as figures from tensors)
        select
            count(*), count_if(a.checksum <> b.checksum), count_if(a.figures is not distinct from b.figures),
            count_if(b.op_name like '%parameters_grad')
        from pair join sides as a on a.tensor_id = tensor_id_a join sides as b on b.tensor_id = tensor_id_b
        where status <> 'identical'
    """
    differing = pair["tensors_with_different_checksums"]
    assert lake.sql(query).fetchall() == [
        (differing, differing, pair["of_which_statistics_are_equal"], pair["of_which_parameter_gradients"])
    ]


def test_the_collective_is_first_and_nothing_is_proven(lake, expected):
    pair = expected["pair"]
    call, output = pair["first_call_equal_inputs_different_output"], pair["first_differing_output"]
    [(*first, id_a, id_b)] = lake.sql(
        "select op_name, argument, inputs_equal, cause, tensor_id_a, tensor_id_b "
        "from first_divergence('run_a', 'run_b')"
    ).fetchall()
    assert first == [call, output["tensor"], True, "unknown"]
    checksums = lake.sql("select checksum from tensors where tensor_id in (?, ?) order by run_id", [id_a, id_b])
    assert checksums.fetchall() == [(f"crc32:{md5}",) for md5 in output["md5"]]
    culprits = lake.sql("select op_name, is_proven, reason from culprits('run_a', 'run_b') order by place").fetchall()
    assert culprits[0][:2] == (call, pair["cause_is_proven"])
    assert all(name.startswith("Distributed.") and "ranks 1 to 7" in reason for name, _, reason in culprits)
    assert lake.sql("select op_name from pair where cause = 'made' or is_proven").fetchall() == []


def test_no_operator_makes_a_nan_or_is_called_unrepeatable(lake, expected):
    assert lake.sql("from first_nonfinite").fetchall() == lake.sql("from nondeterminism").fetchall() == []
    # msprobe's `Norm` is not finite for each of them, and is then null.
    query = """
        select run_id, op_name, argument, is_leftover from tensors
        where l2_norm is null and numel > 0 and dtype like '%float%' order by run_id, execution_no
    """
    listed = {"llama2": expected["llama2"]["nonfinite_tensors"]}
    listed |= dict.fromkeys(("run_a", "run_b"), expected["pair"]["nonfinite_tensors_in_each_run"])
    assert lake.sql(query).fetchall() == [(run, it["call"], it["tensor"], True) for run in listed for it in listed[run]]


@pytest.mark.parametrize("command", [("diff", "run_a", "run_b"), ("check", "run_b")])
def test_commands_name_the_collective_and_what_is_missing(folder, expected, command):
    out = kdump(*command, "--lake", folder).out
    opening = " ".join(out.partition("\n\nrun_b against")[0].split())
    assert expected["pair"]["first_call_equal_inputs_different_output"] in opening
    assert "ranks 1 to 7" in opening
    for name in ("made the difference", *expected["pair"]["must_not_blame"], "rms_norm", "parameters_grad"):
        assert name not in opening
    assert command[0] == "check" or max(map(len, out.splitlines())) <= 80
