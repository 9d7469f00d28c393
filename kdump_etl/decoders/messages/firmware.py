"""The registers that firmware dumps for each failed core, one to a line."""

import re
from dataclasses import dataclass, field

from kdump_etl.decoders.messages import error_bits
from kdump_etl.decoders.messages.fields import LINE, TIME, WORD, number, task_ids, timestamp, value
from kdump_etl.decoders.messages.model import CUT_RECORD, Parser, Place, Row
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import AIC_ERRORS

_COLUMNS = {
    "PC_START": "pc_start",
    "CURRENT_PC": "pc_current",
    "PARA_BASE": "para_base",
    "AIC_ERROR_MASK": "error_mask",
    "FIXP_ERROR0": "fixp_error0",
    "FIXP_ERROR1": "fixp_error1",
    **{f"{unit.upper()}_ERR_INFO": f"{unit}_error_info" for unit in ("vec", "mte", "ifu", "ccu", "cube", "biu")},
}
_HALF_WORDS = tuple(f"AIC_ERROR{index}" for index in range(6))


@dataclass
class _Core:
    row: Row
    lines: list[str]
    registers: dict[str, int] = field(default_factory=dict)

    def finish(self, out: Output) -> None:
        registers, generation = self.registers, self.row["generation"]
        words = self._error_words()
        bits = error_bits.of_words(words) if words else None
        needed = ["PC_START", "CURRENT_PC", "MTE_ERR_INFO", "CUBE_ERR_INFO"]
        needed += ["AIC_ERROR"] if generation == "v1" else _HALF_WORDS
        if lost := [name for name in needed if name not in registers]:
            message = f"firmware's dump of core {self.row['core_id']} has no readable {', '.join(lost)}"
            out.problem(CUT_RECORD, message, line_no=self.row["line_no"])
        out.row(
            AIC_ERRORS,
            **self.row,
            **{column: registers.get(name) for name, column in _COLUMNS.items()},
            error_code=words[0] if words else None,
            error_bits=bits,
            error_names=error_bits.names(generation, bits),
            is_complete=not lost,
            message="\n".join(self.lines),
        )

    def _error_words(self) -> list[int]:
        if "AIC_ERROR" in self.registers:
            return [self.registers["AIC_ERROR"]]
        words = []
        for low, high in zip(_HALF_WORDS[::2], _HALF_WORDS[1::2], strict=True):
            if low not in self.registers or high not in self.registers:
                break
            words.append(self.registers[high] << 32 | self.registers[low])
        return words


def _task(found: re.Match[str], at: Place) -> None:
    """The line that names the task whose cores follow."""
    text, firmware = found[0], at.firmware
    firmware.finish(at.out)
    ids = task_ids(text)
    ids = {name: ids[name] for name in ("device_id", "stream_id", "task_id")}
    logged_at = timestamp(found["time"]) if found["time"] else at.thread.logged_at
    place = {"origin": "firmware", "logged_at": logged_at, "pid": value(text, "pid"), "tid": None}
    firmware.task = place | ids | {"chip_id": ids["device_id"], "die_id": value(found.string[:40], "dieid")}
    at.failure_count += 1
    at.clue("firmware_task", found, code=value(text, "exception_code|error_type"), **place, **ids)


def _core(found: re.Match[str], at: Place) -> None:
    text, firmware = found[0], at.firmware
    row = at.columns() | {"origin": "firmware", "pid": None, "tid": None} | firmware.task
    if found["core_type"]:
        row |= {"generation": "stars", "core_type": found["core_type"], "block_idx": value(text, "blkid")}
    else:
        row["generation"] = "v1"
    row["core_id"] = value(text, "core_id|ai[cv]_id")
    firmware.task.pop("reported_pc", None)
    at.failure_count += 1
    firmware.start("core", _Core(row, [text]), at.out)


def _register(found: re.Match[str], at: Place) -> None:
    core = at.firmware.drafts.get("core")
    is_cut = at.message.is_open_ended and found.end() == len(found.string)
    # A register that comes again belongs to a core whose opening is lost.
    if core and found["name"] in core.registers:
        at.firmware.finish(at.out)
    elif core and not is_cut:
        core.registers[found["name"]] = number(found["value"])
        core.lines.append(found[0])


def _reported_pc(found: re.Match[str], at: Place) -> None:
    """Firmware works this out before it dumps the core's registers; its last answer stands."""
    at.firmware.task["reported_pc"] = number(found[1])


_TAG = "<exception_print>"
PARSERS = (
    Parser(
        (_TAG, ", error_type="),
        rf"(?:{_TAG}TIME:(?P<time>{TIME}), device_id"
        rf"|rtsq_id=\d+, (?=[\w=, ]{{0,200}}task_id=[\w=, ]{{0,200}}error_type=)){LINE}",
        _task,
    ),
    Parser((_TAG,), rf"{_TAG}(?:#*AICORE_INFO_START|fsm_id=\d+, (?P<core_type>ai[cv])_id){LINE}", _core),
    Parser((_TAG,), rf"{_TAG}#*AICORE_INFO_END", lambda _, at: at.firmware.finish(at.out)),
    Parser((_TAG,), rf"{_TAG}(?P<name>AIC_ERROR[0-5]?|{'|'.join(_COLUMNS)})=(?P<value>{WORD})(?![^\s,])", _register),
    Parser((", err_pc=",), rf"current_pc=\w{{1,18}}, err_pc=({WORD}),", _reported_pc),
)
