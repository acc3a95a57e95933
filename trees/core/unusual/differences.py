"""How the rows that a rule takes differ from the rest, in figures and in words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from trees.core.base.formatting import DAY, amount_text, date_text, number_text, percent_text
from trees.core.base.i18n import _
from trees.core.data.conditions import EVERYTHING, Condition, Conjunction, hits
from trees.core.data.features import Kind
from trees.core.data.phrases import conjunction, phrase
from trees.core.data.table import Column, Table
from trees.core.models.rules.model import RuleSet
from trees.core.stats.histogram import known_values

_MOST_OTHERS = 3  # columns that a rule does not test
_CLEAR = 0.4  # a gap between two shares, or twice that between a median's rank and a half
_SURE = 2.2  # the gap times the root of the rows; luck gives about 0.5
_MEDIANS_FIRST = 0.05  # they say more than a share that is about as clear
_LEAST_PEERS = 20


@dataclass(frozen=True)
class Difference:
    """Two medians, or with a `condition` the shares of the rows that pass it.

    A date is in seconds since 1970, and an ordered category is its place from 0.
    """

    column: str
    condition: str
    own: float
    rest: float
    where: str  # the rule's other condition, if the rest are only the rows that pass it
    text: str


Gapped = tuple[float, Difference]  # after how clear it is, from 0 to 1


def differences(rule: Conjunction, rules: RuleSet, own: Table, rest: Table) -> Iterator[Difference]:
    """In the columns that it tests, and then in those others that differ most."""
    for condition in rule:
        # Either half of a rare pair is common, so it stands out only beside the rows with the other half.
        other = tuple(one for one in rule if one is not condition)
        peers = np.flatnonzero(hits(other, rules.features, rest)) if len(other) == 1 else np.empty(0, np.intp)
        where = conjunction(other, rules.by_name, most=3) if len(peers) >= _LEAST_PEERS else ""
        theirs = rest[condition.column]
        yield _clearest(own[condition.column], theirs.take(peers) if where else theirs, where)[1]
    tested = {condition.column for condition in rule}
    found = [_clearest(column, rest[column.name]) for column in own if column.name not in tested]
    for gap, difference in sorted(found, key=lambda pair: -pair[0])[:_MOST_OTHERS]:
        if gap >= max(_CLEAR, _SURE / np.sqrt(own.n_rows)):
            yield difference


def _clearest(own: Column, rest: Column, where: str = "") -> Gapped:
    """Beside all the rest, it tells what the rule's rows have; beside peers, what those have instead."""
    more, fewer = (rest, own) if where else (own, rest)
    name, size = own.name, len(own.levels or ()) + 1
    conditions = [Condition.of(name, blank=True), *(Condition.of(name, include=[c]) for c in own.special)]
    if own.kind.ordered:
        conditions.append(Condition.of(name, EVERYTHING))
    elif size > 1:
        ours, theirs = (np.bincount(one.values + 1, minlength=size)[1:] / len(one) for one in (more, fewer))
        conditions.append(Condition.of(name, include=[own.categories[int((ours - theirs).argmax())]]))
    shares = [_shares(condition, own, rest, where) for condition in conditions]
    return max([*_medians(own, rest, where), *shares], key=lambda pair: pair[0])


def _shares(condition: Condition, own: Column, rest: Column, where: str) -> Gapped:
    ours, theirs = (float(condition.matches(one, own.feature).mean()) for one in (own, rest))
    words = _("{condition}: {own} against {rest}")
    if where:
        words = _("in {rest} of the other rows with {where}, {condition}")
    said = phrase(condition, own.feature)
    text = words.format(condition=said, own=percent_text(ours, 0), rest=percent_text(theirs, 0), where=where)
    return theirs - ours if where else ours - theirs, Difference(own.name, said, ours, theirs, where, text)


def _medians(own: Column, rest: Column, where: str) -> Iterator[Gapped]:
    if not own.feature.has_order:
        return
    ours, theirs = known_values(own.searched), np.sort(known_values(rest.searched))
    if len(ours) and len(theirs):
        medians = float(np.median(ours)), float(np.median(theirs))
        rank = np.mean([np.searchsorted(theirs, ours, "left"), np.searchsorted(theirs, ours, "right")])
        gap = abs(2 * rank / len(theirs) - 1) * len(ours) / len(own) * (medians[0] != medians[1])
        words = _("median {column} {own} against {rest}")
        if where:
            words = _("median {column} {own} against {rest} for the other rows with {where}")
        first, second = _written(medians, own)
        text = words.format(column=own.name, own=first, rest=second, where=where)
        yield float(gap) + _MEDIANS_FIRST, Difference(own.name, "", *medians, where, text)


def _written(medians: tuple[float, float], column: Column) -> list[str]:
    if column.order:
        return [column.order[int(one)] for one in medians]
    if column.kind is Kind.DATE:
        return [date_text(one // DAY * DAY) for one in medians]
    are_years = all(1900 <= one <= 2100 and (2 * one).is_integer() for one in medians)
    return [number_text(one) if are_years else amount_text(one, 3) for one in medians]
