"""A file's rows as a model from a file sees them, and which of them it was fitted on."""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.data.population import mapping_in
from trees.core.data.roles import Roles, feature_names
from trees.core.data.selection import Selection, select
from trees.core.data.table import Table
from trees.core.derive import to_be_read, with_derived
from trees.core.edits import Fitted
from trees.core.ingest import ReadOptions, ScoringInput
from trees.core.ingest.header import name_key
from trees.core.models.protocol import Model
from trees.core.models.tree.model import Tree
from trees.core.refit.roles import roles_of, roles_on
from trees.core.report import file_rows
from trees.core.report.file_rows import FileRows
from trees.core.swap.choosing import let_through
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation, divide
from trees.management.champions import add_champion_flags, champion_on, has_champion
from trees.management.files import FileCommand
from trees.management.flags import (
    Options,
    add_flags,
    add_role_flags,
    add_validation_flags,
    chosen,
    is_divided,
    pairs_in,
)
from trees.management.roles import roles_in

_OWN_ROLES = ("weight", "amount", "payoff", "special")
_AS_IN_THE_FIT = "as in the fit; a plain holdout is recognised"


def add_rows_flags(parser: ArgumentParser, *more_roles: str) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="Rows with the model's columns and its target."
    )
    add_role_flags(parser, [name for name in Roles.model_fields if name not in (*_OWN_ROLES, *more_roles)])
    add_flags(parser, "reading", ReadOptions)


def add_held_out_flags(parser: ArgumentParser) -> None:
    about = "You vouch that no row of the file had a part in any model."
    parser.add_argument("--held-out", action="store_true", help=about)
    add_validation_flags(parser, _AS_IN_THE_FIT, ["folds"])


def add_own_rows_flags(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.json")
    add_rows_flags(parser, "split_by", "ordered", "direction", "ignore")
    add_validation_flags(parser, _AS_IN_THE_FIT, ["folds"])
    about = "A setting that a tree was grown with, as in algorithm=cart. By default, the recommended."
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help=about)
    add_champion_flags(parser)


@dataclass(frozen=True, eq=False)
class ModelRows:
    table: Table  # all the file's columns
    roles: Roles
    reading: ScoringInput  # the model's own columns, as it reads them
    chosen: Selection  # the rows that have an answer, with those columns


def rows_for(command: FileCommand, model: Model, options: Options) -> ModelRows:
    table = command.read(options["file"], options)
    options = {**options, "target": model.target.name, **mapping_in(model.target.notation)}
    table = with_derived(command.with_derived(table, options), model.used_features)
    roles = roles_in(table, options).replace(include=table.names)
    chosen = select(table, roles, like=model.target)
    command.note(chosen.notes)
    if roles.payoff and model.target.followed_class is None:
        raise RulewoodError("Payoffs need an event, and this model's target has none.")
    own = command.read_as(options["file"], model.used_features, options)
    columns = with_derived(own.table, model.used_features).select(f.name for f in model.used_features)
    sample = replace(chosen.sample, table=columns.take(chosen.rows))
    task = "regression" if model.target.is_numeric else "classification"
    roles = roles.replace(task=task, event=model.target.followed_class)
    return ModelRows(table, roles, own, replace(chosen, sample=sample))


def recognised(model: Model, own: ModelRows, second: ModelRows | None, options: Options) -> FileRows:
    """Which of the rows trained the model, and which can test it."""
    if sum(map(bool, (second, is_divided(options), options["held_out"]))) > 1:
        raise RulewoodError("Give only one of --held-out, --validation-file and a way to divide the file.")
    _check_weight(model, own.roles)
    if second:
        return file_rows.with_second(model, own.chosen.sample, second.chosen.sample, _("a second table"))
    if not is_divided(options):
        return file_rows.recognised(model, own.table, own.roles, own.chosen, unseen=options["held_out"])
    return file_rows.divided(model, own.table, own.roles, own.chosen, _validation(own.roles, options))


def table_for(command: FileCommand, features: Sequence[Feature], model: Model, options: Options) -> Table:
    """All the file's columns. The `features` are read as the model reads them, and derived ones computed."""
    first = command.read(options["file"], {**options, "append": ()})
    own = command.read_beside(first, options["file"], to_be_read(features, first.__contains__), options)
    known = (*model.features, *features, model.target.feature)
    spelt = {name_key(feature.name): feature.name for feature in known}
    others = (replace(c, name=spelt.get(name_key(c.name), c.name)) for c in first)
    columns = {column.name: column for column in others} | {column.name: column for column in own}
    table = command.with_appended(Table.of(columns.values()), options)
    return command.with_derived(with_derived(table, known), {**options, "target": ""})


def as_fitted(command: FileCommand, model: Model, options: Options, more: Sequence[Feature] = ()) -> Fitted:
    """The file as it was divided for the model. Other rows would change its figures, or leak into them."""
    if options["set"] and not isinstance(model, Tree):
        raise RulewoodError("--set is for a tree.")
    params = TreeParams.of(**pairs_in(options["set"])) if options["set"] else None
    table = table_for(command, (*model.used_features, *more), model, options)
    roles = roles_of(model, roles_in(table, {**options, "target": model.target.name}))
    _check_weight(model, roles)
    offered = [feature.name for feature in (*model.features, *more)]
    if isinstance(model, Tree):
        roles = roles.replace(order=offered)  # its splits name the columns by position
    else:
        offered += feature_names(table, roles)
    roles = roles_on(table, model, roles, offered)[0]
    passes = None
    if has_champion(options):
        passes = champion_on(command, options["file"], table, roles, options).let_through()

    def divided(how: Validation) -> Fitted:
        parts = divide(table, roles, how)
        return Fitted(model, parts if passes is None else let_through(parts, passes, passes), params)

    found = divided(_validation(roles, options) if is_divided(options) else Validation.of(validation="none"))
    if not is_divided(options) and not file_rows.made_by(model, found.grown_on):
        usual = Validation.of(validation="holdout")  # a model of only some rows does not show its share
        found = divided(
            usual
            if passes is not None or len(found.grown_on) < len(found.training)
            else file_rows.likely_holdout(model, found.training) or usual
        )
    if not file_rows.made_by(model, found.grown_on):
        raise RulewoodError(
            "These are not the rows that the model was fitted on. Give the fit's own exclusions, validation "
            "flags, champion or --set, or first move the model to these rows with `rulewood refit`."
        )
    return found


def _check_weight(model: Model, roles: Roles) -> None:
    if model.decisions()[0].counts.is_weighted and not roles.weight:
        raise RulewoodError("The model was fitted with weights. Name their column with --weight.")


def _validation(roles: Roles, options: Options) -> Validation:
    """A holdout that is asked for is taken, however few the rows."""
    how = chosen(Validation, options)
    return how if "validation" in options or roles.split_by else how.replace(validation="holdout")
