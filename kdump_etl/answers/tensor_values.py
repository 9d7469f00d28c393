"""Stored values back as NumPy arrays, bit for bit."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kdump_etl.answers.stored_chunks import read_chunks
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.tensors.dtypes import RAW, Array, stored_type

#: A row of `tensors`.
Tensor = Mapping[str, Any]


def read_tensor(session: Session, tensor_id: str) -> Array:
    """A tensor in its shape. It is flat if its elements do not fit that, and bytes if its type is unknown."""
    return read_tensors(session, [stored_tensor(session, tensor_id)])[0]


def read_tensors(session: Session, tensors: Sequence[Tensor]) -> list[Array]:
    """The same for several tensors of one run, in one pass."""
    arrays = [np.empty(shape_of(tensor), stored_type(tensor["dtype"]).numpy) for tensor in tensors]
    for index, first_idx, elements, _ in read_stretches(session, tensors):
        # Copied as bytes, since a conversion may tidy a NaN or a bool.
        arrays[index].reshape(-1)[first_idx : first_idx + len(elements)].view(np.uint8)[:] = elements.view(np.uint8)
    return arrays


def stored_tensor(session: Session, tensor_id: str) -> Tensor:
    """The row of a tensor that has values."""
    rows = session.rows("from internal.stored_tensors where tensor_id = ?", [str(tensor_id)])
    if not rows:
        raise KdumpError(f"the lake has no tensor {tensor_id!r}; the column tensors.tensor_id lists them")
    if not rows[0]["has_values"]:
        cause = "its run was loaded with `--values none`" if rows[0]["digest"] else "its input file held no values"
        raise KdumpError(f"tensor {tensor_id} ({rows[0]['source']}) has no stored values: {cause}")
    return rows[0]


def shape_of(tensor: Tensor) -> tuple[int, ...]:
    """The shape of a tensor's stored elements."""
    if stored_type(tensor["dtype"]) is RAW:
        return (tensor["size_bytes"],)
    shape = tensor["shape"]
    fits = shape is not None and math.prod(shape) == tensor["numel"] and min(shape, default=0) >= 0
    return tuple(shape) if fits else (tensor["numel"],)


def read_stretches(session: Session, tensors: Sequence[Tensor]) -> Iterator[tuple[int, int, Array, bool]]:
    """The values of tensors of one run, in no order. Each item is an index in `tensors`, the index of an element,
    the elements from there on, and whether that tensor is now complete."""
    kinds = [stored_type(tensor["dtype"]) for tensor in tensors]
    left = [math.prod(shape_of(tensor)) for tensor in tensors]
    yield from ((index, 0, np.empty(0, kinds[index].holder), True) for index, count in enumerate(left) if not count)
    indices = {tensor["tensor_id"]: index for index, tensor in enumerate(tensors) if left[index]}
    for chunks in read_chunks(session, tensors[0]["run_id"], list(indices)) if indices else ():
        for row, tensor_id in enumerate(chunks.tensor_ids.to_pylist()):
            index = indices[tensor_id]
            elements = np.frombuffer(chunks.data, kinds[index].holder, chunks.numels[row], chunks.starts[row])
            left[index] -= len(elements)
            yield index, int(chunks.first_idx[row]), elements, not left[index]
    for tensor, count in zip(tensors, left, strict=True):
        if count:
            raise KdumpError(
                f"the values of tensor {tensor['tensor_id']} ({tensor['source']}) were pruned from the lake"
            )
