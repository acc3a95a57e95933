"""Running work that releases the GIL on every core."""

import contextvars
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from trees.core.errors import RulewoodError
from trees.core.i18n import _

Item = TypeVar("Item")
Result = TypeVar("Result")

_NAME = "rulewood-core"
_WORTH_A_THREAD = 100_000  # cells; handing less to another thread costs more than it saves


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
    """`map`, on threads when there are enough cells in all."""
    threads = thread_count(cells)
    # A call from one of the pool's own threads would wait for itself.
    if threads == 1 or threading.current_thread().name.startswith(_NAME):
        return list(map(work, items))
    caller = contextvars.copy_context()  # which holds the reader's language
    return list(_pool(os.getpid(), threads).map(lambda item: caller.copy().run(work, item), items))


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    # One for each process, because threads do not survive a fork.
    return ThreadPoolExecutor(threads, thread_name_prefix=_NAME)
