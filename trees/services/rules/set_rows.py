"""The rows that a rule set is counted on, with every column that its rules test."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from trees import storage
from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _
from trees.core.data.conditions import Conjunction, first_matches
from trees.core.data.features import Feature
from trees.core.data.population import mapping_in
from trees.core.data.roles import Roles, feature_names
from trees.core.data.sample import Target
from trees.core.data.table import Array, Table
from trees.core.derive import SUPPLY, to_be_supplied, with_derived
from trees.core.models.rules.model import RuleSet
from trees.core.scoring import check_columns
from trees.core.validation import Parts, Validation
from trees.models import Dataset
from trees.services.library.source import Source
from trees.services.rules.scores import points_of, scores_in, with_scores


def source_on(dataset: Dataset, target: Target) -> Source:
    """A table's rows, for rules that came without any."""
    if dataset.current is None or target.name not in storage.table_of(dataset.current):
        message = _("“{table}” has no column “{target}” to measure the rules by.")
        raise RulewoodError(message.format(table=dataset.name, target=target.name))
    event = target.followed_class
    task = "regression" if target.is_numeric else "classification"
    roles = Roles.of(
        **dataset.roles | {"target": target.name, "task": task, "event": event} | mapping_in(target.notation)
    )
    roles = roles.replace(payoff={})  # they are for the table's event, which a Ledger compares with this one
    return Source(dataset.current, roles, Validation.of())


def check_applies(rules: Iterable[Conjunction], features: Iterable[Feature], source: Source) -> None:
    """Rules from elsewhere need their columns here, and of the same kinds."""
    names = _tested(rules)
    own, table = [f for f in features if f.name in names], storage.table_of(source.snapshot)
    needed = to_be_supplied(own, SUPPLY)
    check_columns(needed, with_derived(table, needed) if scores_in(own) else table)


def parts_for(rules: RuleSet, source: Source) -> Parts:
    """With every column that the rules test."""
    return parts_with(source, rules.rules, scores_in(rules.features))


def rows_under(
    rule: Conjunction,
    earlier: Sequence[Conjunction],
    features: Sequence[Feature],
    source: Source,
    *,
    validation: bool,
) -> tuple[Table, Array]:
    """A table, and the positions in it of the rows that pass a rule and none of the earlier ones."""
    rules = [*earlier, rule]
    parts = parts_with(source, rules, scores_in(features))
    sample, rows = (
        (parts.validation, parts.validation_rows) if validation else (parts.training, parts.training_rows)
    )
    if sample is None or rows is None:
        raise RulewoodError(_("No rows were held out to validate these rules."))
    snapshot = source.second if validation and source.second else source.snapshot
    tested = [score for score in scores_in(features) if score.name in _tested(rules)]
    table = Table.of([*(points_of(snapshot, score) for score in tested), *storage.table_of(snapshot)])
    return table, rows[first_matches(rules, features, sample.table) == len(earlier)]


def _tested(rules: Iterable[Conjunction]) -> set[str]:
    return {condition.column for rule in rules for condition in rule}


def parts_with(source: Source, rules: Iterable[Conjunction], scores: Sequence[Feature]) -> Parts:
    """A card that no rule tests any more is left behind."""
    names = _tested(rules)
    wider = _with_columns(source, names - {score.name for score in scores})
    return with_scores(wider, [score for score in scores if score.name in names])


def _with_columns(source: Source, names: set[str]) -> Source:
    """The same rows, with columns that their roles had left out."""
    if source.guide and not names <= {*source.parts().training.table.names}:
        source = replace(source, guide=None)  # which would hide its own score column
    roles = source.roles
    offered = feature_names(storage.table_of(source.snapshot), roles)
    if not (wanted := sorted(names - {*offered})):
        return source
    if barred := {roles.target, roles.weight, roles.split_by}.intersection(wanted):
        message = _("A rule cannot test {columns}, which is this set’s target, weight or sample column.")
        raise RulewoodError(message.format(columns=listed(map(str, barred))))
    ignore = [name for name in roles.ignore if name not in wanted]
    wider = replace(source, roles=roles.replace(ignore=ignore, include=[*roles.include, *wanted]))
    if not np.array_equal(wider.parts().tested_rows, source.parts().tested_rows):
        message = _("A rule cannot test {columns}, whose bins were learned on this set’s validation rows.")
        raise RulewoodError(message.format(columns=listed(wanted)))
    return wider
