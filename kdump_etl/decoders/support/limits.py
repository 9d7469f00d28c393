"""Bounds the memory of the decoders that hold a whole file, or all its results, before they write a row."""

import numpy as np

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import PastLimitError
from kdump_etl.options import DecodeOptions

#: What a file that is read whole may have for each of `--max-records`.
_BYTES_PER_RECORD, _VALUES_PER_RECORD = 256, 16
#: What stands before a value.
JSON_MARKS, TABLE_MARKS = b",[{", b",;\t"
_MOST_RECOUNTED_CHARS = 2_000_000_000


def check_count(count: int, what: str, options: DecodeOptions, per_record: float = 1) -> None:
    if count > (most := int(options.max_records * per_record)):
        raise PastLimitError(
            f"the file has more than {most:,} {what}, the limit at --max-records {options.max_records}; "
            "split the file, or load the run again with --replace and a higher --max-records"
        )


def whole(source: Source, options: DecodeOptions, marks: bytes = JSON_MARKS) -> bytes:
    """The content, for a parser that makes an object of every value."""
    check_count(len(source.data), "bytes", options, _BYTES_PER_RECORD)
    if len(source.data) > options.max_records * _VALUES_PER_RECORD:
        content = np.frombuffer(source.data, np.uint8)
        check_count(
            sum(int(np.count_nonzero(content == mark)) for mark in marks), "values", options, _VALUES_PER_RECORD
        )
    return source.data[:]


class BrokenRecords:
    """At each error, `json` counts the lines of all the text before it. So the errors of a long text are limited."""

    def __init__(self) -> None:
        self._count = self._recounted_chars = 0

    def add(self, position: int) -> None:
        self._count, self._recounted_chars = self._count + 1, self._recounted_chars + position
        if self._recounted_chars > _MOST_RECOUNTED_CHARS:
            raise PastLimitError(f"{self._count:,} records of the file are not JSON, so kdump stopped reading it")
