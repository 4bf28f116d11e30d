"""Sharing the pieces of a large array's work among threads.

How the work is cut up never depends on the number of threads, so neither does the result.
"""

import contextlib
import contextvars
import functools
import itertools
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

import numpy

from npcompat._fast.thresholds import BATCH, PARALLEL
from npcompat._policy import current

Item = TypeVar("Item")
Result = TypeVar("Result")

# Helpers end when idle, as some programs wait for every thread but their own.
_IDLE_SECONDS = 0.5
#: These versions of NumPy promote dtypes by the rules of NumPy 1 in every thread but the main one.
ARE_RELIABLE = numpy.__version__ not in ("2.1.0", "2.1.1")


def count() -> int:
    """Return how many threads the caller may use, itself included."""
    processes = sys.modules.get("multiprocessing")
    if (
        current().allow
        or not ARE_RELIABLE
        # Whoever runs work on threads or processes of their own has shared out the cores.
        or threading.current_thread() is not threading.main_thread()
        or (processes is not None and processes.parent_process() is not None)
        or not threading.main_thread().is_alive()  # Python is exiting
    ):
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores, int(asked)) if asked.isdecimal() and int(asked) else cores


def each(work: Callable[[Item], Result], items: Iterable[Item], size: int) -> Iterator[Result]:
    """Yield `work(item)` for each item in order, from several threads if `size` is large.

    `work` runs in a copy of the caller's context, which holds the policy and NumPy's `errstate`.
    """
    helpers = count() - 1 if size >= PARALLEL else 0
    remaining = iter(items)
    if not helpers:
        yield from map(work, remaining)
    while batch := list(itertools.islice(remaining, BATCH)):
        yield from _Batch(work, batch).run(min(helpers, len(batch) - 1))


def run(work: Callable[[Item], object], items: Iterable[Item], size: int) -> None:
    """Call `work(item)` for each item, as `each` does."""
    for _ in each(work, items, size):
        pass


class _Batch(Generic[Item, Result]):
    """Items that the caller and its helpers take one by one, until none is left."""

    def __init__(self, work: Callable[[Item], Result], items: list[Item]) -> None:
        self._work: Callable[[Item], Result] | None = work
        self._waiting = list(enumerate(items))[::-1]
        self._results: list[Any] = [None] * len(items)
        self._error: BaseException | None = None

    def run(self, helpers: int) -> list[Result]:
        pool = _pool
        busy = [threading.Lock() for _ in range(pool.start(helpers))]
        try:
            for lock in busy:
                pool.jobs.put(functools.partial(contextvars.copy_context().run, self._help, lock))
            self._take_items()
        finally:
            # After Ctrl-C too, no helper may still write once the caller has moved on.
            self._waiting.clear()
            _wait_for(busy)
            # A helper that has not woken yet must not keep the arrays alive.
            self._work, results, self._results = None, self._results, []
        if self._error is not None:
            raise self._error
        return results

    def _take_items(self) -> None:
        while (work := self._work) is not None:
            try:
                place, item = self._waiting.pop()
            except IndexError:
                return
            self._results[place] = work(item)

    def _help(self, busy: threading.Lock) -> None:
        with busy:
            try:
                self._take_items()
            except BaseException as error:
                self._waiting.clear()
                self._error = error


def _wait_for(locks: list[threading.Lock]) -> None:
    try:
        for lock in locks:
            with lock:
                pass
    except KeyboardInterrupt:
        _wait_for(locks)
        raise


class _Pool:
    """The helper threads, and their queue of jobs. None in the queue ends them all."""

    def __init__(self) -> None:
        self.jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []

    def start(self, wanted: int) -> int:
        """Return how many of the helpers that are wanted are running."""
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        with contextlib.suppress(RuntimeError):  # the system allows no more threads
            while len(self._threads) < wanted:
                thread = threading.Thread(target=self._serve, name="npcompat", daemon=True)
                thread.start()
                self._threads.append(thread)
        return min(wanted, len(self._threads))

    def _serve(self) -> None:
        with contextlib.suppress(Empty):
            while (job := self.jobs.get(timeout=_IDLE_SECONDS)) is not None:
                job()
            self.jobs.put(None)

    def stop(self) -> None:
        self.jobs.put(None)
        for thread in self._threads:
            thread.join()


_pool = _Pool()


def _renew_pool() -> None:
    """End the helpers before a fork: the child would lack them, and Python would warn."""
    global _pool
    old, _pool = _pool, _Pool()
    old.stop()


if sys.platform != "win32":
    os.register_at_fork(before=_renew_pool, after_in_child=_renew_pool)
