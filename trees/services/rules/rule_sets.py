"""Making and changing rule sets. Every change is counted again on the set's rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trees import storage
from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _, ngettext
from trees.core.base.settings import Settings
from trees.core.data.conditions import Conjunction, first_matches
from trees.core.data.flags import is_flag
from trees.core.data.population import mapping_in
from trees.core.data.provenance import Act, Provenance, Use
from trees.core.data.roles import Roles, feature_names
from trees.core.data.sample import Counts, Target
from trees.core.data.stakes import outcome_key
from trees.core.data.table import Array, Feature, Table
from trees.core.derive import SUPPLY, to_be_supplied, with_derived
from trees.core.explore.proposals import with_proposed_orders
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.waterfall import Tallies, Waterfall, tallies_from_json, tallies_to_json, tally
from trees.core.rulesets.written import Entry, Written
from trees.core.scoring import check_columns
from trees.core.validation import Parts, Validation
from trees.models import Dataset, Revision, SavedModel, User
from trees.services.library import revisions
from trees.services.library.provenance import borrowed
from trees.services.library.source import Source
from trees.services.rules.scores import points_of, scores_in, with_scores


@dataclass(frozen=True)
class Policy(Written):
    """With what the app knows of where its rules came from."""

    uses: frozenset[Use] = frozenset()  # of rows, by whatever the rules came from
    by_hand: Act | None = None  # what is being done to it on a page
    scores: tuple[Feature, ...] = ()  # scorecards' points, which it computes beside its table's columns

    @classmethod
    def of(cls, rules: RuleSet, uses: Iterable[Use] = ()) -> "Policy":
        own = Written.of(rules)
        return cls(own.entries, own.default, frozenset(uses), scores=scores_in(rules.features))

    def counted(self, source: Source) -> tuple[RuleSet, Parts]:
        parts = _parts(source.without_folds(), [rule for rule, _outcome in self.entries], self.scores)
        return self.on(with_proposed_orders(parts.training)), parts

    def waterfalls(self, source: Source) -> list[Waterfall]:
        rules, parts = self.counted(source)
        return waterfalls(rules, report_of(rules, parts))


def report_of(rules: RuleSet, parts: Parts, notes: Sequence[str] = ()) -> dict[str, Any]:
    samples = [sample for sample in (parts.training, parts.validation) if sample]
    tallies = [tallies_to_json(tally(rules, sample)) for sample in samples]
    return {"tallies": tallies, "validated_on": parts.description, "notes": [*parts.notes, *notes]}


def tallies_of(rules: RuleSet, report: dict[str, Any]) -> list[Tallies]:
    """For training, then any validation. An imported set has only the counts in its file."""
    return [*map(tallies_from_json, report.get("tallies", ()))] or [{"added": rules.counts}]


def waterfalls(rules: RuleSet, report: dict[str, Any]) -> list[Waterfall]:
    return [Waterfall.of(rules, tallies) for tallies in tallies_of(rules, report)]


def draft_of(
    batch: storage.Batch, rules: RuleSet, report: dict[str, Any], shaped_by: Provenance = Provenance()
) -> revisions.Draft:
    count, falls = len(rules.rules), waterfalls(rules, report)
    headline = ngettext("{count:,} rule", "{count:,} rules", count).format(count=count)
    hit = falls[-1].so_far.at(max(0, count - 1))
    if count and hit["caught"] is not None and rules.target.followed is not None:
        figures = _("{coverage:.1%} hit, {caught:.1%} caught ({sample})")
        if {*map(outcome_key, rules.outcomes[:-1])} == {"contact"}:
            figures = _("{coverage:.1%} contacted, {caught:.1%} of events reached ({sample})")
        if is_flag(rules.target):
            figures = _("{coverage:.1%} hit, {caught:.1%} of the forest’s flags ({sample})")
        headline += " · " + figures.format(sample=shaped_by.sample, **hit)
    return revisions.draft(batch, rules, headline=headline, report=report, provenance=shaped_by)


def imported(batch: storage.Batch, rules: RuleSet) -> revisions.Draft:
    return draft_of(batch, rules, {})


def validation_of(rules: RuleSet, report: dict[str, Any]) -> Sequence[Counts | None]:
    return [tallies["added"] for tallies in tallies_of(rules, report)[1:]]


def measured(
    batch: storage.Batch, policy: Policy, source: Source, notes: Sequence[str] = (), **more: Any
) -> revisions.Draft:
    """`more` goes into the report."""
    rules, parts = policy.counted(source)
    shaped_by = parts.provenance.plus(*policy.uses)
    if policy.by_hand:
        shaped_by = shaped_by.by_hand(policy.by_hand)
    return draft_of(batch, rules, report_of(rules, parts, notes) | more, shaped_by)


def store(
    first: revisions.Draft,
    source: Source,
    *,
    user: User | None,
    name: str,
    summary: str,
    params: Settings | None = None,
) -> SavedModel:
    fields = source.fields(params or Settings())
    return revisions.create(first, user=user, name=name, summary=summary, **fields)


def create(policy: Policy, source: Source, *, user: User, name: str = "", summary: str) -> SavedModel:
    name = name or _("Rules for {target}").format(target=source.roles.target)
    with storage.Batch() as batch:
        return store(measured(batch, policy, source), source, user=user, name=name, summary=summary)


def copy_on(revision: Revision, dataset: Dataset, *, user: User) -> SavedModel:
    """A copy of a set, counted on one of the team's tables."""
    rules, names = storage.content_of(revision, RuleSet), {"name": revision.model.name, "table": dataset.name}
    source = source_on(dataset, rules.target)
    check_applies(rules.rules, rules.features, source)
    name, summary = _("{name} on {table}").format(**names), _("Copied from {name}").format(**names)
    origin = Source.of(revision) if revision.snapshot else None
    policy = Policy.of(rules, borrowed(revision.provenance, origin, source))
    return create(policy, source, user=user, name=name, summary=summary)


def by_hand(source: Source, *, user: User, name: str = "") -> SavedModel:
    """A set that has no rules yet."""
    return create(Policy((), _("accept")), source, user=user, name=name, summary=_("Started by hand"))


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
    return _parts(source, rules.rules, scores_in(rules.features))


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
    parts = _parts(source, rules, scores_in(features))
    sample, rows = (
        (parts.validation, parts.validation_rows) if validation else (parts.training, parts.training_rows)
    )
    if sample is None or rows is None:
        raise RulewoodError(_("No rows were held out to validate these rules."))
    snapshot = source.second if validation and source.second else source.snapshot
    tested = [score for score in scores_in(features) if score.name in _tested(rules)]
    table = Table.of([*(points_of(snapshot, score) for score in tested), *storage.table_of(snapshot)])
    return table, rows[first_matches(rules, features, sample.table) == len(earlier)]


def add(
    base: Revision,
    entries: Iterable[Entry],
    *,
    user: User,
    uses: Iterable[Use] = (),
    scores: Iterable[Feature] = (),
) -> Revision:
    """At the end, passing over those that the set has."""
    policy = _policy(base)
    policy = replace(policy, scores=(*policy.scores, *(one for one in scores if one not in policy.scores)))
    longer = replace(policy.plus(entries), uses=policy.uses.union(uses))
    count = len(longer.entries) - len(policy.entries)
    summary = ngettext("Added {count} rule", "Added {count} rules", count).format(count=count)
    return _revise(base, longer, user, summary)


def rewrite(base: Revision, number: int, entry: Entry, *, user: User) -> Revision:
    summary = _("Edited rule {number}").format(number=number)
    return _revise(base, _policy(base).replacing(number, entry), user, summary)


def remove(base: Revision, number: int, *, user: User) -> Revision:
    summary = _("Removed rule {number}").format(number=number)
    return _revise(base, _policy(base).replacing(number), user, summary)


def move(base: Revision, number: int, place: int, *, user: User) -> Revision:
    summary = _("Moved rule {number} to place {place}").format(number=number, place=place)
    return _revise(base, _policy(base).moved(number, place), user, summary)


def set_outcome(base: Revision, number: int, outcome: str, *, user: User) -> Revision:
    policy, summary = _policy(base), _("Set rule {number} to “{outcome}”")
    if number > len(policy.entries):
        summary = _("Set the default to “{outcome}”")
    summary = summary.format(number=number, outcome=outcome)
    return _revise(base, policy.with_outcome(number, outcome), user, summary)


def _policy(base: Revision) -> Policy:
    return replace(Policy.of(storage.content_of(base, RuleSet), base.provenance.uses), by_hand="editing")


def _revise(base: Revision, policy: Policy, user: User, summary: str) -> Revision:
    with storage.Batch() as batch:
        return revisions.revise(base, measured(batch, policy, Source.of(base)), user=user, summary=summary)


def _tested(rules: Iterable[Conjunction]) -> set[str]:
    return {condition.column for rule in rules for condition in rule}


def _parts(source: Source, rules: Iterable[Conjunction], scores: Sequence[Feature]) -> Parts:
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
