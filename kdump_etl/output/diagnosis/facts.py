"""The facts of a fault, as labelled lines of plain text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from kdump_etl.answers.diagnosis.model import Record
from kdump_etl.wording import place

Facts = dict[str, list[str]]

#: Longer lists are cut; the JSON form has them whole.
_SHOWN = 8
_TILING_WORDS = 16
_CORE_TYPES = {"aic": "cube", "aiv": "vector"}
_PC_SOURCES = {"reported": "as the device reports", "register": "from the error register"}
_PLACEMENTS = {
    "inside": "in an allocated block",
    "overruns": "OVERRUNS ITS BLOCK",
    "outside": "NOT ALLOCATED",
    "freed": "FREED",
    "host": "a host address; the kernel got a copy",
    "unused": "unused",
}
_REGISTER_FIELDS = {
    "mte_error": "{}",
    "mte_address": "on-chip address of the copy {}",
    "vec_address": "UB address {}",
    "vec_repeat": "repeat {}",
    "ifu_error": "code fetch: {}",
    "ifu_address": "fetch address {}",
    "ccu_address": "CCU address {}",
    "cube_address": "CUBE address {}",
    "biu_address": "BIU address {}",
}


def fault_facts(fault: Record) -> Facts:
    """In the order in which an engineer asks for them. What is unknown is left out."""
    facts = {
        "Kernel": [fault["kernel_name"], phrase(fault, func_name="function {}", inner_kernel="failed inside it: {}")],
        "Operator": [phrase(fault, op_name="{}", op_type="type {}", module="module {}")],
        "Case": [fault["case_name"], _echoes(fault["echo_cases"])],
        "Device": [_device(fault), phrase(fault, repeat_count="Ray left out {} such lines of other workers")],
        "Cores": _cores(fault["cores"]),
        "Errors": _errors(fault),
        "Offset": _offsets(fault),
        "Tensors": cut([_tensor(tensor) for tensor in fault["tensors"] if tensor["role"] != "tiling"], 2 * _SHOWN),
        "Tiling": [_tiling_key(fault), _tiling_data(fault)],
        "Dump": [fault["dump_source"] or phrase(fault, dump_path="{} (not among these files)")],
        "Last output": _last_output(fault),
        "Seen in": cut([place(sighting) for sighting in fault["seen_in"]], 4),
        "Signature": [f"{fault['signature']} ({fault['signature_id']}); fault {fault['fault_id']}"],
        "History": [_history(fault)],
    }
    return {label: shown for label, lines in facts.items() if (shown := list(filter(None, lines)))}


def phrase(record: Record, **templates: str) -> str:
    """Each known field in its template, joined by commas."""
    return ", ".join(text.format(record[name]) for name, text in templates.items() if record[name] is not None)


def cut(lines: Sequence[str], limit: int = _SHOWN) -> list[str]:
    return [*lines[:limit], f"and {len(lines) - limit} more"] if len(lines) > limit + 1 else list(lines)


def ranges(numbers: Iterable[int | None]) -> str:
    """As `0-3, 7`."""
    known = sorted({number for number in numbers if number is not None})
    stretches = ([number for _, number in run] for _, run in groupby(enumerate(known), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in stretches)


def _core_names(cores: Sequence[Record]) -> str:
    by_type = defaultdict(list)
    for core in cores:
        is_unified = core["generation"] == "v1" and core["core_type"] == "aic"  # It has a vector unit too.
        by_type["core" if is_unified else _CORE_TYPES.get(core["core_type"], "core")].append(core["core_id"])
    return "; ".join(f"{name} {ranges(ids) or 'of unknown id'}" for name, ids in by_type.items())


def _device(fault: Record) -> str:
    return phrase(
        fault | {"logged_at": fault["logged_at"] and fault["logged_at"][:19].replace("T", " ")},
        host="host {}",
        device_id="device {}",
        chip_id="chip {}",
        die_id="die {}",
        stream_id="stream {}",
        task_id="task {}",
        pid="process {}",
        logged_at="{}",
    )


def _echoes(cases: Sequence[str]) -> str:
    return f"failed only because of this fault: {', '.join(cut(cases))}" if cases else ""


def _cores(cores: Sequence[Record]) -> list[str]:
    if not cores:
        return []
    blocks = ranges(core["block_idx"] for core in cores)
    damaged = sum(core["is_complete"] is False for core in cores)
    return [
        f"{len(cores)} failed: {_core_names(cores)}" + (f" (block {blocks})" if blocks else ""),
        f"cut or damaged: {damaged} of these records; only their readable fields are used" if damaged else "",
    ]


def _errors(fault: Record) -> list[str]:
    lines = [phrase(error, bit="bit {}", name="{}") + phrase(error, meaning=": {}") for error in fault["errors"]]
    cores = fault["cores"]
    if cores and cores[0]["error_bits"] == []:
        is_known = all(core["error_bits"] is not None for core in cores)
        lines.append(
            "no error bit set" if is_known else "no error bit set in the records whose error code could be read"
        )
        if fault["kind"] in ("exception", "unknown") and cores[0]["generation"] == "stars":
            lines[-1] = "no bit set in the first error word; the extend line, which holds the other bits, is missing"
    if cores and (fields := phrase(cores[0], **_REGISTER_FIELDS)):
        lines.append(f"registers of {_core_names(cores[:1])}: {fields}")
    return [*lines, phrase(fault, result_code="result {}") + phrase(fault, result=": {}")]


def _offsets(fault: Record) -> list[str]:
    by_offset = defaultdict(list)
    for core in fault["cores"]:
        if core["pc_offset"] is not None:
            by_offset[core["pc_offset"]].append(core)
    if not by_offset:
        return [phrase(fault, kernel_file="unknown; the binary is {}")]
    lines = [
        f"{_core_names(cores) + ' ' if len(by_offset) > 1 else ''}stopped at {offset}; {_faulting(cores)}"
        for offset, cores in by_offset.items()
    ]
    binary = fault["kernel_file"] or "the kernel's binary"
    where = phrase(fault, disassemble_at=" at {}", symbol="which is {}")
    return [*cut(lines, 3), f"disassemble {binary}{where}"]


def _faulting(cores: Sequence[Record]) -> str:
    if sound := [core for core in cores if core["is_error_pc_sound"]]:
        offsets = ", ".join(cut(list(dict.fromkeys(core["error_offset"] for core in sound)), 3))
        return f"faulting instruction at {offsets}, {_PC_SOURCES[sound[0]['error_pc_from']]}"
    if doubtful := [core for core in cores if core["error_pc_from"] == "register" and core["error_offset"]]:
        return f"approximate: the error register gives {doubtful[0]['error_offset']}, which is too far away to trust"
    return "approximate, because a core stops a little after the faulting instruction"


def _tensor(tensor: Record) -> str:
    name = " ".join(str(tensor[field]) for field in ("role", "slot") if tensor[field] is not None)
    layout = " ".join(str(tensor[field]) for field in ("dtype", "shape", "format") if tensor[field] is not None)
    notes = [
        layout,
        phrase(tensor, size_bytes="{} bytes", address="at {}", planned_address="in place of {}").replace(", at", " at"),
        _PLACEMENTS.get(tensor["placement"]),
        None if tensor["min_value"] is None else f"values {tensor['min_value']:.6g} to {tensor['max_value']:.6g}",
        tensor["nan_count"] and f"{tensor['nan_count']} NaN",
        tensor["inf_count"] and f"{tensor['inf_count']} Inf",
        tensor["is_near_limit"] and "warning: near the limit of its type",
    ]
    return f"{name}: {', '.join(filter(None, notes))}"


def _tiling_key(fault: Record) -> str:
    """In decimal, as kernel names and sources write it."""
    key = None if fault["tiling_key"] is None else int(fault["tiling_key"], 16)
    return phrase({"key": key, "blocks": fault["block_dim"]}, key="key {}", blocks="{} blocks")


def _tiling_data(fault: Record) -> str:
    data = bytes.fromhex(fault["tiling_data"] or "")
    if not data:
        return ""
    starts = range(0, min(len(data), 4 * _TILING_WORDS), 4)
    words = " ".join(str(int.from_bytes(data[start : start + 4], "little", signed=True)) for start in starts)
    cut = ", cut by the log" if fault["is_tiling_cut"] else ""
    return f"{len(data)} bytes{cut}, as int32: {words}" + (" ..." if len(data) > 4 * _TILING_WORDS else "")


def _last_output(fault: Record) -> list[str]:
    """Without what a finding quotes anyway."""
    quoted = {line["text"] for finding in fault["findings"] for line in finding["evidence"]}
    lines = []
    for record in fault["last_records"]:
        if record["text"] not in quoted:
            writer = phrase(record, block_idx="block {}") or phrase(record, core_id="core {}")
            lines.append(f"{writer}: {'timestamp ' if record['kind'] == 'timestamp' else ''}{record['text']}")
    return cut(lines)


def _history(fault: Record) -> str:
    if fault["is_stale"]:
        return f"stale, so it does not fail the gate: {fault['stale_reason']}"
    if not fault["is_first"]:
        return f"an echo: it only follows fault {fault['first_fault_id']}, which had already broken this process"
    if not (history := fault["history"]):
        return ""
    is_back = history["since_run_id"] != history["first_run_id"]
    return f"{history['status']}: " + phrase(
        history,
        first_run_id="first seen in run {}",
        **({"since_run_id": "back since {}"} if is_back else {}),
        last_good_run_id="last good run {}",
        changes="changed since: {}",
    )
