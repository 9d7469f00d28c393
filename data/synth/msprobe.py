"""msprobe's dumps and PyTorch's files, from NumPy arrays."""

import io
import json
import pickle
import struct
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_STORAGES = {
    "float32": "Float",
    "float64": "Double",
    "float16": "Half",
    "bfloat16": "BFloat16",
    "int64": "Long",
    "int32": "Int",
    "bool": "Bool",
}


def entry(values: Array, mode: str) -> dict[str, Any]:
    """A tensor's record in the mode `statistics`, `md5`, `xor` or `nan_check`. Figures are rounded to its type."""
    record: dict[str, Any] = {"type": "torch.Tensor", "dtype": f"torch.{values.dtype.name}", "shape": values.shape}
    data = values.tobytes()
    if mode in ("statistics", "md5"):
        wide = values.astype(np.float64)
        with np.errstate(all="ignore"):
            figures = np.array([wide.max(), wide.min(), wide.mean(), np.linalg.norm(wide)])
            rounded = figures if values.dtype.kind in "biu" else figures.astype(values.dtype)
        record |= dict(zip(("Max", "Min", "Mean", "Norm"), map(float, rounded), strict=True))
    if mode == "md5":
        record["md5"] = f"{zlib.crc32(data):08x}"
    elif mode == "xor":
        record["md5"] = f"0x{np.bitwise_xor.reduce(np.frombuffer(data + bytes(-len(data) % 8), '<u8')):016x}"
    return record


def call(inputs: Sequence[Any], outputs: Sequence[Any], **keywords: Any) -> dict[str, Any]:
    """A forward call. Arrays and numbers in it become records when it is written."""
    return {"input_args": list(inputs), "input_kwargs": keywords, "output": list(outputs)}


def collective(before: Sequence[Any], after: Sequence[Any], ranks: Sequence[int]) -> dict[str, Any]:
    """A call of `torch.distributed`, from its arguments before and after it."""
    group = {"type": "torch.ProcessGroup", "group_ranks": list(ranks)}
    return call(before, [*after, group], group=group)


def write_calls(
    root: Path, calls: Mapping[str, Any], *, mode: str = "md5", rank: int = 0, step: int = 0, saves: bool = False
) -> Path:
    """Write one rank's `dump.json`, and return its folder. With `saves`, each tensor gets a `.pt` file too."""
    folder = root / f"step{step}" / f"rank{rank}"
    (folder / "dump_tensor_data" if saves else folder).mkdir(parents=True)

    def recorded(item: Any, name: str) -> Any:
        if isinstance(item, np.ndarray):
            if not saves:
                return entry(item, mode)
            file_name = name.replace("input_args", "input").replace("input_kwargs", "input") + ".pt"
            (folder / "dump_tensor_data" / file_name).write_bytes(torch_bytes(item))
            return entry(item, mode) | {"data_name": file_name}
        if isinstance(item, list):
            return [recorded(member, f"{name}.{index}") for index, member in enumerate(item)]
        if isinstance(item, dict) and "type" not in item:
            plain = ("is_nan", "op", "peer")
            return {key: value if key in plain else recorded(value, f"{name}.{key}") for key, value in item.items()}
        return {"type": type(item).__name__, "value": item} if isinstance(item, int | float | str) else item

    data = {name: recorded(record, name) for name, record in calls.items()}
    document = {"task": "tensor" if saves else "statistics", "level": "mix", "dump_data_dir": None, "data": data}
    (folder / "dump.json").write_text(json.dumps(document, indent=1))
    return folder


def torch_archive(data_pkl: bytes, storages: Sequence[bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("archive/data.pkl", data_pkl)
        for key, storage in enumerate(storages):
            archive.writestr(f"archive/data/{key}", storage)
        archive.writestr("archive/version", "3\n")
    return file.getvalue()


def opcodes(plain: Any) -> bytes:
    """What pushes a number, a text or a tuple of those."""
    return pickle.dumps(plain, 2)[2:-1]


def tensor_opcodes(
    dtype: str,
    key: int,
    offset: int,
    shape: Sequence[int],
    strides: Sequence[int],
    function: str = "torch._utils\n_rebuild_tensor_v2",
    more: bytes = b"",
) -> bytes:
    """What pushes a view of a storage. `more` pushes further arguments."""
    kind = f"torch\n{_STORAGES[dtype]}Storage" if dtype in _STORAGES else "torch.storage\nUntypedStorage"
    storage = b"(%bc%b\n%b%b%btQ" % (opcodes("storage"), kind.encode(), opcodes(str(key)), opcodes("cpu"), opcodes(0))
    view = b"".join(map(opcodes, (offset, tuple(shape), tuple(strides), False)))
    return b"c%b\n(%b%bccollections\nOrderedDict\n)R%btR" % (function.encode(), storage, view, more)


def torch_bytes(content: Any) -> bytes:
    """What `torch.save` writes for an array, or for lists and dicts of arrays and plain values."""
    storages: list[bytes] = []

    def pushed(item: Any) -> bytes:
        if isinstance(item, np.ndarray):
            storages.append(item.tobytes())
            strides = [stride // item.itemsize for stride in np.empty(item.shape, item.dtype).strides]
            return tensor_opcodes(item.dtype.name, len(storages) - 1, 0, item.shape, strides)
        if isinstance(item, dict):
            return b"}(%bu" % b"".join(opcodes(key) + pushed(value) for key, value in item.items())
        return b"](%be" % b"".join(map(pushed, item)) if isinstance(item, list) else opcodes(item)

    return torch_archive(b"\x80\x02" + pushed(content) + b".", storages)


def safetensors_bytes(arrays: Mapping[str, Array]) -> bytes:
    header, start = {}, 0
    for name, values in arrays.items():
        dtype = {"bfloat16": "BF16", "bool": "BOOL"}.get(values.dtype.name)
        dtype = dtype or f"{values.dtype.kind.upper()}{8 * values.itemsize}"
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": [start, start + values.nbytes]}
        start += values.nbytes
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + b"".join(values.tobytes() for values in arrays.values())
