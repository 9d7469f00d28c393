"""Small runs on disk, archives of them, and a lake's rows for comparing."""

import gzip
import io
import tarfile
import zipfile
from datetime import datetime

import numpy as np
import pyarrow as pa

from kdump_etl import Lake
from kdump_etl.derive.opening import open_session
from kdump_etl.tables import TABLES
from synth.kernel import Print, Tensor, fifo_file
from synth.logs import Fault, HostLog

AT = datetime(2026, 3, 4, 2, 30)
DUMP = "add/dump/20260304023000/asc_kernel_data_aiv_0.bin"
LOG = "gather/ascend/log/debug/plog/plog-7_20260304023000000.log"


def dump(*numbers):
    """A kernel dump with a print and a tensor for each number. With more numbers it only grows."""
    return fifo_file(
        record for n in numbers for record in (Print("n=%d", n), Tensor(np.arange(8, dtype="f4") + n, desc=n))
    )


def log(kernel="Gather_0"):
    return HostLog(7, AT).noise(5).fault(Fault(kernel)).text().encode()


def small_run():
    return {DUMP: dump(1, 2), LOG: log(), "notes.txt": b"nothing to decode\n"}


def write(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def packed(files, suffix):
    buffer = io.BytesIO()
    if suffix == "zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return {"tar": bytes, "tar.gz": gzip.compress, "tar.zst": _zstd}[suffix](buffer.getvalue())


def _zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def query(lake, text):
    return Lake(lake).sql(text).fetchall()


def column(lake, text):
    return [row[0] for row in query(lake, text)]


def stored_rows(lake, tables=TABLES):
    """Every stored row, in an order that does not depend on the files that hold them."""
    session = open_session(lake)
    return {name: sorted(map(repr, session.sql(f"from internal.stored_{name}").fetchall())) for name in tables}


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*.*") if path.is_file()}
