import gzip
import shutil

import numpy as np
import pytest

from kdump_etl import Lake, ingest
from support.dumps import NAME, counting
from synth.operator import data_dump, dump_folder, tiled, write_dump


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_hashed_dump_loads_with_its_mapping_and_comes_back_exactly(tmp_path, packing):
    weights = counting(70, 300, 3, 3)  # Large enough to be mapped, and restored in pieces.
    run = tmp_path / "night"
    folder = dump_folder(run / "conv" / "dump", device_id=3, step=2)
    folder.mkdir(parents=True)
    dump = data_dump("", [tiled(weights, "FRACTAL_Z")])
    (folder / "8301936274011928374").write_bytes(dump)
    (folder / f"{NAME}.gz").write_bytes(gzip.compress(dump, 1))
    (folder / "mapping.csv").write_text(f"8301936274011928374,{NAME}\n")
    ingest([shutil.make_archive(str(run), packing, run) if packing else run], tmp_path / "lake")

    lake = Lake(tmp_path / "lake")
    assert lake.sql("select distinct status from files").fetchall() == [("ok",)]
    rows = lake.sql("select tensor_id, case_name, op_name, device_id, step from tensors").fetchall()
    assert [row[1:] for row in rows] == [("conv", "layer_add", 3, 2)] * 2
    assert all(np.array_equal(lake.tensor(row[0]), weights) for row in rows)


def test_a_mapping_that_arrives_after_its_dump_applies(tmp_path):
    dump = write_dump(tmp_path / "night", "Add", "add", [], [np.ones(2, np.float32)], task_id=7)
    dump.rename(dump.with_name("12345678901234567890"))
    query = "select op_type, task_id, (select count(*) from problems) from internal.stored_tensors"
    ingest(tmp_path / "night", tmp_path / "lake", jobs=1)
    assert Lake(tmp_path / "lake").sql(query).fetchall() == [(None, None, 1)]
    dump.with_name("mapping.csv").write_text(f"12345678901234567890,{dump.name}\n")
    ingest(tmp_path / "night", tmp_path / "lake", jobs=1)
    assert Lake(tmp_path / "lake").sql(query).fetchall() == [("Add", 7, 0)]
