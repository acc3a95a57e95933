"""How kernels are compiled."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_ONCE = "Compiling Rulewood's engine. This happens once, and takes up to a minute."
_EVERY_TIME = (
    "Compiling Rulewood's engine, which takes up to a minute. There is no folder to keep it in: "
    "set NUMBA_CACHE_DIR to a writable one, or this happens at every start."
)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: cached on disk, and run without the GIL."""
    return cast(Function, _kernel(function))


def tight_kernel(function: Function) -> Function:
    """Like `kernel`, for one that allocates nothing. Counting references costs more than a small node."""
    return cast(Function, _kernel(function, _nrt=False))


def summing(function: Function) -> Function:
    """Like `tight`, for a loop whose sums may be reordered so that it runs in vector registers."""
    return cast(Function, _inner(function, _nrt=False, fastmath={"reassoc"}))


def _kernel(function: Callable[..., Any], **options: Any) -> Any:
    # numba notices a change only in the function's own file, so the cache is named after all of them.
    function.__qualname__ += f"_{_sources_digest()}"
    options |= {"no_cfunc_wrapper": True}
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    try:
        compiled._cache = _Cache(function)  # all that `cache=True` does
    except RuntimeError:  # numba found no folder to write to
        _announcer.text = _EVERY_TIME
    return compiled


class _Cache(FunctionCache):
    def save_overload(self, signature: Any, compiled: Any) -> None:
        """A full disk must not stop a kernel that is ready to run."""
        with suppress(OSError):
            super().save_overload(signature, compiled)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. It may allocate arrays."""
    return cast(Function, _inner(function))


def tight(function: Function) -> Function:
    """Like `inner`, for one that counts no references. Only other such functions may get arrays from it."""
    return cast(Function, _inner(function, _nrt=False))


def inlined(function: Function) -> Function:
    """Like `tight`, for a small function in a hot loop, where passing arrays costs more than its work."""
    return cast(Function, _inner(function, _nrt=False, forceinline=True))


def _inner(function: Callable[..., Any], **options: Any) -> Any:
    # The wrappers that Python would call through take a good part of the compile time.
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", **options)(function)


@cache
def _sources_digest() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:8]


class _Announcer(event.Listener):
    """Says why the first fit is slow: to a person at a terminal, and to a log too if it will recur."""

    text, told = _ONCE, False

    def on_start(self, compiling: Any) -> None:
        ours = compiling.data["dispatcher"].py_func.__module__.startswith(__package__)
        if ours and not self.told and sys.stderr and (sys.stderr.isatty() or self.text == _EVERY_TIME):
            self.told = True
            print(self.text, file=sys.stderr)

    def on_end(self, compiled: Any) -> None:
        pass


_announcer = _Announcer()
event.register("numba:compile", _announcer)
