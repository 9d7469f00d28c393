"""What only a console prints: the openings of CANN's error blocks, which name the process and time once for all."""

import re

from kdump_etl.decoders.messages import codes
from kdump_etl.decoders.messages.fields import TIME, timestamp
from kdump_etl.decoders.messages.model import Parser, Place


def _process(pid: int, at: Place) -> None:
    thread = at.thread
    if thread.pid not in (None, pid):
        thread.finish(at.out)
        thread.device_id, thread.task = None, {}
    thread.pid = pid


def _opening(found: re.Match[str], at: Place) -> None:
    code = found["id"] or found["later_id"]
    if not (found["pid"] or code):
        return
    if at.thread.tid is None:
        if found["pid"]:
            _process(int(found["pid"]), at)
        if found["time"]:
            at.thread.logged_at = timestamp(found["time"])
    if code:
        codes.message_id(code, at)


def _pytorch(found: re.Match[str], at: Place) -> None:
    device_id = int(found["device"])
    _process(int(found["pid"]), at)
    at.thread.device_id = device_id if device_id >= 0 else None
    at.thread.logged_at = timestamp(found["time"]) if found["time"] else None
    at.failure_count += 1
    at.clue("process_device", found, device_id=at.thread.device_id)


def _new_error(_: re.Match[str], at: Place) -> None:
    """Python starts to print another exception, perhaps of another process."""
    _crash(_, at)
    if at.thread.tid is None:
        at.thread.pid = at.thread.device_id = at.thread.logged_at = at.thread.message_id = None


def _crash(_: re.Match[str], at: Place) -> None:
    at.failure_count += 1


_ID = codes.MESSAGE_ID
_ID_STARTS = ("9999:", "E19999", *(f"E{module}{digit}" for module in "EHILZ" for digit in "0123689"))
PARSERS = (
    Parser(
        ("[PID", *_ID_STARTS),
        rf"(?:(?<![\w/=.-])(?P<id>{_ID})(?=\s*(?::|\[PID|\))|\s+[A-Z\[])|(?=\[PID))[:\s]*"
        rf"(?:\[PID\s*:\s*(?P<pid>\d{{1,10}})\s*\]\s*)?(?P<time>{TIME})?(?:\s*\w{{0,60}}\((?P<later_id>{_ID})\))?",
        _opening,
    ),
    Parser(
        ("(PID",),
        rf"(?:(?P<time>{TIME})\s*)?\(PID\s*:\s*(?P<pid>\d{{1,10}})[,;]\s*Device\s*:\s*(?P<device>-?\d{{1,5}})[,;)]",
        _pytorch,
    ),
    # Programs print results in words of their own, so here the shape of the number has to decide.
    Parser(
        tuple(before + start for before in " =:[(" for start in ("5070", "2070", "1070")),
        r"(?i:failed|\bret(?:code)?|(?<!runtime )result|\berror|\berror_?code|\berrno)"
        r"\s*[:=\[(]?\s*(?P<code>[125]070\d\d)\b(?!\.\d)",
        codes.api_result,
    ),
    Parser(("Traceback (most",), r"Traceback \(most recent call last\)", _new_error),
    Parser(("Segmentation fault", "core dumped"), r"Segmentation fault|core dumped", _crash),
)
