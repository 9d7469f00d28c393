"""A queue of batches that this process works on too, since it has already paid for its imports."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import Empty, SimpleQueue

from kdump_etl.lake.manifest import StoredFile
from kdump_etl.load.batch import Batch
from kdump_etl.load.workers import Workers

Staged = Future[list[StoredFile]]


class BatchQueue:
    """Worked on by the calling thread, and up to `jobs - 1` worker processes."""

    def __init__(self, jobs: int) -> None:
        self.worker_count = 0
        self._jobs = jobs
        self._workers = Workers(jobs - 1)
        self._waiting: SimpleQueue[tuple[Batch, Staged] | None] = SimpleQueue()

    def __enter__(self) -> "BatchQueue":
        return self

    def __exit__(self, *exception: object) -> None:
        self._workers.__exit__()
        for _ in range(self.worker_count):
            self._waiting.put(None)

    def add(self, batch: Batch) -> Staged:
        future: Staged = Future()
        self._waiting.put((batch, future))
        return future

    def start_workers(self) -> None:
        while self.worker_count < self._jobs - 1:
            threading.Thread(target=self._feed_a_worker, daemon=True).start()
            self.worker_count += 1

    def dismiss_workers(self) -> None:
        """Have them end in the background, for good. Leaving the queue waits for that."""
        threading.Thread(target=self._workers.__exit__).start()

    def work_until(self, wanted: list[Staged]) -> None:
        """Take waiting batches, of any run, until these are done."""
        from kdump_etl.load.decoding import write_batch  # The workers are started before this slow import.

        while not all(future.done() for future in wanted):
            try:
                if job := self._waiting.get_nowait():
                    _do(*job, write_batch)
            except Empty:
                wait(wanted)

    def _feed_a_worker(self) -> None:
        # A worker takes no batch until it is ready, or this thread could be left waiting for its imports.
        with suppress(Exception):  # Its first batch will tell what is wrong.
            self._workers.warm_up()
        for batch, future in iter(self._waiting.get, None):
            _do(batch, future, self._workers.write)


def _do(batch: Batch, future: Staged, write: Callable[[Batch], list[StoredFile]]) -> None:
    try:
        future.set_result(write(batch))
    except Exception as error:
        future.set_exception(error)
