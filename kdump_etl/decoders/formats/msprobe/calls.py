"""The record of one call: where its tensors stand, and what else it was given."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from xxhash import xxh3_64_hexdigest

#: A module's parameters are inputs of its call. Any other key holds outputs or gradients.
_INPUT_KEYS = ("input_args", "input_kwargs", "input", "parameters")
_NOT_A_TYPE = re.compile(r"\d+|forward|backward|parameters_grad")
_COLLECTIVE = re.compile(r"\w*Distributed\.")
#: Where `torch.distributed` takes the source or destination, if not by keyword.
_PEER_POSITIONS = dict.fromkeys(("broadcast", "reduce", "send", "isend", "recv", "irecv"), 1) | {
    "gather": 2,
    "scatter": 2,
}
#: They differ between machines, and change no result.
_PLACEMENTS = ("torch.device", "torch.memory_format")
_LONGEST_ARGUMENTS = 300

Path = tuple[str | int, ...]


def call_columns(name: str, call: dict[str, Any]) -> dict[str, Any]:
    """The columns of `tensors` that are equal for all tensors of a call."""
    op_type = next((part for part in reversed(name.split(".")) if not _NOT_A_TYPE.fullmatch(part)), None)
    flag = call.get("is_nan")
    columns: dict[str, Any] = {"op_name": name, "op_type": op_type}
    columns["is_flagged"] = bool(flag) if isinstance(flag, int) else None
    if any(key in call for key in _INPUT_KEYS):
        columns["other_arguments"] = _other_arguments(call)
    if _COLLECTIVE.match(name):
        given = _arguments(call) or dict(enumerate(call["output"] if isinstance(call.get("output"), list) else []))
        group = next((item["group_ranks"] for item in given.values() if _has(item, "group_ranks")), None)
        columns["group_ranks"] = group if isinstance(group, list) and all(map(_is_rank, group)) else None
        columns["peer_rank"] = _peer(given, op_type, columns["group_ranks"] or [])
    return columns


def placed_tensors(name: str, call: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each tensor of a call, after the columns that say where it stands."""
    slots: Counter[str] = Counter()
    # The output of a collective is all its arguments again.
    parameters = list(_arguments(call)) if _COLLECTIVE.match(name) else None
    for key, values in call.items():
        role = "input" if key in _INPUT_KEYS else "output"
        for path, tensor, holder in _leaves(values):
            if not _is_tensor(tensor):
                continue
            place = {"role": role, "slot": slots[role], "argument": _text(".".join(map(str, (key, *path))))}
            slots[role] += 1
            if key == "input_args":
                place["arg_index"] = path[0] if path and isinstance(path[0], int) else 0
            if parameters is not None and _has(holder, "op") and _has(holder, "peer"):
                peer = holder["peer"] if _is_rank(holder["peer"]) else None
                place |= {"passed_as": _text(str(holder["op"])), "peer_rank": peer}
            elif parameters is not None and path:
                is_repeated = key == "output" and isinstance(path[0], int) and path[0] < len(parameters)
                place["passed_as"] = _text(str(parameters[int(path[0])] if is_repeated else path[0]))
            yield place, tensor


def _arguments(call: dict[str, Any]) -> dict[Any, Any]:
    """By position, then by keyword."""
    listed, named = call.get("input_args"), call.get("input_kwargs")
    return dict(enumerate(listed if isinstance(listed, list) else [])) | (named if isinstance(named, dict) else {})


def _other_arguments(call: dict[str, Any]) -> str:
    text = ", ".join(
        _text(f"{'.'.join(map(str, path))}={item['value']}")
        for path, item, _ in _leaves(_arguments(call))
        if _has(item, "value") and item.get("type") not in _PLACEMENTS and path[0] != "device"
        if not str(item["value"]).startswith(("npu", "cuda", "cpu"))
    )
    if len(text) > _LONGEST_ARGUMENTS:
        return f"{text[:_LONGEST_ARGUMENTS]}... ({xxh3_64_hexdigest(text.encode())})"
    return text


def _peer(given: dict[Any, Any], op_type: str | None, group: list[int]) -> int | None:
    def number(*keys: Any) -> Any:
        return next((given[key]["value"] for key in keys if _has(given.get(key), "value")), None)

    if _is_rank(peer := number("src", "dst", _PEER_POSITIONS.get(op_type or ""))):
        return peer
    if _is_rank(place := number("group_src", "group_dst")):
        return group[place] if place < len(group) else None
    return 0 if op_type in ("gather", "scatter") else None


def _leaves(value: Any) -> Iterator[tuple[Path, Any, Any]]:
    """The tensors and plain values in nested lists and maps, in order: path, item, and what holds the item."""
    pending: list[tuple[Path, Any, Any]] = [((), value, None)]
    while pending:
        path, item, holder = pending.pop()
        if _is_tensor(item) or (_has(item, "type") and _has(item, "value") and isinstance(item["type"], str)):
            yield path, item, holder
        elif isinstance(item, dict | list):
            members = item.items() if isinstance(item, dict) else enumerate(item)
            pending += reversed([((*path, key), member, item) for key, member in members])


def _is_tensor(item: Any) -> bool:
    return _has(item, "dtype") and isinstance(item.get("shape"), list)


def _has(item: Any, key: str) -> bool:
    return isinstance(item, dict) and key in item


def _is_rank(item: Any) -> bool:
    return type(item) is int and 0 <= item < 1 << 31


def _text(text: str) -> str:
    """JSON can spell half a character, which no table holds."""
    return text.encode(errors="replace").decode()
