"""A small network, computed with NumPy and dumped operator by operator.

write_run(tmp / "good", seed=1)
write_run(tmp / "bad", seed=2, wrong=op_name(137))
"""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synth.operator import NIGHT, Tensor, dump_folder, tensor, tiled, write_dump

Array = NDArray[Any]
#: One residual block, which the network repeats.
BLOCK = ("LayerNorm", "MatMul", "Gelu", "MatMul", "Add")


def op_type(number: int) -> str:
    return BLOCK[number % len(BLOCK)]


def op_name(number: int) -> str:
    """The name of the operator at this place in execution order, from 0."""
    block, place = divmod(number, len(BLOCK))
    return f"block{block}/{('norm', 'expand', 'gelu', 'project', 'residual')[place]}"


def slightly_scaled(values: Array) -> Array:
    """An error of 2%: beyond float16's tolerance, though the cosine stays 1."""
    return values * 1.02


def _layer_norm(x: Array) -> Array:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def _gelu(x: Array) -> Array:
    return x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x**3))) / 2


_KERNELS: dict[str, Callable[..., Array]] = {
    "LayerNorm": _layer_norm,
    "MatMul": np.matmul,
    "Gelu": _gelu,
    "Add": np.add,
}


def forward(
    operators: int, wrong: str | None, error: Callable[[Array], Array], shape: tuple[int, int], input_seed: int
) -> Iterator[tuple[list[Array], Array]]:
    """Each operator's float16 inputs and output. The weights are the same in every run."""
    weights, width = np.random.default_rng(0), shape[1]
    latest = skipped = np.random.default_rng([1, input_seed]).standard_normal(shape).astype(np.float16)
    for number in range(operators):
        inputs = [latest]
        if op_type(number) == "MatMul":
            inputs.append((weights.standard_normal((width, width)) / np.sqrt(width)).astype(np.float16))
        elif op_type(number) == "Add":
            inputs.append(skipped)
        with np.errstate(all="ignore"):
            result = _KERNELS[op_type(number)](*(values.astype(np.float32) for values in inputs))
            latest = (error(result) if op_name(number) == wrong else result).astype(np.float16)
        if op_type(number) == "Add":
            skipped = latest
        yield inputs, latest


def write_run(
    root: Path,
    operators: int = 200,
    *,
    seed: int = 0,
    wrong: str | None = None,
    error: Callable[[Array], Array] = slightly_scaled,
    at: datetime | None = None,
    shape: tuple[int, int] = (6, 24),
    input_seed: int = 0,
    step: int = 0,
) -> list[Path]:
    """Dump one pass under `root`, and return the files in execution order.

    `seed` changes only what differs between sound runs: task and stream ids, times and addresses.
    `error` is applied to the output of the operator named `wrong`, and later operators receive the result.
    """
    ids = np.random.default_rng([2, seed])
    at = at or NIGHT + timedelta(days=seed)
    folder = dump_folder(root, at=at, step=step)
    task_id, stream_id = int(ids.integers(1, 60_000)), int(ids.integers(2, 60))

    def placed(values: Array, number: int) -> Tensor:
        stored = tiled(values, "FRACTAL_NZ") if op_type(number) == "MatMul" else values
        return tensor(stored, address=0x12C0_0000_0000 + 512 * int(ids.integers(1 << 22)))

    paths = []
    for number, (inputs, output) in enumerate(forward(operators, wrong, error, shape, input_seed)):
        at += timedelta(microseconds=int(ids.integers(200, 5000)))
        task_id = (task_id + int(ids.integers(1, 4))) % 65535
        ins, outs = [placed(values, number) for values in inputs], [placed(output, number)]
        paths.append(
            write_dump(folder, op_type(number), op_name(number), ins, outs, task_id=task_id, stream_id=stream_id, at=at)
        )
    return paths
