"""A small transformer computed twice: once as the reference, and once with rounding noise everywhere and one bug.

network = Network.drawn(seed=1, bug="stale_tile")
network.write(tmp / "a", is_tested=False)
network.write(tmp / "b", is_tested=True)
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from synth.msprobe import call, write_calls
from synth.operator import NIGHT, dump_folder, write_dump

Array = NDArray[Any]
BUGS = ("wrong_scale", "stale_tile", "swapped_elements", "bad_tail", "dropped_mask")
#: One layer: each operator's name, type and inputs. `x` is the layer's input; capitals are constants.
_LAYER = (
    ("norm", "LayerNorm", "x"),
    ("query", "MatMul", "norm Wq"),
    ("key", "MatMul", "norm Wk"),
    ("value", "MatMul", "norm Wv"),
    ("scores", "BatchMatMul", "query key"),
    ("weights", "MaskedSoftmax", "scores MASK"),
    ("context", "MatMul", "weights value"),
    ("attended", "Add", "context x"),
    ("second_norm", "LayerNorm", "attended"),
    ("expand", "MatMul", "second_norm Wup"),
    ("gelu", "Gelu", "expand"),
    ("project", "MatMul", "gelu Wdown"),
    ("x", "Add", "project attended"),
)


def _masked_softmax(scores: Array, mask: Array) -> Array:
    powers = np.exp(scores - scores.max(-1, keepdims=True)) * mask
    return powers / powers.sum(-1, keepdims=True)


_KERNELS: dict[str, Callable[..., Array]] = {
    "LayerNorm": lambda x: (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5),
    "MatMul": np.matmul,
    "BatchMatMul": lambda query, key: query @ key.T / np.sqrt(key.shape[1]),
    "MaskedSoftmax": _masked_softmax,
    "Gelu": lambda x: x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x**3))) / 2,
    "Add": np.add,
}


@dataclass(frozen=True)
class Network:
    seed: int
    dtype: np.dtype[Any]
    rows: int
    width: int
    layers: int
    #: One of `BUGS`, or None.
    bug: str | None
    #: The operator that has it, by its place in execution order.
    wrong_no: int

    @classmethod
    def drawn(cls, seed: int, bug: str | None) -> "Network":
        draw = np.random.default_rng([0, seed])
        dtype = np.dtype((np.float16, ml_dtypes.bfloat16, np.float32)[draw.integers(3)])
        layers = int(draw.integers(2, 5))
        types = [op_type for _, op_type, _ in _LAYER] * layers
        places = [no for no, op_type in enumerate(types) if bug != "dropped_mask" or op_type == "MaskedSoftmax"]
        rows, width = (16 * int(draw.integers(1, most)) for most in (4, 5))
        return cls(seed, dtype, rows, width, layers, bug, int(draw.choice(places)))

    def op_name(self, number: int, *, as_call: bool = False) -> str:
        layer, place = divmod(number, len(_LAYER))
        return f"Torch.{_LAYER[place][1]}.{number}.forward" if as_call else f"layer{layer}/{_LAYER[place][0]}"

    def write(self, root: Path, *, is_tested: bool, mode: str | None = None) -> None:
        """As CANN's data dumps, or in one of msprobe's modes."""
        executions = list(enumerate(self._executions(is_tested)))
        if mode:
            calls = {self.op_name(no, as_call=True): call(inputs, [output]) for no, (_, inputs, output) in executions}
            write_calls(root, calls, mode=mode)
            return
        for no, (op_type, inputs, output) in executions:
            at = NIGHT + timedelta(milliseconds=no)
            write_dump(dump_folder(root), op_type, self.op_name(no), inputs, [output], task_id=no + 1, at=at)

    def _executions(self, is_tested: bool) -> Iterator[tuple[str, list[Array], Array]]:
        constants, noise = np.random.default_rng([1, self.seed]), np.random.default_rng([2, self.seed])
        named = {"MASK": np.tri(self.rows, dtype=bool)}
        named["x"] = constants.standard_normal((self.rows, self.width)).astype(self.dtype)
        # Sums in another order: half a step of a narrow type, which adds in float32, or four steps of float32.
        wobble = float(ml_dtypes.finfo(self.dtype).eps) * (4 if self.dtype == np.float32 else 0.5) * is_tested
        for number, (name, op_type, sources) in enumerate(_LAYER * self.layers):
            if sources.split()[-1].startswith("W"):
                given = named[sources.split()[0]].shape[1]
                shape = given, self.width * (2 if name == "expand" else 1)
                named[sources.split()[-1]] = (constants.standard_normal(shape) / np.sqrt(given)).astype(self.dtype)
            inputs = [named[source] for source in sources.split()]
            bug = self.bug if is_tested and number == self.wrong_no else None
            wide = [values.astype(np.float64) for values in inputs]
            result = _KERNELS[op_type](*((wide[0], np.ones_like(wide[1])) if bug == "dropped_mask" else wide))
            result = result * (1 + wobble * noise.uniform(-1, 1, result.shape))
            named[name] = _spoilt(result, bug, np.random.default_rng([3, self.seed])).astype(self.dtype)
            yield op_type, inputs, named[name]


def _spoilt(result: Array, bug: str | None, draw: np.random.Generator) -> Array:
    flat = result.reshape(-1)
    if bug == "wrong_scale":
        flat *= (1 + 10 ** draw.uniform(-1.7, 0)) ** draw.choice([-1, 1])  # From 2% to a factor of two.
    elif bug == "stale_tile":
        length = int(draw.choice([16, 32, 64]))
        start = length * int(draw.integers(1, len(flat) // length))
        flat[start : start + length] = flat[start - length : start]
    elif bug == "swapped_elements":
        places = draw.choice(np.flatnonzero(flat), 2 * int(draw.integers(1, 5)), replace=False)
        flat[places] = flat[places[::-1]]
    elif bug == "bad_tail":
        flat[-int(draw.integers(1, 16)) :] = 0
    return result
