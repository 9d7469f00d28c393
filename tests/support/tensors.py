"""Tensors written by hand, put through the real writer."""

from collections import defaultdict

import numpy as np

from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.rows import Provenance
from kdump_etl.options import DecodeOptions
from kdump_etl.tensors.dtypes import DTYPES, name_of
from support.rows import session_of


def written(fill, files=(("run", "", "input"),), **options):
    """The tables that `fill(out)` gives. A file is a run, a case, a source and perhaps a job."""
    tables = defaultdict(list)
    provenance = [Provenance(*file[:3], "", "/".join(file).rstrip("/"), *file[3:]) for file in files]
    out = Output(lambda table, rows: tables[table.name].extend(rows.to_pylist()), provenance, DecodeOptions(**options))
    fill(out)
    out.close()
    return tables


def tensor(values, op_name="op", role="output", slot=0, *, run_id="a", case_name="", source=None, job="", **columns):
    """One tensor of an operator dump. `values` is an array, a list of float32, or None for statistics only."""
    if isinstance(values, list):
        values = np.array(values, np.float32)
    if values is not None:
        columns = {"dtype": name_of(values.dtype), "numel": values.size, "shape": list(values.shape), **columns}
    columns = {"origin": "operator_dump", "op_name": op_name, "role": role, "slot": slot, **columns}
    return (run_id, case_name, source or op_name, job), values, columns


def session_with(*tensors, keep_values=True, **tables):
    """A session over these tensors. Files run in the order in which they are first named."""
    files = list(dict.fromkeys(file for file, _, _ in tensors))

    def fill(out):
        for offset, (file, values, columns) in enumerate(tensors):
            out.begin(files.index(file))
            kind = DTYPES.get(columns["dtype"])
            data = kind.pack(values) if kind and values is not None else values
            out.tensors.add(data, **{"byte_offset": offset, "dumped_at": 1000 + files.index(file), **columns})

    return session_of(**written(fill, files, keep_values=keep_values), **tables)
