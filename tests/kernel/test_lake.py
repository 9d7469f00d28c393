"""Kernel dumps all the way into a lake."""

import ml_dtypes
import numpy as np

import kdump_etl
from synth.kernel import Print, Tensor, fifo_file, fifo_name, large_tensor, launch


def test_values_come_back_bit_for_bit_from_a_mapped_file(tmp_path):
    rng = np.random.default_rng(0)
    small = rng.integers(0, 2**16, (3, 5), np.uint16).view(ml_dtypes.bfloat16)
    large = rng.standard_normal((600, 500), np.float32)
    records = [Tensor(small, 1), *[Print("%s %d", "n", n) for n in range(99)], *large_tensor(Tensor(large, 2), 16384)]
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / fifo_name("aiv", 0)).write_bytes(fifo_file(records))
    kdump_etl.ingest([tmp_path / "run"], tmp_path / "lake")
    lake = kdump_etl.Lake(tmp_path / "lake")
    found = [
        lake.tensor(tensor_id) for (tensor_id,) in lake.sql("select tensor_id from tensors order by desc_id").fetchall()
    ]
    assert [(array.shape, array.tobytes()) for array in found] == [
        (array.shape, array.tobytes()) for array in (small, large)
    ]
    assert lake.sql("select count(distinct message) from prints").fetchall() == [(99,)]


def test_a_tensor_keeps_its_key_when_its_block_moves_to_another_core(tmp_path):
    def launched(number):
        return [Tensor(np.full(4, number, np.int32), block=0), *launch({7: 10}, 1000 * number)]

    for run, cores in (("a", (0, 1)), ("b", (1, 0))):
        (tmp_path / run).mkdir()
        for number, core in enumerate(cores, 1):
            (tmp_path / run / fifo_name("aiv", core)).write_bytes(fifo_file(launched(number), core_id=core))
    kdump_etl.ingest([tmp_path / "a", tmp_path / "b"], tmp_path / "lake")
    query = "select count(*), count(distinct digest) from tensors group by tensor_key"
    assert kdump_etl.Lake(tmp_path / "lake").sql(query).fetchall() == [(2, 1), (2, 1)]
