"""What a decoder writes to: rows of any table, and tensors."""

from kdump_etl.decoders.support.rows import Provenance, RowOutput, Sink
from kdump_etl.decoders.support.tensor_writer import TensorWriter
from kdump_etl.options import DecodeOptions


class Output(RowOutput):
    def __init__(self, sink: Sink, files: list[Provenance], options: DecodeOptions) -> None:
        super().__init__(sink, files, options)
        #: Takes tensors, and fills `tensors` and `tensor_values` from them.
        self.tensors = TensorWriter(self)

    def close(self) -> None:
        self.tensors.flush()
        super().close()
