"""A job's console in which pytest ran. It is read as any other, and differs only in its `files.kind`."""

from kdump_etl.decoders.formats.job_console import read_console, shows_pytest
from kdump_etl.decoders.support.base import Decoder

DECODER = Decoder("pytest_console", 18, shows_pytest, read_console, shares_file=True)
