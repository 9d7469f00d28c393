"""The tensors of a file, folder or archive as NumPy arrays, with no lake."""

import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from kdump_etl.answers.tensor_values import read_tensors
from kdump_etl.decoders.formats.bundles import Reader, as_array
from kdump_etl.decoders.formats.npy import ArrayFileError
from kdump_etl.decoders.formats.safetensors import read_safetensors
from kdump_etl.decoders.formats.torch_file import read_torch
from kdump_etl.decoders.registry import recognise
from kdump_etl.decoders.support.base import Source, read_source
from kdump_etl.derive.scratch import scratch_session
from kdump_etl.errors import KdumpError
from kdump_etl.tensors.dtypes import Array
from kdump_etl.wording import counted, terminal_text

_log = logging.getLogger("kdump")
#: These name their tensors themselves. Read directly, they also give the values of weights, which no lake keeps.
_READERS: dict[str, Reader] = {"pt": read_torch, "safetensors": read_safetensors}


def arrays_of(path: Path) -> dict[str, Array]:
    if path.is_file():
        source = read_source(path.name, path, path.stat().st_size)
        for decoder in recognise(source):
            if decoder.kind in _READERS:
                return _named_arrays(path, source, _READERS[decoder.kind])
    return _loaded_arrays(path)


def _named_arrays(path: Path, source: Source, read: Reader) -> dict[str, Array]:
    try:
        tensors, errors = read(source)
    except ArrayFileError as error:
        tensors, errors = [], [error]
    _report(path, list(map(str, errors)), has_arrays=bool(tensors))
    return _by_name((tensor.name or path.stem, as_array(tensor)) for tensor in tensors)


def _loaded_arrays(path: Path) -> dict[str, Array]:
    with scratch_session({"path": [path]}) as session:
        stored = session.rows("""
            select
                run_id, tensor_id, source, dtype, shape, numel, size_bytes, has_values,
                case
                    when origin = 'npy' then regexp_replace(source, '(?i)\\.npy$', '')
                    else concat_ws('/', nullif(job, ''), nullif(case_name, ''), internal.tensor_name(tensor_key))
                end as name
            from tensors order by job, case_name, execution_no
        """)
        problems = session.rows("""
            select concat_ws(': ', source, message) as text from problems
            where severity = 'error' or code in ('pickle_not_loaded', 'weights_not_kept') order by all
        """)
        tensors = [tensor for tensor in stored if tensor["has_values"]]
        _report(path, [problem["text"] for problem in problems], has_arrays=bool(tensors))
        if not tensors:
            held = f"only statistics of {counted(len(stored), 'tensor')}" if stored else "no tensor"
            raise KdumpError(f"{path} holds {held}; `kdump show` says what is in it")
        arrays = read_tensors(session, tensors)
    return _by_name(zip((tensor["name"] for tensor in tensors), arrays, strict=True))


def _report(path: Path, problems: list[str], *, has_arrays: bool) -> None:
    """What could not be read is a warning beside sound arrays, and an error without any."""
    if problems:
        more = f" (and {counted(len(problems) - 1, 'more problem')})" if len(problems) > 1 else ""
        message = terminal_text(f"{path}: {problems[0]}{more}")
        if not has_arrays:
            raise KdumpError(message)
        _log.warning("kdump: %s", message)


def _by_name(arrays: Iterable[tuple[str, Array]]) -> dict[str, Array]:
    found: dict[str, Array] = {}
    repeats: Counter[str] = Counter()
    for name, array in arrays:
        key = name
        while key in found:
            repeats[name] += 1
            key = f"{name}#{repeats[name]}"
        found[key] = array
    return found
