"""Rows of `tensor_values`, streamed out of a lake."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kdump_etl.derive.session import Session
from kdump_etl.tensors.chunks import WORD_BYTES
from kdump_etl.tensors.dtypes import Array

_CHUNKS_PER_READ = 256


@dataclass(frozen=True)
class Chunks:
    """Some rows of `tensor_values`."""

    tensor_ids: pa.Array
    first_idx: Array
    numels: Array
    #: The bytes of them all, and where each starts.
    data: Array
    starts: Array


def read_chunks(
    session: Session, run_id: str, tensor_ids: list[str], first_idx: tuple[int, int] = (0, 1 << 62)
) -> Iterator[Chunks]:
    """Stream the chunks of some tensors whose `first_idx` is within bounds. Another query would end the stream."""
    query = """
        select tensor_id, first_idx, numel, words from tensor_values
        where run_id = $1 and tensor_id in $2 and first_idx between $3 and $4
    """
    for batch in session.sql(query, [run_id, tensor_ids, *first_idx]).to_arrow_reader(_CHUNKS_PER_READ):
        words = batch["words"]
        starts = words.offsets.to_numpy()[:-1].astype(np.int64) * WORD_BYTES
        data = words.values.to_numpy().view(np.uint8)
        yield Chunks(batch["tensor_id"], batch["first_idx"].to_numpy(), batch["numel"].to_numpy(), data, starts)
