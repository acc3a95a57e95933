"""What the commands that work on files share: flags made from Settings, notes, and plain errors."""

import os
import shlex
import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.formatting import one_line, width
from trees.core.base.options import Option, options_of
from trees.core.base.settings import Settings
from trees.core.data.formula import FormulaError
from trees.core.data.role_edits import with_exact_population
from trees.core.data.roles import MAPPING, Roles, feature_names, money_columns, with_roles
from trees.core.data.table import Feature, Table
from trees.core.derive import Calculated, derive
from trees.core.export import load_model
from trees.core.ingest import Limits, Question, ReadOptions, ScoringInput, read_for_scoring, read_table
from trees.core.ingest.appending import LAYOUT, AppendOptions, append
from trees.core.ingest.header import check_name, name_key
from trees.core.models.protocol import Model
from trees.core.validation import Parts, Validation, divide

Chosen = TypeVar("Chosen", bound=Settings)
Options = Mapping[str, Any]


class FileCommand(BaseCommand):
    """Results go to standard output, and notes to standard error."""

    _said: frozenset[str] = frozenset()
    requires_system_checks = []
    suppressed_base_arguments = {
        *(
            "--version",
            "--verbosity",
            "--settings",
            "--pythonpath",
            "--traceback",
            "--no-color",
            "--force-color",
        )
    }

    def run(self, options: Options) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.run(options)
        except Question as question:
            raise CommandError("\n".join(map(_with_flags, question.questions))) from None
        except RulewoodError as error:
            raise CommandError(str(error)) from None
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            raise CommandError(f"{error.filename or 'A file'}: {error.strerror or error}.") from None

    def note(self, notes: Iterable[str]) -> None:
        """None is said again, though a file may be read more than once."""
        fresh = [note for note in notes if note not in self._said]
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

    def read(self, path: Path, options: Options) -> Table:
        reading = read_table(path, chosen(ReadOptions, options), limits=Limits.of(**settings.TABLE_LIMITS))
        self.note(reading.notes)
        return self.with_appended(reading.table, options)

    def with_appended(self, table: Table, options: Options) -> Table:
        """With the rows of the files in `append`. The first file's layout is not forced on them."""
        first, limits = chosen(ReadOptions, options), Limits.of(**settings.TABLE_LIMITS)
        own = chosen(AppendOptions, {name: value for name, value in options.items() if name not in LAYOUT})
        for path in options.get("append", ()):
            try:
                found = append(table, path, own, first, limits=limits)
            except RulewoodError:
                self.note([f"In {path}:"])
                raise
            table = found.table
            self.note([f"{path}: appended {counted(table.added[-1], 'row')}.", *found.notes])
        return table

    def with_derived(self, table: Table, options: Options) -> Table:
        """With the columns of `--derive`. Each may use those before it."""
        for given in options["derive"]:
            name, sign, formula = map(str.strip, given.replace("＝", "=", 1).partition("="))
            if not (name and sign):
                raise RulewoodError(f"Write --derive “{given}” as NAME=FORMULA.")
            check_name(name, table)
            seen, step = with_roles(table, dict(_spelt_roles(table, options))), Calculated(formula=formula)
            try:
                self.note(f"In {name}: {doubt}" for doubt in step.parsed(seen).doubts)
            except FormulaError as error:
                raise RulewoodError(
                    f"“{name}” cannot be derived. {error}\n{_marked(formula, error)}"
                ) from None
            table = Table.of([*table, derive(seen, name, step)])
        return table

    def read_as(
        self, path: Path, features: Iterable[Feature], options: Options, optional: Iterable[Feature] = ()
    ) -> ScoringInput:
        limits = Limits.of(**settings.TABLE_LIMITS)
        reading = read_for_scoring(
            path, features, chosen(ReadOptions, options), optional=optional, limits=limits
        )
        self.note(reading.notes)
        return reading

    def read_parts(self, options: Options) -> Parts:
        """The file, divided as the flags of `add_learning_flags` say. Without any, all rows train."""
        table = self.with_derived(self.read(options["file"], options), options)
        roles = roles_in(table, options)
        return self.divided(table, roles, validation_in(options, roles), options)

    def divided(self, table: Table, roles: Roles, how: Validation, options: Options) -> Parts:
        return divide(table, roles, how, self.read_second(table, roles, options))

    def read_second(
        self, table: Table, roles: Roles, options: Options, also: Iterable[str] = ()
    ) -> Table | None:
        if not (path := options["validation_file"]):
            return None
        needed = {
            *feature_names(table, roles),
            roles.target,
            roles.weight,
            *money_columns(table, roles),
            *also,
        }
        optional = [table[name].feature for name in roles.excluding_columns]
        return self.read_as(path, (c.feature for c in table if c.name in needed), options, optional).table


def validation_in(options: Options, roles: Roles) -> Validation:
    """Without a flag or a sample column that asks for it, there is none."""
    how = chosen(Validation, options)
    if options.get("validation_file") or "validation" in options or roles.split_by:
        return how
    return how.replace(
        validation="kfold" if "folds" in options else "holdout" if "holdout" in options else "none"
    )


def add_flags(
    parser: ArgumentParser, title: str, kind: type[Settings], leave_out: Iterable[str] = ()
) -> None:
    group = parser.add_argument_group(title)
    for option in options_of(kind):
        if option.name not in leave_out:
            shown = option.default not in (None, False, (), {}) and not option.required
            about = f"{option.title}. {option.description}"
            about += " A share is a fraction: 0.1 is 10%." if option.unit else ""
            about += f" Default: {option.default}." if shown else ""
            flag: dict[str, Any] = {
                "default": SUPPRESS,
                "required": option.required,
                "help": about.replace("%", "%%"),
            }
            group.add_argument(_flag(option.name), **flag, **_parsing(option))


def add_role_flags(parser: ArgumentParser, leave_out: Iterable[str] = ()) -> None:
    add_flags(parser, "roles", Roles, (*leave_out, "exclusions"))
    group = parser.add_argument_group("formulas (each flag may be given several times)")
    about = (
        "Add a column, as in 'dti=installment * 12 / annual_income'. The model computes it when it scores."
    )
    group.add_argument("--derive", action="append", default=[], metavar="NAME=FORMULA", help=about)
    group.add_argument(
        "--exclude",
        action="append",
        dest="exclusions",
        default=SUPPRESS,
        type=lambda formula: {"formula": formula},
        metavar="FORMULA",
        help="Leave out the rows where it is true, as in 'age < 18'.",
    )


def add_learning_flags(parser: ArgumentParser, title: str, params: type[Settings]) -> None:
    parser.add_argument("file", type=Path, help="The table: text, a workbook, Parquet, SAS, SPSS or Stata.")
    parser.add_argument("--out", type=Path, metavar="MODEL.json", help="Save the model here.")
    parser.add_argument("--validation-file", type=Path, metavar="FILE", help="A second table to validate on.")
    add_role_flags(parser)
    add_flags(parser, title, params)
    add_flags(parser, "validation (all rows train unless one of these is given)", Validation)
    add_flags(parser, "reading", ReadOptions)


def chosen(kind: type[Chosen], options: Options) -> Chosen:
    given = [option for option in options_of(kind) if option.name in options]
    return kind.of(**{o.name: o.pairs(options[o.name]) if o.type is dict else options[o.name] for o in given})


def spelt_as(names: list[str], typed: str) -> str:
    """The name that is meant: as typed, or else the only one that differs just in case or spacing."""
    alike = [] if typed in names else [name for name in names if name_key(name) == name_key(typed)]
    return alike[0] if len(alike) == 1 else typed


def roles_in(table: Table, options: Options) -> Roles:
    return with_exact_population(_spelt_roles(table, options), table)


def _marked(formula: str, error: FormulaError) -> str:
    text = formula.replace("\n", " ")
    return f"  {text}\n  {' ' * width(text[: error.start])}{'^' * width(text[error.start : error.end])}"


def _spelt_roles(table: Table, options: Options) -> Roles:
    roles, spelt = chosen(Roles, options), partial(spelt_as, table.names)
    single = {
        name: spelt(typed)
        for name in ("target", "weight", "amount", "split_by")
        if (typed := getattr(roles, name))
    }
    several = {name: [*map(spelt, getattr(roles, name))] for name in ("ignore", "include", "order")}
    by_column = {
        name: {spelt(k): v for k, v in getattr(roles, name).items()}
        for name in ("special", "ordered", "direction")
    }
    return roles.replace(**single, **several, **by_column)


def model_at(path: Path) -> Model:
    return load_model(path.read_bytes())


def check_out(options: Options, *inputs: str) -> None:
    """Refuse, before the work starts, an output that cannot be written or that would replace an input."""
    if out := options["out"]:
        if not out.parent.is_dir():
            raise RulewoodError(f"There is no folder “{out.parent}” to write to.")
        if out.exists() and any(options[name] and out.samefile(options[name]) for name in inputs):
            raise RulewoodError(f"--out would overwrite “{out}”, which is an input.")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _parsing(option: Option) -> dict[str, Any]:
    if option.type is bool:
        return {"action": BooleanOptionalAction}
    if option.type in (tuple, dict):
        return {"action": "extend", "nargs": "+", "metavar": "NAME=VALUE" if option.type is dict else "NAME"}
    if option.choices:
        return {"choices": option.choices}
    if option.name in MAPPING:
        return {"metavar": "FORMULA"}
    return {"type": option.type, "metavar": "NAME" if option.type is str else "N"}


def _with_flags(question: Question) -> str:
    lines = [str(question)]
    for choice in question.choices:
        words = []
        for name, value in choice.changes.items():
            values = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
            words += [_flag(name), *map(str, values if isinstance(values, list) else [values])]
        lines.append(f"  {' '.join(map(_quoted, words))}    {choice.label}")
    return "\n".join(lines)


def _quoted(word: str) -> str:
    """As this system's shell reads it. To Windows' cmd, single quotes are part of the word."""
    quoted = shlex.quote(word)
    return '"' + word.replace('"', '""') + '"' if os.name == "nt" and quoted != word else quoted
