"""Core error records, and the extend lines that complete them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kdump_etl.decoders.messages import error_bits
from kdump_etl.decoders.messages.fields import (
    CLOSED,
    CORE_OPENING,
    EXTEND_OPENING,
    REST,
    WORD,
    field,
    numbers,
    repeat_count,
    value,
)
from kdump_etl.decoders.messages.model import Parser, Place, Row
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import AIC_ERRORS

_FIELDS = {
    "chip_id": r"chip_?[Ii]d|device\s*\(",
    "die_id": "die_?[Ii]d",
    "serial_no": "serial number",
    "core_id": "core id",
    "pc_start": "(?<!first )(?<!second )pc start",
    "pc_current": "current",
    "para_base": "para base",
    "error_mask": "aic error mask",
    **{f"{unit}_error_info": f"{unit} error info" for unit in ("vec", "mte", "ifu", "ccu", "cube", "biu", "sc", "l1")},
}
_FIELDS_9201 = {
    "stream_id": "first streamid",
    "task_id": "first taskid",
    "second_stream_id": "second streamid",
    "second_task_id": "second taskid",
    "second_pc_start": "second pc start",
}
_EXTEND_FIELDS = {
    "fixp_error0": "fixp_error0 info",
    "fixp_error1": "fixp_error1 info",
    "block_idx": "blk",
    "sub_error_type": "subErrType",
}
_CONCURRENT = "isconcurrentexe"
_ALWAYS = ("chip_id", "serial_no", "core_type", "core_id", "error_bits", "pc_start", "pc_current", "para_base")
_MASK_UNITS = ("vec", "mte", "ifu", "ccu", "cube", "biu")
_UNITS = {"v1": _MASK_UNITS, "stars": _MASK_UNITS, "950": ("sc", "su", "mte", "vec", "cube", "l1")}

_KIND = re.compile(r"(?i)(?:\bis|\bof|\ban?) (?:ffts ?plus )?ai ?(core|vec(?:tor)?)\b")
# The same opening reports errors of the copy engine, the AI CPU, waits, images, queue entries and fused kernels.
_OTHER_REPORT = re.compile(
    r"(?i)serial number is.{0,200}?(?:sdma|cpu|notify|wait|timeout|dvpp|sqe error|fusion kernel|ccu task"
    r"|(?:is an?|error is|of) (?:\w+ ){1,3}error\b)"
)
#: A core record gives no figure between its serial number and its kind of core.
_UNKNOWN_REPORT = re.compile(r"serial number is ?\d+\W+[A-Za-z](?:.*[=:] ?\d|.{10,}\w(?:[.!]$|\W*\[FUNC))")
_MASK = re.compile(rf"error code\s*(?:[=:]|is:?)\s*(0[xX][0-9a-fA-F]{{1,16}}|0){CLOSED}")
_BIT_LIST = re.compile(r"error code\s*(?:[=:]|is:?)\s*((?:\d{1,4}(?:\s*,\s*\d{1,4}){0,400})?)[\s,;]*dump")
_SU = re.compile(rf"su error info\s*[:=]\s*({WORD}(?:\s*,\s*{WORD}){{0,7}})[\s,;]+mte")
_DESCRIPTION = re.compile(
    r"(?:errorStr|error string)\s*[:=]\s*(.*?)(?:dump info|fixp_error0|subErrType|\[repeated|\[FUNC|$)"
)
#: Early releases end the extend line here.
_EARLY_ENDING = re.compile(r"sublk\W+(\d+)(?:\.(?!\.)|,?\[FUNC)")
_WORDS = re.compile(rf"errcode\s*[:=]?\s*\(\s*((?:{WORD}(?:\s*[,;]\s*{WORD}){{0,400}})?)[\s,]*\)")


@dataclass
class _Record:
    row: Row

    def finish(self, out: Output) -> None:
        names = error_bits.names(self.row["generation"], self.row["error_bits"])
        out.row(AIC_ERRORS, **self.row, error_names=names)


def _read(found: re.Match[str], at: Place) -> None:
    # The trailer proves that the last value is whole.
    text = found[0] + (",[FUNC" if found.string.startswith("[FUNC", found.end()) else "")
    if not found["extend"]:
        _read_record(found, text, at)
    elif not re.match(r"\s*(?:comes )?from", found["rest"]):  # The first generation's adds nothing that we keep.
        _read_extend(found, text, at)


def _read_record(found: re.Match[str], text: str, at: Place) -> None:
    at.thread.finish(at.out, "core")
    kind = _KIND.search(text)
    if not kind and "pc start" not in text and not re.search(r"core id is\s*\d+\W+error code", text):
        if found["opening"] and not _OTHER_REPORT.search(text):
            at.failure_count += 1
            if _UNKNOWN_REPORT.search(text) and not at.message.is_cut:
                at.unknown(f"a device's error report names no core: {found['rest'][-120:]!r}")
            else:
                at.damaged("a device's error report ends before it names a core")
        return
    generation = _generation(text)
    row = {column: value(text, name, CLOSED) for column, name in _FIELDS.items()} | _code(text, generation)
    row |= {
        "generation": generation,
        "device_id": row["chip_id"] if generation == "v1" else at.thread.device_id,
        "core_type": kind and ("aic" if kind[1].lower() == "core" else "aiv"),
        "su_error_info": numbers(su[1]) if (su := _SU.search(text)) else None,
        "error_text": _description(text),
    }
    if generation == "9201":
        row |= {column: value(text, name, CLOSED) for column, name in _FIELDS_9201.items()}
        concurrent = value(text, _CONCURRENT)
        row["is_concurrent"] = None if concurrent is None else concurrent == 1
    units = _UNITS.get("950" if generation == "9201" else generation or "", ())
    lost = [name for name in (*_ALWAYS, *(f"{unit}_error_info" for unit in units)) if row[name] is None]
    if lost:
        at.damaged(f"a core error record has no readable {', '.join(lost)}")
    row |= {"is_complete": not lost, "repeat_count": repeat_count(found), "message": found[0].strip()}
    at.failure_count += 1
    at.thread.start("core", _Record(at.columns() | row), at.out)


def _generation(text: str) -> str | None:
    if "first pc start" in text or ("ifu error" not in text and re.search(r"\d\. There is an", text)):
        return "9201"
    if re.search(r" error info(?<=\b(?:sc|su|l1) error info)", text):
        return "950"
    if re.search(r"device\s*\(\s*\d", text) or "errorStr" in text or "error string" in text:
        return "v1"
    if "chip" not in text and "die" not in text:
        return None
    if "ifu error info" in text or re.search(r"error code\W+0[xX]|current\W+\w+\W+vec error", text):
        return "stars"
    return "950" if re.search(r"error code\W+[1-9]\d*,", text) else None


def _code(text: str, generation: str | None) -> Row:
    """Up to `stars` the code is a mask; from 950 on it is a list of bit numbers."""
    if generation in ("950", "9201"):
        if listed := _BIT_LIST.search(text):
            return _listed_bits(numbers(listed[1]), generation)
    elif mask := _MASK.search(text):
        return {"error_code": int(mask[1], 16), "error_bits": error_bits.of_words([int(mask[1], 16)])}
    return {"error_code": None, "error_bits": None}


def _listed_bits(listed: list[int], generation: str) -> Row:
    # A lone 0 means no error. On 9201, 0 among others is a bit.
    bits = [] if listed == [0] else [bit for bit in listed if bit or generation == "9201"]
    return {"error_code": listed[0] if listed else 0, "error_bits": bits}


def _description(text: str) -> str | None:
    found = _DESCRIPTION.search(text)
    return found[1].strip(" ,") or None if found else None


def _read_extend(found: re.Match[str], text: str, at: Place) -> None:
    listed = _WORDS.search(text)
    if not listed and not re.match(r"\W*(?:err|$)", found["rest"]):
        return  # Some other component's extend info.
    record = at.thread.drafts.get("core")
    code = _extend_code(numbers(listed[1]), record.row["generation"]) if listed and record else {}
    if not record or (code and record.row["error_code"] not in (None, code["error_code"])):
        at.damaged("an extend line has no core error record before it")
        return
    at.failure_count += 1
    row = record.row
    row |= {column: value(text, name, CLOSED) for column, name in _EXTEND_FIELDS.items()} | code
    row |= {"error_text": _description(text), "message": f"{row['message']}\n{found[0].strip()}"}
    if not code or (row["sub_error_type"] is None and not _EARLY_ENDING.search(text)):
        row["is_complete"] = False
        at.damaged("the extend line of a core error record is cut or garbled")
    at.thread.finish(at.out, "core")


def _extend_code(words: list[int], generation: str | None) -> Row:
    if generation in ("950", "9201"):
        return _listed_bits(words, generation)
    return {"error_code": words[0], "error_bits": error_bits.of_words(words)} if 0 < len(words) <= 3 else {}


def stored_numbers(text: str, generation: str | None, *, is_extend: bool) -> Iterator[tuple[str, int]]:
    """Each number of a record or extend line that a column stores as it is: the column, and where the number starts."""
    text += ","
    names = _EXTEND_FIELDS if is_extend else _FIELDS | (_FIELDS_9201 if generation == "9201" else {})
    if generation == "v1" and not is_extend:
        names = names | {"device_id": names["chip_id"]}
    for column, name in names.items():
        if found := field(name, CLOSED).search(text):
            yield column, found.start(1)
    if not is_extend and (su := _SU.search(text)):
        yield from (("su_error_info", su.start(1) + word.start()) for word in re.finditer(WORD, su[1]))


def judged_spans(text: str) -> list[tuple[int, int]]:
    """Where numbers decide more than a column of their own. Any other number can change, and no other column does."""
    patterns = (_MASK, _BIT_LIST, _WORDS, _DESCRIPTION, _EARLY_ENDING, field(_CONCURRENT))
    return [found.span(1) for pattern in patterns for found in pattern.finditer(text + ",")]


EXTEND_TRIGGER = "xtend info"
TRIGGERS = ("serial number", "error from", EXTEND_TRIGGER, "core id is", "pc start:")
PARSERS = (
    Parser(
        TRIGGERS,
        # A record whose start is lost opens at whichever of its later parts is left.
        rf"(?:(?P<extend>{EXTEND_OPENING})|(?P<opening>{CORE_OPENING})|serial number is|[Tt]here is an? |core id is"
        rf"|dump info|(?<!first )(?<!second )pc start:)(?P<rest>{REST})",
        _read,
        is_alarm=True,
    ),
)
