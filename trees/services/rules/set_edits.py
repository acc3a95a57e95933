"""Changing a rule set. Every change is a revision, counted again on the set's rows."""

from collections.abc import Iterable
from dataclasses import replace

from trees import storage
from trees.core.base.i18n import _, ngettext
from trees.core.data.features import Feature
from trees.core.data.provenance import Use
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.written import Entry
from trees.models import Revision, User
from trees.services.library import revisions
from trees.services.library.source import Source
from trees.services.rules.rule_sets import Policy, measured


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
