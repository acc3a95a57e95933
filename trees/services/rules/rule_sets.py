"""Counting rules on their rows, and storing them as a set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from trees import storage
from trees.core.base.i18n import _, ngettext
from trees.core.base.settings import Settings
from trees.core.data.features import Feature
from trees.core.data.flags import is_flag
from trees.core.data.provenance import Act, Provenance, Use
from trees.core.data.sample import Counts
from trees.core.data.stakes import outcome_key
from trees.core.explore.proposals import with_proposed_orders
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.waterfall import Tallies, Waterfall, tallies_from_json, tallies_to_json, tally
from trees.core.rulesets.written import Written
from trees.core.validation import Parts
from trees.models import Dataset, Revision, SavedModel, User
from trees.services.library import revisions
from trees.services.library.provenance import borrowed
from trees.services.library.source import Source
from trees.services.rules.scores import scores_in
from trees.services.rules.set_rows import check_applies, parts_with, source_on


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
        parts = parts_with(source.without_folds(), [rule for rule, _outcome in self.entries], self.scores)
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
