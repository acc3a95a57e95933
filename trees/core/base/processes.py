"""Keeping a process in its place: behind those that people wait for, and no longer alive than its parent."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Its input ends when the parent does, however that comes about. On Windows, any signal ends a process.
_GUARD = """
import os, sys
try:
    os.read(0, 1)
finally:
    os.kill(int(sys.argv[1]), 9)
"""
_WAITS = 100

# Options for a process that Ctrl-C must not reach. In a session of its own, Linux would ignore its priority.
OWN_GROUP: dict[str, Any]
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP = {"process_group": 0}


@contextmanager
def tied(child: "subprocess.Popen[bytes]") -> Iterator[None]:
    """The child ends with this block, or with this process if that is killed first.

    A third process sees to it, since a thread in the child would never run while C code holds the GIL.
    """
    command = [sys.executable, "-I", "-S", "-c", _GUARD, str(child.pid)]
    try:
        # In a group of its own, so that a signal to all of this one leaves it to do its work.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, **OWN_GROUP
        ) as guard:
            try:
                yield
            finally:
                guard.kill()
                guard.wait()
    finally:
        child.kill()
        child.wait()


@contextmanager
def timed(child: "subprocess.Popen[bytes]", seconds: float) -> Iterator[threading.Event]:
    """Kill the child if the block takes too long, and set the event if so.

    It counts short waits, since Windows' clocks run on while a laptop sleeps.
    """
    over, overdue = threading.Event(), threading.Event()

    def count_down() -> None:
        if not any(over.wait(seconds / _WAITS) for _wait in range(_WAITS)):
            overdue.set()
            child.kill()

    threading.Thread(target=count_down, daemon=True).start()
    try:
        yield overdue
    finally:
        over.set()


def give_way(niceness: int = 7) -> None:
    """Lower this process's priority. Call it early: on Linux, threads that already run keep theirs.

    By default it gets a fifth of what a page gets. With much less, other programs would starve it.
    """
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(max(0, niceness - os.nice(0)))  # not on top of its parent's
