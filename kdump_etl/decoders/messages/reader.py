"""Hands each message to the parsers that it triggers."""

from collections.abc import Sequence
from functools import lru_cache

from kdump_etl.decoders.messages import (
    aic_info,
    clues,
    codes,
    collectives,
    compiling,
    cores,
    dump_lines,
    failures,
    firmware,
    frequent,
    shortages,
)
from kdump_etl.decoders.messages.mentions import is_mention
from kdump_etl.decoders.messages.model import Message, Parser, Place, Thread
from kdump_etl.decoders.support.literals import Literals
from kdump_etl.decoders.support.output import Output

_FAMILIES = (cores, failures, codes, clues, shortages, firmware, aic_info, dump_lines, compiling, collectives)
#: The parsers that need Python, since they keep state or judge what is sound.
RARE = tuple(parser for family in _FAMILIES for parser in family.PARSERS)
PARSERS = (*RARE, *frequent.PARSERS)
_REMEMBERED_CHOICES = 1024


def by_trigger(parsers: Sequence[Parser]) -> dict[str, list[Parser]]:
    found: dict[str, list[Parser]] = {}
    for parser in parsers:
        for trigger in parser.triggers:
            found.setdefault(trigger, []).append(parser)
    return found


class Parsers:
    """Some parsers, and which of them a text triggers."""

    def __init__(self, parsers: Sequence[Parser]) -> None:
        self._by_trigger = by_trigger(parsers)
        self.literals = Literals(self._by_trigger)
        #: Those of a text that holds these triggers.
        self.triggered_by = lru_cache(_REMEMBERED_CHOICES)(self._triggered_by)

    def _triggered_by(self, triggers: frozenset[str]) -> tuple[Parser, ...]:
        found = (parser for trigger, parsers in self._by_trigger.items() if trigger in triggers for parser in parsers)
        return tuple({id(parser): parser for parser in found}.values())


HOST_PARSERS = Parsers(PARSERS)


class Reader(Place):
    """Reads the messages of one file, in order."""

    def __init__(self, out: Output, parsers: Parsers) -> None:
        super().__init__(out)
        self._parsers = parsers
        self._threads: dict[tuple[object, ...], Thread] = {}

    def thread_of(self, origin: str, writer: str | None, pid: int | None = None, tid: int | None = None) -> Thread:
        key = (origin, writer, pid, tid)
        return self._threads.get(key) or self._threads.setdefault(key, Thread(origin, writer, pid, tid))

    def triggered(self, text: str) -> Sequence[Parser]:
        return self._parsers.triggered_by(self._parsers.literals.held_by(text.encode()))

    def read(self, message: Message, thread: Thread, parsers: Sequence[Parser]) -> None:
        """Apply the parsers, in the order in which their matches stand."""
        text = message.text
        matches = [(found, parser) for parser in parsers for found in parser.regex.finditer(text)]
        matches.sort(key=lambda pair: pair[0].start())
        self.message, self.thread, self.line_no = message, thread, message.line_no
        position, line_start = 0, -message.line_pos
        is_plain = thread.origin == "console" and message.level is None
        for found, parser in matches:
            if is_plain and parser.is_alarm and is_mention(found, in_error_block=thread.message_id is not None):
                continue
            if line_ends := text.count("\n", position, found.start()):
                self.line_no += line_ends
                line_start = text.rfind("\n", position, found.start()) + 1
            position = found.start()
            self.line_pos = position - line_start
            parser.read(found, self)

    def close(self) -> None:
        for thread in (*self._threads.values(), self.firmware):
            thread.finish(self.out)
