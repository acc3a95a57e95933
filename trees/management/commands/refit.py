from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.data.table import Table
from trees.core.export import export
from trees.core.ingest.appending import AppendOptions
from trees.core.models.protocol import Model
from trees.core.refit.changes import changes
from trees.core.refit.models import refitted
from trees.core.refit.roles import roles_of, roles_on
from trees.core.swap import plain_text
from trees.core.swap.choosing import cohort_of
from trees.core.swap.deciders import Decider, decide
from trees.core.swap.sets import Swap
from trees.core.validation import Parts, divide
from trees.management.files import FileCommand, model_at
from trees.management.flags import (
    Options,
    add_flags,
    add_role_flags,
    add_validation_flags,
    pairs_in,
    validation_in,
)
from trees.management.model_rows import table_for
from trees.management.roles import roles_in

_OF_THE_MODEL = ("target", "task", "event", "event_when", "non_event_when", "ignore", "include")


class Command(FileCommand):
    help = "Fit a model again on other rows, keeping its cuts or searching afresh, and say what changed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("model", type=Path, metavar="MODEL.json")
        add("file", type=Path, metavar="FILE", help="The rows to refit on.")
        add("append", type=Path, nargs="*", metavar="MORE", help="Later files, whose rows are appended.")
        add("--cuts", choices=("keep", "search"), default="keep", help="Default: keep.")
        about = "A setting of the search, as in max_depth=3. By default, a model of the same size is sought."
        add("--set", action="extend", nargs="+", default=[], metavar="NAME=VALUE", help=about)
        about = "For a scorecard's swap sets: it declines the rows with up to this many points."
        add("--cut-off", type=int, metavar="POINTS", help=about)
        add("--out", type=Path, metavar="NEW.json", help="Save the refitted model here.")
        add_role_flags(parser, leave_out=_OF_THE_MODEL)
        add_validation_flags(parser, "all rows train unless one of these is given")
        add_flags(parser, "reading", AppendOptions)

    def run(self, options: Options) -> None:
        old = model_at(options["model"])
        table = table_for(self, old.used_features, old, options)
        given = roles_in(table, {**options, "target": old.target.name})
        offered = [feature.name for feature in old.features]
        roles, notes = roles_on(table, old, roles_of(old, given), offered)
        parts = divide(table, roles, validation_in(options, roles))
        new, said = refitted(old, parts, search=options["cuts"] == "search", settings=_settings(options))
        self.save(new, options)
        self.note([*notes, *parts.notes, *said, *_figures(old, new, table, parts, options["cuts"])])
        self.emit(export(new, "text"))
        if (cut_off := options["cut_off"]) is not None or _gives_outcomes(new):
            rows = table if parts.validation_rows is None else table.take(parts.validation_rows)
            sides = (decide(Decider.of(cut_off=cut_off), rows, model) for model in (old, new))
            self.emit("\n" + plain_text.report(Swap.of(cohort_of(rows, roles, new.target), *sides), []))


def _settings(options: Options) -> dict[str, str]:
    if options["set"] and options["cuts"] == "keep":
        raise RulewoodError("--set is for the search: give --cuts search too.")
    return pairs_in(options["set"])


def _gives_outcomes(model: Model) -> bool:
    predicts = any(output.purpose == "prediction" for output in model.outputs())
    return predicts and all(isinstance(outcome, str) for outcome in model.decisions()[0].outcomes)


def _figures(old: Model, new: Model, table: Table, parts: Parts, cuts: str) -> Iterator[str]:
    sample, rows = parts.validation or parts.training, parts.validation_rows
    where = parts.description if parts.validation else "the training rows"
    for change in changes(old, new, sample, table.take(parts.training_rows if rows is None else rows)):
        before, after = (
            "–" if one is None else format(one, ".1%" if change.is_share else ".4f")
            for one in (change.before, change.after)
        )
        yield f"{change.label}, on {where}: {before} before, {after} now."
    if parts.validation:
        seen = "The old model, and so the cuts that were kept," if cuts == "keep" else "The old model"
        yield f"{seen} may have been learned on some of those rows: a model file does not say."
