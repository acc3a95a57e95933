"""Running one function in a time-limited process that is told no secrets and no database settings."""

import json
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _

# Enough to find libraries and fonts.
_KEPT = {"PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "SYSTEMROOT"}
_REFUSED = 3  # the exit status that goes with a message for the analyst
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"


class Refusal(RulewoodError):
    """Raised in the child, which has no translator, and so hands the words and the values back apart."""

    def __init__(self, words: str, **values: str) -> None:
        super().__init__(words.format(**values))
        self.words, self.values = words, values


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
            raise RulewoodError(
                _("{doing} was stopped after {seconds}.").format(
                    doing=doing, seconds=counted(seconds, "second")
                )
            ) from None
    if done.returncode == _REFUSED:
        words, values = json.loads(done.stdout)
        raise RulewoodError(_(words).format(**values))
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()
        cause = said[-1] if said else _("exit status {status}").format(status=done.returncode)
        raise RulewoodError(_("{doing} failed: {cause}").format(doing=doing, cause=cause))
    return done.stdout


def serve(function: str) -> None:
    """The child's side. Whatever the function prints goes to standard error, apart from its answer."""
    module, name = function.split(":")
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        try:
            answer.write(getattr(import_module(module), name)(sys.stdin.buffer.read()))
        except RulewoodError as error:
            refusal = error if isinstance(error, Refusal) else Refusal("{message}", message=str(error))
            answer.write(json.dumps([refusal.words, refusal.values]).encode())
            sys.exit(_REFUSED)
