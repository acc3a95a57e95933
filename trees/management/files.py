"""Reading the tables and models that a command is given."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.formatting import width
from trees.core.data.features import Feature
from trees.core.data.formula import FormulaError
from trees.core.data.role_money import columns_with_money
from trees.core.data.roles import Roles, feature_names, with_roles
from trees.core.data.table import Table
from trees.core.derive import Calculated, derive
from trees.core.export import load_model
from trees.core.ingest import Limits, ReadOptions, ScoringInput, read_for_scoring, read_table
from trees.core.ingest.appending import LAYOUT, AppendOptions, append
from trees.core.ingest.header import check_name
from trees.core.models.protocol import Model
from trees.core.validation import Parts, Validation, divide
from trees.management.flags import Options, chosen, validation_in
from trees.management.output import PlainCommand
from trees.management.roles import roles_in, spelt_roles


class FileCommand(PlainCommand):
    table: Table  # the one that `read_parts` divided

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
            seen, step = with_roles(table, dict(spelt_roles(table, options))), Calculated(formula=formula)
            try:
                self.note(f"In {name}: {doubt}" for doubt in step.parsed(seen).doubts)
            except FormulaError as error:
                raise RulewoodError(
                    f"“{name}” cannot be derived. {error}\n{_marked(formula, error)}"
                ) from None
            table = table.with_columns([*table, derive(seen, name, step)])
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

    def read_beside(
        self, table: Table, path: Path, features: Iterable[Feature], options: Options, *optional: Feature
    ) -> Table:
        """The rows of a table again, as a model reads them when it scores."""
        own = self.read_as(path, features, options, optional).table
        if own.n_rows != table.n_rows:
            raise RulewoodError(
                "The model finds other rows in the file. Say where they start with --header-row."
            )
        return own

    def read_parts(self, options: Options) -> Parts:
        """The file, divided as the flags of `add_learning_flags` say. Without any, all rows train."""
        self.table = table = self.with_derived(self.read(options["file"], options), options)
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
            *columns_with_money(table, roles),
            *also,
        }
        optional = [table[name].feature for name in roles.excluding_columns]
        return self.read_as(path, (c.feature for c in table if c.name in needed), options, optional).table


def _marked(formula: str, error: FormulaError) -> str:
    text = formula.replace("\n", " ")
    return f"  {text}\n  {' ' * width(text[: error.start])}{'^' * width(text[error.start : error.end])}"


def model_at(path: Path) -> Model:
    return load_model(path.read_bytes())
