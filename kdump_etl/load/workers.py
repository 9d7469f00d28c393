"""The processes that decode batches on this machine."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

import loky

from kdump_etl.options import GC_THRESHOLD

if TYPE_CHECKING:
    from kdump_etl.lake.manifest import StoredFile
    from kdump_etl.load.batch import Batch

T = TypeVar("T")
# Each process has one core to itself.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# A thread of loky's can be stopped at exit between removing a semaphore and saying so. Nothing is leaked then.
_NO_LEAK_WARNINGS = "ignore:resource_tracker:UserWarning"


def core_count() -> int:
    """The cores that this process may use; a container's quota counts."""
    return loky.cpu_count()


class Workers:
    """Started on first use, and again if one of them dies. Unlike multiprocessing, loky never reruns `__main__`."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: loky.ProcessPoolExecutor | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._count = 0  # Another thread must not start them again.
            if self._pool:
                self._pool.shutdown(kill_workers=True)
                self._pool = None

    def write(self, batch: "Batch") -> "list[StoredFile]":
        """`write_batch`, in another process. Any number of threads may wait here."""
        from kdump_etl.load.decoding import write_batch  # A new worker must reach `_prepare` before this slow import.

        return self._submit(write_batch, batch).result()

    def warm_up(self) -> None:
        """Wait until a worker has imported NumPy and Arrow."""
        self._submit(_import_decoding).result()

    def _submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        with self._lock:
            if not self._count:
                raise CancelledError
            if self._pool:
                try:
                    return self._pool.submit(function, *arguments)
                except loky.BrokenProcessPool:
                    self._pool.shutdown(kill_workers=True)
            if _NO_LEAK_WARNINGS not in sys.warnoptions:
                sys.warnoptions.append(_NO_LEAK_WARNINGS)  # The processes that loky starts inherit these.
            self._pool = loky.ProcessPoolExecutor(
                self._count, initializer=_prepare, initargs=(os.getpid(),), env=_ONE_THREAD
            )
            return self._pool.submit(function, *arguments)


def _prepare(parent: int) -> None:
    gc.set_threshold(GC_THRESHOLD)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends its workers.
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _import_decoding() -> None:
    import_module("kdump_etl.load.decoding")


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
