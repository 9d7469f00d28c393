"""A lake of each released format opens whole. The fixtures are never rewritten.

Format 1 holds the last three sample nights and the run "other formats", all generated, with rows in every table.
"""

import tarfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kdump_etl import Lake, ingest
from kdump_etl.lake.manifest import FORMAT_VERSION
from support.cli import kdump
from support.runs import column, query, stored_rows

FIXTURES = Path(__file__).parents[1] / "fixtures"
RAMP = (np.arange(200_000) % 251).astype(np.float16)


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def lake(request, tmp_path):
    with tarfile.open(FIXTURES / f"lake-format-{request.param}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "lake"


def test_every_stored_cell_can_be_read(lake):
    assert kdump("verify", "--lake", lake).status == 0
    opened, folders = Lake(lake), sorted(lake.glob("[!_]*"))
    assert len(folders) >= 23
    for folder in folders:
        written = pa.concat_tables(pq.ParquetFile(path).read() for path in folder.rglob("*.parquet"))
        read = opened.sql(f"from internal.stored_{folder.name}").to_arrow_table().select(written.column_names)
        assert sorted(map(repr, read.cast(written.schema).to_pylist())) == sorted(map(repr, written.to_pylist()))


def test_it_gives_its_answers(lake):
    assert query(lake, "select run_id, kernel_name[:8], core_count from faults") == [("2026-09-14", "GatherV2", 4)]
    ramp, wide = column(lake, "select tensor_id from tensors where op_name in ('ramp', 'wide') order by op_name")
    assert Lake(lake).tensor(ramp).tobytes() == RAMP.tobytes()
    assert Lake(lake).tensor(wide).tolist() == [2**62 + 1, -1]


def test_a_new_run_is_comparable_with_the_old_ones(lake, tmp_path):
    np.save(tmp_path / "ramp.npy", RAMP)
    ingest(tmp_path / "ramp.npy", lake)
    old, new = query(lake, "select digest, position_sums from tensors where op_name = 'ramp'")
    assert old == (new[0], pytest.approx(new[1]))
    before = stored_rows(lake)
    assert kdump("compact", "--grace", "0", "--lake", lake).status == 0
    assert stored_rows(lake) == before
