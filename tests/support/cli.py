"""The command line, run in this process."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

from kdump_etl.cli import main


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        return json.loads(self.out, parse_constant=refuse)


def kdump(*args, stdin=None):
    data = stdin.encode() if isinstance(stdin, str) else stdin or b""
    out, err, given = (io.TextIOWrapper(io.BytesIO(b), encoding="utf-8", newline="") for b in (b"", b"", data))
    status = None
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch.multiple(sys, argv=["kdump", *map(str, args)], stdin=given),
    ):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    out.seek(0)
    err.seek(0)
    return Result(status, out.read(), err.read())
