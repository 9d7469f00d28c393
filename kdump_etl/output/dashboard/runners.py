"""The threads that run notebooks.

marimo takes a fifth of a second to set a thread up for a notebook, and then tears that down. A notebook that is run
from inside another uses what is there. So each of these threads stays inside one cell, and waits there for work.
"""

import gc
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, TypeVar

import marimo

#: Held while marimo reads cells. Python 3.11 raises SystemError if two threads build syntax trees at once.
PARSING = Lock()
Result = TypeVar("Result")
_Inbox = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]


class Runners:
    """There are as many as were ever busy together, so a slow query holds up no other page."""

    def __init__(self) -> None:
        self._idle = [_start()]

    def call(self, work: Callable[[], Result]) -> Result:
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = _start()
        done: Future[Result] = Future()
        inbox.put((work, done))
        try:
            return done.result()
        finally:
            self._idle.append(inbox)


def _start() -> _Inbox:
    inbox = _Inbox()
    host = marimo.App()
    with PARSING:

        @host.cell
        def _(wait_for_work: Callable[[], None]) -> None:
            wait_for_work()

    Thread(target=host.run, kwargs={"defs": {"wait_for_work": lambda: _work(inbox)}}, daemon=True).start()
    return inbox


def _work(inbox: _Inbox) -> None:
    while True:
        work, done = inbox.get()
        try:
            done.set_result(work())
        except BaseException as error:
            done.set_exception(error)
        gc.collect()  # A notebook's names form cycles. They hold its DuckDB connections, each with its threads.
