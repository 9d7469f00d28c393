"""Operator dumps for the benchmarks. Their values are random, so that they compress no better than real ones."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synth.operator import NIGHT, write_dump

#: Activations and weights of 0.5 to 8 MB.
_SHAPES = ((256, 1024), (8, 128, 1024), (1024, 1024), (16, 64, 56, 56), (4, 1024, 1024))
_OP_TYPES = ("MatMul", "Gelu", "LayerNorm", "Softmax", "Conv2D", "Cast", "Mul")
#: An input, an output and the header fill 4 KB.
_SMALL_SHAPE = (15, 64)


def write_float16_dumps(folder: Path, size_bytes: int, seed: int, changed_fraction: float = 0.0) -> None:
    """Dumps of one input and one output each, of about `size_bytes` in all.

    With the same seed and a `changed_fraction`, that share of the tensors is off by about 1%: the other side of a diff.
    """
    number = tensors = 0
    while size_bytes > 0:
        shape: tuple[int, ...] = _SHAPES[number % len(_SHAPES)]
        if 4 * np.prod(shape) > size_bytes:
            shape = (-(-size_bytes // 4),)
        pair = []
        for _ in range(2):
            random = np.random.default_rng([seed, tensors])
            values = random.standard_normal(shape, np.float32)
            # An irrational step spreads the changed tensors evenly over shapes and roles.
            if (tensors := tensors + 1) * 0.6180339887 % 1 < changed_fraction:
                values *= 1 + 0.01 * random.standard_normal(shape, np.float32)
            pair.append(values.astype(np.float16))
        _write(folder, number, *pair)
        number, size_bytes = number + 1, size_bytes - 2 * pair[0].nbytes


def write_small_dumps(folder: Path, count: int, seed: int) -> None:
    """Dumps of 4 KB."""
    random = np.random.default_rng(seed)
    for number in range(count):
        _write(folder, number, *random.standard_normal((2, *_SMALL_SHAPE), np.float32).astype(np.float16))


def _write(folder: Path, number: int, given: NDArray[Any], result: NDArray[Any]) -> None:
    op_type, at = _OP_TYPES[number % len(_OP_TYPES)], NIGHT + timedelta(microseconds=700 * number)
    op_name = f"layer{number // len(_OP_TYPES)}/{op_type}_{number}"
    write_dump(folder, op_type, op_name, [given], [result], task_id=number % 65535, at=at)
