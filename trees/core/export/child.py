"""Running one function in a time-limited process that is told no secrets and no database settings."""

import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from trees.core.errors import RulewoodError, counted

# Enough to find libraries and fonts.
_KEPT = {"PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "SYSTEMROOT"}
_REFUSED = 3  # the exit status that goes with a message for the analyst
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"


def in_child(function: str, payload: bytes, *, seconds: float, doing: str) -> bytes:
    """Call "module:function", which takes and returns bytes. `doing` opens the message if that fails."""
    places = [str(Path(place).resolve()) for place in (str(Path(__file__).parents[3]), *sys.path)]
    environment = {name: value for name, value in os.environ.items() if name.upper() in _KEPT}
    command = [sys.executable, "-I", "-c", _START, function, *places]
    with tempfile.TemporaryDirectory(prefix="rulewood-") as folder:
        try:
            done = subprocess.run(
                command, input=payload, capture_output=True, env=environment, cwd=folder, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            raise RulewoodError(f"{doing} was stopped after {counted(seconds, 'second')}.") from None
    if done.returncode == _REFUSED:
        raise RulewoodError(done.stdout.decode())
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()
        raise RulewoodError(f"{doing} failed: {said[-1] if said else f'exit status {done.returncode}'}")
    return done.stdout


def serve(function: str) -> None:
    """The child's side. Whatever the function prints goes to standard error, apart from its answer."""
    module, name = function.split(":")
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        try:
            answer.write(getattr(import_module(module), name)(sys.stdin.buffer.read()))
        except RulewoodError as error:
            answer.write(str(error).encode())
            sys.exit(_REFUSED)
