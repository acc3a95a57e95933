"""The flags that name the policy in force, which a new one is compared with or goes on top of."""

from argparse import ArgumentParser
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.data.roles import Roles, with_roles
from trees.core.data.table import Table
from trees.core.swap.deciders import Decider, Verdicts, decide
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options
from trees.management.roles import spelt_as

_SOURCES = ("champion", "champion_formula", "champion_column")


def add_champion_flags(parser: ArgumentParser, *, with_file: bool = True) -> None:
    add = parser.add_argument_group("the champion, or policy in force").add_argument
    if with_file:
        add("--champion", type=Path, metavar="A.json", help="A rule set, a tree or a scorecard.")
    add("--champion-formula", default="", metavar="FORMULA", help="It declines the rows where this is true.")
    add("--champion-column", default="", metavar="NAME", help="Its decisions are in this column.")
    add("--champion-cut-off", type=int, metavar="POINTS", help="If it is a scorecard.")
    about = "An outcome of it that means decline, or contact. It may be repeated."
    add("--champion-declines", action="append", default=[], metavar="OUTCOME", help=about)


def has_champion(options: Options) -> bool:
    if (count := sum(bool(options[name]) for name in _SOURCES)) > 1:
        raise RulewoodError("Name one champion: a model file, --champion-formula or --champion-column.")
    return bool(count)


def champion_name(options: Options) -> str:
    path = options["champion"]
    return path.stem if path else options["champion_formula"] or options["champion_column"]


def champion_on(command: FileCommand, path: Path, table: Table, roles: Roles, options: Options) -> Verdicts:
    """On every row of the table that was read from `path`."""
    model = options["champion"] and model_at(options["champion"])
    how = Decider.of(
        formula=options["champion_formula"],
        column=options["champion_column"] and spelt_as(table.names, options["champion_column"]),
        cut_off=options["champion_cut_off"],
        declines=options["champion_declines"],
    )
    seen = command.read_beside(table, path, model.used_features, options) if model else None
    return decide(how, with_roles(table, dict(roles)) if seen is None else seen, model)
