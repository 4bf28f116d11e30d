"""Sharing the pieces of a large array's work among threads.

How the work is cut up never depends on the number of threads, so neither does the result.
"""

import contextlib
import contextvars
import itertools
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from npcompat._fast.thresholds import BATCH
from npcompat._fast.thresholds import PARALLEL as PARALLEL
from npcompat._policy import current

Item = TypeVar("Item")
Result = TypeVar("Result")

_jobs: "SimpleQueue[Callable[[], None] | None]" = SimpleQueue()
_workers: list[threading.Thread] = []


def count() -> int:
    """Return how many threads the caller may use, itself included."""
    processes = sys.modules.get("multiprocessing")
    if (
        current().allow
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
        busy = [threading.Lock() for _ in range(_start_workers(helpers))]
        try:
            for lock in busy:
                context = contextvars.copy_context()
                _jobs.put(lambda lock=lock, context=context: context.run(self._help, lock))  # type: ignore[misc]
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


def _start_workers(wanted: int) -> int:
    with contextlib.suppress(RuntimeError):  # the system allows no more threads
        while len(_workers) < wanted:
            worker = threading.Thread(target=_serve, name="npcompat", daemon=True)
            worker.start()
            _workers.append(worker)
    return min(wanted, len(_workers))


def _serve() -> None:
    while (job := _jobs.get()) is not None:
        job()
        del job


def _stop_workers() -> None:
    """End the workers before a fork: the child would lack them, and Python would warn."""
    workers, _workers[:] = _workers[:], []
    for _ in workers:
        _jobs.put(None)
    for worker in workers:
        worker.join()


def _forget_workers() -> None:
    global _jobs
    _jobs, _workers[:] = SimpleQueue(), []


if sys.platform != "win32":
    os.register_at_fork(before=_stop_workers, after_in_child=_forget_workers)
