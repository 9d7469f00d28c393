"""A folder per fault to hand to whoever has CANN and a card, written from the lake alone."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from kdump_etl.answers.diagnosis.model import Diagnosis, explain, run_of_fault, whole_records
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.output.diagnosis.rendering import to_markdown
from kdump_etl.output.exports.npy import write_npy
from kdump_etl.output.exports.redaction import Redactor
from kdump_etl.output.rows import print_relation

_OPERATOR_FIELDS = (
    *("op_type", "op_name", "module", "function", "kernel_name", "func_name", "kernel_file", "pc_offset"),
    *("error_offset", "block_dim", "attributes", "tiling_key", "tiling_data", "is_tiling_cut"),
)
_TENSOR_FIELDS = ("slot", "dtype", "shape", "format", "address", "size_bytes")
_HOSTS = "select host from runs where host <> '' union select value from run_facts where name = 'host'"
_GRAPH_MEMORY = """
    select line.logged_at, event, line.op_name, role, slot, memory_type, address, size_bytes, other_address,
        line.source, line.line_no, message
    from memory_events as line
    join internal.fault_context using (run_id, pid)
    where fault_id = $fault and internal.nested_cases(line.case_name, folder_case)
        and event in ('graph_memory', 'graph_tensor', 'graph_plan', 'zero_copy', 'refresh')
    order by line.source, line.line_no
"""


def export_faults(session: Session, wanted: str | None, out: Path, *, redact: bool = False) -> list[Path]:
    """Write one fault, given its id, or every fault of a run that is the run's own. Returns the folders."""
    owner = run_of_fault(session, wanted)
    run_id = owner or session.run_id(wanted)
    lake, session = session, session.of_runs([run_id])
    faults = [one for one in explain(session, run_id) if one.fault_id]
    if owner:
        faults = [one for one in faults if one.fault_id == wanted]
    elif not faults:
        raise KdumpError(f'run {run_id!r} has no device fault; `kdump sql "from faults"` lists those of all runs')
    else:
        faults = [one for one in faults if not one.record["is_stale"]] or faults
    if not redact:
        return [_write_folder(session, fault, out) for fault in faults]
    redactor = Redactor(row["host"] for row in lake.rows(_HOSTS))
    folders = []
    for fault in faults:
        with TemporaryDirectory(prefix="kdump-") as private:  # Nothing reaches OUT before it is redacted.
            draft = _write_folder(session, fault, Path(private))
            redactor.redact_folder(draft)
            folders.append(Path(shutil.copytree(draft, out / draft.name, dirs_exist_ok=True)))
    return folders


def _write_folder(session: Session, fault: Diagnosis, out: Path) -> Path:
    [record] = whole_records([fault])
    kernel = re.sub(r"[^A-Za-z0-9_]+", "_", record["base_kernel"] or "fault")[-60:]
    folder = out / f"{kernel}-{fault.fault_id}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "diagnosis.md").write_text(to_markdown([fault], heading_level=1) + "\n", encoding="utf-8")
    _write_json(folder / "diagnosis.json", record)
    operator = {name: record[name] for name in _OPERATOR_FIELDS}
    for role in ("input", "output", "workspace"):
        operator[f"{role}s"] = list(_tensors(session, record, role, folder))
    _write_json(folder / "operator.json", operator)
    if record["tiling_data"]:
        (folder / "tiling.bin").write_bytes(bytes.fromhex(record["tiling_data"]))
    _write_excerpts(session, fault, folder)
    graph_memory = session.sql(_GRAPH_MEMORY, {"fault": fault.fault_id})
    if graph_memory.limit(1).fetchall():
        with (folder / "graph_memory.csv").open("w", encoding="utf-8", newline="") as file:
            print_relation(graph_memory, "csv", file)
    return folder


def _write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n", encoding="utf-8")


def _tensors(session: Session, record: dict[str, Any], role: str, folder: Path) -> Iterator[dict[str, Any]]:
    """Describe the tensors of a role, and save the inputs whose values the lake holds."""
    for tensor in record["tensors"]:
        if tensor["role"] == role:
            file = f"input_{tensor['slot']}.npy" if role == "input" and tensor["has_values"] else None
            if file:
                write_npy(session, tensor["tensor_id"], folder / file)
            yield {name: tensor[name] for name in _TENSOR_FIELDS} | {"file": file}


def _write_excerpts(session: Session, fault: Diagnosis, folder: Path) -> None:
    lines = session.sql(
        "select excerpt, source, text from internal.fault_excerpts($fault) order by part, source, line_no",
        {"fault": fault.fault_id},
    )
    with ExitStack() as stack:
        files: dict[str, TextIO] = {}
        headed = set()
        for excerpt, source, text in lines.fetchall():
            if excerpt not in files:
                files[excerpt] = stack.enter_context((folder / f"{excerpt}.log").open("w", encoding="utf-8"))
            if (excerpt, source) not in headed:
                headed.add((excerpt, source))
                files[excerpt].write(f"==> {source} <==\n")
            files[excerpt].write(f"{text}\n")
