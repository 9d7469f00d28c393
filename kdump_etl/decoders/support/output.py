"""What a decoder writes to: rows of any table, and tensors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from kdump_etl.decoders.support.rows import Provenance, RowOutput, Sink
from kdump_etl.decoders.support.tensor_writer import TensorWriter
from kdump_etl.errors import KdumpError
from kdump_etl.options import DecodeOptions
from kdump_etl.problems import DECODER_FAILED, TOO_MANY_RECORDS


class Holder(Protocol):
    """Holds work back, in order to do that of many small files at once."""

    def flush(self) -> None: ...


H = TypeVar("H", bound=Holder)


class PastLimitError(Exception):
    """The decoder stops, and the message becomes a problem of the file."""


class Output(RowOutput):
    def __init__(self, sink: Sink, files: list[Provenance], options: DecodeOptions) -> None:
        super().__init__(sink, files, options)
        #: Takes tensors, and fills `tensors` and `tensor_values` from them.
        self.tensors = TensorWriter(self)
        self._holders: dict[object, Any] = {}

    def held(self, make: Callable[["Output"], H]) -> H:
        """The one holder that `make` gives for this output."""
        if make not in self._holders:
            self._holders[make] = make(self)
        return self._holders[make]

    def decoding(self, file_nos: Iterable[int]) -> "_Decoding":
        """A decoder's own error in this `with` block is a problem of these files, and costs the others nothing."""
        return _Decoding(self, file_nos)

    def flush(self) -> None:
        """Do the work that was held back. Only then are `gave_rows` and `damaged_files` complete."""
        for holder in list(self._holders.values()):
            holder.flush()
        self.tensors.flush()

    def close(self) -> None:
        self.flush()
        super().close()


@dataclass(slots=True)
class _Decoding:
    """Every file passes through two of these, and one made by `contextmanager` takes four times as long."""

    out: Output
    file_nos: Iterable[int]

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        # The machine's trouble is not the file's: storing it as damage would lose the file for good.
        if not isinstance(error, Exception) or isinstance(error, (OSError, MemoryError, ImportError, KdumpError)):
            return False
        if isinstance(error, PastLimitError):
            self.out.problem(TOO_MANY_RECORDS, str(error))
            return True
        for file_no in self.file_nos:
            with self.out.as_file(file_no):
                self.out.problem(DECODER_FAILED, f"{type(error).__name__}: {error}")
        return True
