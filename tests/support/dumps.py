"""For the tests of the decoders of tensor files."""

import io
import re

import numpy as np

from kdump_etl.tensors.dtypes import stored_type
from support.rows import decode_bytes

NAME = "Add.layer_add.7.2.1767232800000000"


def decoded(data, name=NAME, **more):
    """The tables of a file, with its tensors in the file's order."""
    tables = decode_bytes(data, name, **more)
    tables["tensors"].sort(key=lambda row: row["tensor_id"])
    return tables


def pick(rows, *names):
    """Some columns of each row: tuples, or plain values for a single name."""
    return [tuple(row[name] for name in names) if len(names) > 1 else row[names[0]] for row in rows]


def codes(tables):
    return pick(tables["problems"], "code")


def values(tables, index=0):
    """The stored elements of a tensor, in its shape if they fill it."""
    row = tables["tensors"][index]
    kind = stored_type(row["dtype"])
    chunks = [chunk for chunk in tables["tensor_values"] if chunk["tensor_id"] == row["tensor_id"]]
    parts = [
        np.array(chunk["words"], np.int64).view(np.uint8)[: chunk["numel"] * kind.numpy.itemsize] for chunk in chunks
    ]
    flat = np.concatenate([np.empty(0, np.uint8), *parts]).view(kind.numpy)
    return flat.reshape(row["shape"]) if row["shape"] is not None and np.prod(row["shape"]) == flat.size else flat


def counting(*shape, dtype=np.float32):
    """Distinct values, none of which is the generator's padding."""
    return np.arange(100, 100 + np.prod(shape, dtype=int)).astype(dtype).reshape(shape)


def npy_bytes(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, **options)
    return file.getvalue()


def documented_bytes(path, lead):
    """The annotated hex listing that follows these words in a format description."""
    listing = path.read_text(encoding="utf-8").partition(lead)[2].split("```")[1]
    listing = re.sub(r"00 \((\d+) times\)", lambda match: " ".join(["00"] * int(match[1])), listing)
    return b"".join(
        bytes.fromhex(re.match(r" *(?:[0-9a-f]{2}(?: {1,2}|$))*", line)[0]) for line in listing.splitlines()
    )
