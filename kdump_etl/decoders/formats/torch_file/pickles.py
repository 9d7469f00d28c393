"""A pickle as plain data. Nothing that it names is imported or called."""

import pickletools
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from kdump_etl.decoders.formats.npy import PICKLE, ArrayFileError
from kdump_etl.problems import MALFORMED

_ORDERED_DICT = "collections.OrderedDict"
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_LITERALS = {
    *("INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1", "LONG4", "FLOAT", "BINFLOAT"),
    *("UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8", "BINSTRING", "SHORT_BINSTRING"),
    *("BINBYTES", "SHORT_BINBYTES"),
}
_TUPLE_SIZES = {"EMPTY_TUPLE": 0, "TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}
#: Texts serve only as names, and a pickle can repeat one for two bytes.
_LONGEST_TEXT = 1000


@dataclass(frozen=True)
class Name:
    """A function, class or constant that the pickle refers to."""

    text: str


@dataclass(frozen=True, eq=False)
class Call:
    function: str
    arguments: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Persistent:
    """An object that is stored outside the pickle."""

    id: Any


class Pairs(list[tuple[Any, Any]]):
    """A dict's items. Its keys are never hashed, which for nested tuples could take without end."""


def plain_data(pickle: bytes, functions: Collection[str], constants: Collection[str]) -> Any:
    """What the pickle holds. It may name these functions and constants, and is refused if it names anything else."""
    machine = _Machine({*functions, _ORDERED_DICT}, constants)
    position: int | None = 0
    try:
        for opcode, argument, position in pickletools.genops(pickle):  # noqa: B007
            machine.step(opcode.name, argument)
        return machine.stack.pop()
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ArrayFileError(MALFORMED, f"data.pkl breaks after its byte {position}: {error!s:.100}") from None


class _Machine:
    def __init__(self, functions: Collection[str], constants: Collection[str]) -> None:
        self._functions, self._constants = functions, constants
        self.stack: list[Any] = []
        self._marks: list[int] = []
        self._memo: dict[int, Any] = {}

    def step(self, opcode: str, argument: Any) -> None:
        stack = self.stack
        match opcode:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case _ if opcode in _LITERALS:
                stack.append(argument[:_LONGEST_TEXT] if isinstance(argument, str) else argument)
            case _ if opcode in _CONSTANTS:
                stack.append(_CONSTANTS[opcode])
            case _ if opcode in _TUPLE_SIZES:
                stack.append(tuple(self._last(_TUPLE_SIZES[opcode])))
            case "MARK":
                self._marks.append(len(stack))
            case "TUPLE":
                stack.append(tuple(self._marked()))
            case "EMPTY_LIST":
                stack.append([])
            case "EMPTY_DICT":
                stack.append(Pairs())
            case "APPEND" | "APPENDS":
                items = self._last(1) if opcode == "APPEND" else self._marked()
                self._container(list).extend(items)
            case "SETITEM" | "SETITEMS":
                items = self._last(2) if opcode == "SETITEM" else self._marked()
                self._container(Pairs).extend(zip(items[::2], items[1::2], strict=True))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                self._memo[len(self._memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(self._memo[argument])
            case "GLOBAL" | "INST":
                stack.append(self._name(argument.replace(" ", ".")))
            case "STACK_GLOBAL":
                stack.append(self._name(".".join(self._last(2))))
            case "BINPERSID":
                stack.append(Persistent(stack.pop()))
            case "REDUCE":
                stack.append(self._call(*self._last(2)))
            case "BUILD" if isinstance(stack[-2], Pairs):
                stack.pop()  # A state dict's attribute `_metadata`.
            case _:
                raise _refusal(f"the instruction {opcode}")

    def _last(self, count: int) -> list[Any]:
        return [self.stack.pop() for _ in range(count)][::-1]

    def _marked(self) -> list[Any]:
        return self._last(len(self.stack) - self._marks.pop())

    def _container(self, kind: type[list[Any]]) -> list[Any]:
        if type(self.stack[-1]) is not kind:
            raise TypeError("items are added to what cannot hold them")
        return self.stack[-1]

    def _name(self, text: str) -> Name:
        if text not in self._functions and text not in self._constants:
            raise _refusal(text)
        return Name(text)

    def _call(self, function: Name, arguments: tuple[Any, ...]) -> Any:
        if function.text not in self._functions:
            raise _refusal(f"a call of {function.text}")
        # Nothing is copied here: a few bytes can repeat a call, and give it what an earlier one returned.
        if not isinstance(arguments, tuple):
            raise TypeError("the arguments of a call are no tuple")
        if function.text != _ORDERED_DICT:
            return Call(function.text, arguments)
        if arguments:
            raise _refusal(f"a call of {_ORDERED_DICT} with arguments")
        return Pairs()


def _refusal(what: str) -> ArrayFileError:
    return ArrayFileError(PICKLE, f"the pickle holds {what:.200}; only tensors, and lists and dicts of them, are read")
