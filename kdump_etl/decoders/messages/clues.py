"""Single lines around a fault that name its task, its operator or its result."""

import re

from kdump_etl.decoders.messages.codes import task_result
from kdump_etl.decoders.messages.fields import CLOSED, LINE, NO_RESULT, REST, WORD, number, task_ids, value
from kdump_etl.decoders.messages.model import Parser, Place

_MODEL_TASK_TYPE = 13


def _kernel_result(found: re.Match[str], at: Place) -> None:
    at.failure_count += 1
    task_result(number(found["code"]), at)
    at.clue("kernel_result", found, code=number(found["code"]), text=found["text"])


def _task_exception(found: re.Match[str], at: Place) -> None:
    text = found[0]
    is_model = text.startswith("model") or value(text, "type") == _MODEL_TASK_TYPE
    code = value(text, "retCode|errInfo")
    if code:
        task_result(code, at)
    at.failure_count += 1
    at.clue("model_failure" if is_model else "task_exception", found, code=code, **task_ids(text))


def _aicpu_failure(found: re.Match[str], at: Place) -> None:
    name = re.search(r"(?:op_name|kernel_?[Nn]ame|funcName)\s*=\s*([^\s,]+?)(?:,|\.?$|\.\s)", found[0])
    at.failure_count += 1
    at.thread.task = task_ids(found[0])
    at.clue("aicpu_failure", found, kernel_name=name and name[1], **at.thread.task)


def _launch_args(found: re.Match[str], at: Place) -> None:
    text = found[0] if at.message.is_cut else found[0] + ","
    at.clue(
        "launch_args",
        found,
        tiling_key=value(text, "tilingKey", CLOSED),
        size_bytes=value(text, "argsSize", CLOSED),
        block_dim=value(text, "blockDim", CLOSED),
        **at.thread.task,
    )


def _failing_op(found: re.Match[str], at: Place) -> None:
    at.clue("failing_op", found, op_name=found["op_name"], **task_ids(found["ids"]))


def _dha_status(found: re.Match[str], at: Place) -> None:
    at.clue("dha_status", found, device_id=value(found[0], r"device\s*\(|chipId"), code=number(found["code"]))


def _black_box(found: re.Match[str], at: Place) -> None:
    at.clue("black_box", found, origin="firmware", code=number(found["code"]), text=found["folder"])


def _assert(found: re.Match[str], at: Place) -> None:
    at.failure_count += 1
    if at.thread.tid is not None:
        at.clue("assert", found, text=found["text"].strip(), **at.thread.task)
    if found["cann"] and found["cann"][0].isdigit():
        # The toolkit that compiled the kernel, which need not be the one that ran it.
        at.out.fact("cann", found["cann"], trust=1, line_no=at.line_no)


PARSERS = (
    Parser(
        ("happen error", "in the kernel task", "ernel execut", "task execut", "task proc error"),
        r"(?:Kernel (?:task )?happen error|error occurred in the kernel task"
        r"|kernel (?:task )?(?:execution failed|proc error))\W{1,3}retCode\s*[=:]\s*"
        rf"(?P<code>{WORD}){CLOSED}(?:, \[(?P<text>[^\]]{{0,80}})\])?",
        _kernel_result,
    ),
    Parser(
        ("ask exception!", "Task run failed", "model execute task"),
        rf"(?:[Tt]ask exception!|Task run failed|model execute task failed){REST}",
        _task_exception,
    ),
    Parser(
        ("ernel execut", "error from"),
        rf"(?i:ai ?cpu kernel execut(?:e|ion) failed|exception occurred during AICPU execution){NO_RESULT}{REST}",
        _aicpu_failure,
        is_alarm=True,
    ),
    Parser(("Times totalLen",), rf"tilingKey\s*=\s*\d+, print{LINE}", _launch_args),
    Parser(
        ("origin_op_name", "exception op"),
        r"(?:Error happened, origin_op_name \[[^\]]{0,1000}\], op_name|Find exception op)"
        r" \[(?P<op_name>[^\]]{0,1000})\]"
        rf"(?P<ids>{LINE})",
        _failing_op,
    ),
    Parser(
        ("exception op",),
        r"exception op:\s*(\S{1,1000})\((\w+)\) imply_type:\s*(\S{0,40}) not tvm",
        lambda found, at: at.clue("not_tvm", found, op_name=found[1], op_type=found[2], text=found[3]),
    ),
    Parser(
        ("dha status",),
        rf"(?:dha\(mata\) info.{{0,120}}?)?dha status 1 info\s*:\s*(?P<code>{WORD})\b",
        _dha_status,
    ),
    Parser(
        ("Fault RAS",),
        rf"Fault RAS occurs in the system\s*:\s*({LINE})",
        lambda found, at: at.clue("ras_fault", found, text=found[1].strip(), device_id=at.thread.device_id),
        is_alarm=True,
    ),
    Parser(
        ("system exception code",),
        rf"system exception code \[(?P<code>{WORD})\].{{0,200}}?TimeStamp \[(?P<folder>[^\]]{{0,80}})\]",
        _black_box,
    ),
    Parser(
        ("[ASSERT]",),
        r"\[ASSERT\]\s*(?:\[CANN_VERSION\s*:\s*(?P<cann>[^\]\s]{0,40})\s*\])?(?:\[TimeStamp[^\]]{0,40}\])?"
        rf"(?P<text>{LINE})",
        _assert,
    ),
    Parser(
        ("Soc version is",),
        r"Soc version is \[(Ascend\w{3,20})\]",
        lambda found, at: at.out.fact("soc", found[1], trust=5, line_no=at.line_no),
    ),
)
