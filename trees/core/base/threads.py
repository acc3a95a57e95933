"""Running work that releases the GIL on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, partial
from itertools import repeat
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, readers_context

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_THREAD = 500_000  # cells; handing less to another thread costs more than it saves


def thread_count(cells: int) -> int:
    """How many threads to spend on work over this many cells."""
    if cells < _WORTH_A_THREAD:
        return 1
    if asked := os.environ.get("RULEWOOD_THREADS"):
        if not asked.isdigit() or int(asked) < 1:
            raise RulewoodError(
                _("RULEWOOD_THREADS must be a whole number above zero, not “{asked}”.").format(asked=asked)
            )
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], cells: int) -> list[Result]:
    """`map`, on threads when there are enough cells in all.

    The caller takes items too, and never waits for a thread that has not begun. So small work does not
    pay for waking one, and a call from within the pool cannot wait for itself.
    """
    if (threads := thread_count(cells)) == 1:
        return list(map(work, items))
    # Only these refer to the work: a cancelled `drain` stays in a busy pool's queue, with all that it holds.
    tasks = deque(enumerate(map(partial, repeat(work), items)))
    results, failures = dict[int, Result](), dict[int, BaseException]()

    def drain() -> None:
        while not failures:
            try:
                place, task = tasks.popleft()
            except IndexError:
                return
            try:
                results[place] = task()
            except BaseException as failure:
                failures[place] = failure

    pool = _pool(os.getpid(), threads - 1)
    others = [pool.submit(readers_context().run, drain) for _thread in range(min(threads, len(tasks)) - 1)]
    drain()
    wait([other for other in others if not other.cancel()])
    tasks.clear()
    if failures:
        raise failures[min(failures)]
    return [results.pop(place) for place in range(len(results))]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For many small products. BLAS's threads spin between them, which can cost ten times the work."""
    with _blas().limit(limits=1):
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    # One for each process, because threads do not survive a fork.
    return ThreadPoolExecutor(threads, thread_name_prefix="rulewood")
