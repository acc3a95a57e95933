"""How a file command answers: results to standard output, notes to standard error, and plain errors."""

import json
import os
import sys
from argparse import HelpFormatter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import one_line
from trees.core.export import export
from trees.core.ingest import Question
from trees.core.models.protocol import Model
from trees.management.flags import Options, with_flags

_OF_DJANGO = "--version --verbosity --settings --pythonpath --traceback --no-color --force-color"


class PlainCommand(BaseCommand):
    _said: frozenset[str] = frozenset()
    requires_system_checks = []
    suppressed_base_arguments = {*_OF_DJANGO.split()}

    def create_parser(self, prog_name: str, subcommand: str, **more: Any) -> CommandParser:
        """Its usage is one line, since argparse prints that before every mistake."""
        parser = super().create_parser(prog_name, subcommand, **more)
        needed = [one for one in parser._actions if one.required or not one.option_strings]
        (formatter := HelpFormatter(parser.prog, width=200)).add_usage(None, needed, [], prefix="")
        parser.usage = f"{formatter.format_help().strip()} [options]"
        return parser

    def run(self, options: Options) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            _check_out(options)
            self.run(options)
        except Question as question:
            raise CommandError("\n".join(map(with_flags, question.questions))) from None
        except RulewoodError as error:
            raise CommandError(str(error)) from None
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            raise CommandError(f"{error.filename or 'A file'}: {error.strerror or error}.") from None

    def note(self, notes: Iterable[str]) -> None:
        """None is said again, though a file may be read more than once."""
        fresh = [note for note in notes if note and note not in self._said]
        self._said = self._said.union(fresh)
        for note in fresh:
            self.stderr.write(one_line(note), style_func=str)

    def emit(self, content: str | bytes, out: Path | None = None) -> None:
        """To a file, or else to standard output, always as UTF-8."""
        data = content.encode() if isinstance(content, str) else content
        if out:
            out.write_bytes(data)
        else:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()

    def emit_json(self, figures: dict[str, Any]) -> None:
        self.emit(json.dumps(figures, ensure_ascii=False, indent=2) + "\n")

    def save(self, model: Model, options: Options) -> None:
        if options["out"]:
            self.emit(export(model, "json"), options["out"])

    def give(self, model: Model, options: Options) -> None:
        """Saved first, since whatever reads the text may stop early."""
        self.save(model, options)
        self.emit(export(model, "text"))


def _check_out(options: Options) -> None:
    """Refuse, before the work starts, an output that cannot be written or that would replace an input."""
    if not (out := options.get("out")):
        return
    if not out.parent.is_dir():
        raise RulewoodError(f"There is no folder “{out.parent}” to write to.")
    if out.exists() and any(out.samefile(path) for path in _inputs(options)):
        raise RulewoodError(f"--out would overwrite “{out}”, which is an input.")


def _inputs(options: Options) -> Iterator[Path]:
    for name, value in options.items():
        values = value if isinstance(value, list) else [value]
        yield from (one for one in values if isinstance(one, Path) and name != "out")
