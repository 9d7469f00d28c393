"""The `[[tolerance]]` entries of `settings.toml`, as the macro `internal.stated_tolerance`."""

import re
from pathlib import Path
from typing import Any

from kdump_etl.decoders.support.ge_codes import dtype_named
from kdump_etl.derive.literals import quote
from kdump_etl.derive.settings import stated_in, unknown_key
from kdump_etl.errors import KdumpError
from kdump_etl.typed_files import amount_in, keyword

#: Each key that chooses tensors, and the columns of which one must fit it.
_CONDITIONS = {"dtype": ["dtype"], "job": ["job"], "case": ["case_name"], "op": ["op_name", "op_type"]}
_LIMITS = ("rtol", "atol")
#: Unless an entry names their type, these tensors must be equal: a share of an index means nothing.
_EXACT = {"rtol": "regexp_matches(dtype, 'int|bool')", "atol": "dtype = 'bool'"}


def tolerance_macro(folder: Path) -> str:
    path = folder / "settings.toml"
    stated = stated_in(path)
    listed, general = stated.get("tolerance", []), {limit: stated[limit] for limit in _LIMITS if limit in stated}
    entries = []
    for number, entry in enumerate(
        [*(listed if isinstance(listed, list) else [listed]), *[general] * bool(general)], 1
    ):
        try:
            entries.append(_checked(entry))
        except ValueError as error:
            place = "" if entry is general else f"tolerance {number}: "
            raise KdumpError(f"{path}: {place}{error}") from None
    # The first that fits is taken: the one with the most conditions, then the later one.
    entries = sorted(entries, key=lambda entry: len(entry.keys() & _CONDITIONS))[::-1]
    fields = ", ".join(f"{limit}: {_choice(entries, limit)}" for limit in _LIMITS)
    return f"create or replace macro internal.stated_tolerance(dtype, job, case_name, op_name, op_type) as {{{fields}}}"


def _choice(entries: list[dict[str, Any]], limit: str) -> str:
    branches = []
    for entry in entries:
        tests = [_fits(columns, entry[key]) for key, columns in _CONDITIONS.items() if key in entry]
        tests += [] if "dtype" in entry else [f"not {_EXACT[limit]}"]
        if limit in entry:
            branches.append(f"when {' and '.join(tests)} then {amount_in(entry[limit])!r}::double")
    return f"case {' '.join(branches)} end" if branches else "null::double"


def _fits(columns: list[str], pattern: str) -> str:
    """Only `*` is special, since test ids are full of brackets."""
    like = quote(re.sub(r"[%_!]", r"!\g<0>", pattern).replace("*", "%"))
    return "(" + " or ".join(f"{column} ilike {like} escape '!'" for column in columns) + ")"


def _checked(entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise ValueError("write it as a table: a line [[tolerance]], then rtol = ...")
    for key, value in entry.items():
        if key in _LIMITS:
            if amount_in(value) is None:
                raise ValueError(f"{key} must be a number of 0 or more, not {value!r}")
        elif key not in _CONDITIONS:
            raise unknown_key(key, [*_CONDITIONS, *_LIMITS])
        elif not isinstance(value, str):
            raise ValueError(f"{key} must be one text in quotes, not {value!r}")
    if not entry.keys() & set(_LIMITS):
        raise ValueError("it gives neither rtol nor atol; add one of them")
    if "dtype" not in entry:
        return entry
    if not (dtype := dtype_named(keyword(entry["dtype"]).replace("fp", "float"))):
        raise ValueError(f"{entry['dtype']!r} is not a type; write a name such as float16 or bfloat16")
    return entry | {"dtype": dtype}
