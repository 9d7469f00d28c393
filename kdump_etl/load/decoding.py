"""A batch of files, decoded and written. This is all that a worker does, here or on a cluster."""

import numpy as np
import pyarrow as pa

from kdump_etl.decoders.registry import decode_source, decoder_version
from kdump_etl.decoders.support.base import read_source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.rows import Sink
from kdump_etl.intake.inputs import DAMAGED_ARCHIVE, Input
from kdump_etl.lake.manifest import StoredFile
from kdump_etl.lake.writer import StagedWriter
from kdump_etl.load.batch import Batch
from kdump_etl.problems import UNREADABLE, Problem
from kdump_etl.tables.runs import FILES

OPEN_LOG = Problem(
    "open_log", "info", "CANN was still writing this compressed log. Everything in it so far was loaded."
)


def write_batch(batch: Batch) -> list[StoredFile]:
    """Decode into staged Parquet files, and return only their names. Doing it twice leaves unlisted files, no more."""
    # Once glibc has freed a block this large, it reuses smaller ones instead of having the system zero new pages.
    np.empty(30 << 20, np.uint8)
    with StagedWriter(batch.staging) as writer:
        decode_batch(batch, writer.write)
        return writer.finish()


def decode_batch(batch: Batch, sink: Sink) -> None:
    out = Output(sink, [provenance for provenance, _ in batch.work], batch.options)
    read = []
    for file_no, (_, found) in enumerate(batch.work):
        out.begin(file_no)
        read.append(_decode(found, out))
    out.flush()
    statuses = ["ok" if kind else "skipped" for kind, _, _ in read]
    for file_no in out.damaged_files:
        statuses[file_no] = "partial" if out.gave_rows[file_no] else "failed"
    files = {
        "kind": [kind for kind, _, _ in read],
        "size_bytes": [size_bytes for _, size_bytes, _ in read],
        "digest": [digest for _, _, digest in read],
        "status": statuses,
        "ci_attempt": [found.attempt for _, found in batch.work],
        "archive_steps": [found.archive_steps for _, found in batch.work],
        "decoder_version": pa.scalar(decoder_version()),
        "log_level": pa.scalar(batch.options.log_level),
        "kept_values": pa.scalar(batch.options.keep_values),
    }
    out.batch(FILES, files, file_nos=np.arange(len(read)))
    out.close()


def _decode(found: Input, out: Output) -> tuple[str | None, int | None, str | None]:
    """The file's kind, size and digest."""
    if found.problem:
        out.problem(found.problem, found.message)
        return None, found.size_bytes, None
    try:
        source = read_source(found.source, found.path, found.size_bytes or 0)
    except (PermissionError, FileNotFoundError) as error:
        out.problem(UNREADABLE, f"cannot open the file: {error.strerror}")
        return None, found.size_bytes, None
    if found.message:
        is_open = found.name.endswith("_act.log.gz")  # CANN's open log is an unfinished stream by design.
        out.problem(OPEN_LOG if is_open else DAMAGED_ARCHIVE, found.message, byte_offset=len(source.data))
    return decode_source(source, out), len(source.data), source.digest()
