"""A Binning in the form that is easy to count, apply and edit.

A column's values fall into *slots*. Numbers and dates have one for each interval, then one for each
special code, then one for blanks. Categories have one each, then one for blanks and one for new ones.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

import numpy as np

from trees.core.base.errors import RulewoodError, and_more
from trees.core.base.i18n import _, english
from trees.core.data.conditions import EVERYTHING, Condition, Value
from trees.core.data.cuts import cuts_below
from trees.core.data.features import Feature, Kind
from trees.core.data.phrases import either, phrase, run_of
from trees.core.data.table import FIRST_SECOND, LAST_SECOND, Array, Column

MOST_BINS = 1_000  # that typed cuts or a tree may give a column
NAMED_CATEGORIES = 6  # a label names this many and counts the rest


@dataclass(frozen=True, eq=False)
class Slots:
    feature: Feature
    cuts: Array
    homes: Array  # the bin of each slot
    names: Mapping[int, str] = field(default_factory=dict)  # the labels that the analyst chose

    @classmethod
    def of_cuts(cls, feature: Feature, cuts: Iterable[float]) -> "Slots":
        """Intervals, with each special code and the blanks in a bin of their own."""
        check_ordered(feature)
        ordered = np.fromiter(cuts, float) + 0.0
        if feature.kind is Kind.DATE:
            ordered = np.floor(ordered)  # dates are whole seconds, so no row changes sides
            if not ((ordered >= FIRST_SECOND) & (ordered <= LAST_SECOND)).all():
                raise RulewoodError(
                    _("A cut of “{column}” must be a date in the years 1 to 9999.").format(
                        column=feature.name
                    )
                )
        if not np.isfinite(ordered).all():
            raise RulewoodError(_("A cut of “{column}” must be a finite number.").format(column=feature.name))
        ordered = np.array(sorted({*ordered.tolist()}), float)
        return cls(feature, ordered, np.arange(len(ordered) + len(feature.special) + 2))

    @classmethod
    def of_groups(cls, feature: Feature, groups: Array) -> "Slots":
        """Groups of categories, with the blanks and new categories in a bin of their own."""
        homes = np.append(groups, groups.max(initial=0) + np.array([1, 2]))
        return cls(feature, np.empty(0), homes).renumbered()

    @classmethod
    def of(cls, feature: Feature, conditions: Iterable[Condition]) -> "Slots":
        bins = list(enumerate(conditions))
        blank = next(i for i, condition in bins if condition.blank)
        spans = sorted((condition.span[1], i) for i, condition in bins if condition.span)
        if feature.kind.ordered:
            codes = [next(i for i, condition in bins if condition.holds(code)) for code in feature.special]
            homes = [*(i for high, i in spans), *codes, blank]
        else:
            named = {category: i for i, condition in bins for category in condition.include}
            rest = spans[0][1]
            homes = [*(named.get(category, rest) for category in feature.categories), blank, rest]
        return cls(feature, np.array([high for high, i in spans[:-1]], float), np.array(homes))

    def named_as(self, labels: Iterable[str]) -> "Slots":
        """Take the labels that differ from the automatic ones as the analyst's."""
        pairs = enumerate(zip(labels, self.labels, strict=True))
        return replace(
            self, names={i: label for i, (label, automatic) in pairs if not is_automatic(label, automatic)}
        )

    @cached_property
    def n_bins(self) -> int:
        return int(self.homes.max()) + 1

    @property
    def n_ordinary_bins(self) -> int:
        return len(np.unique(self.homes[: self.n_ordinary_slots]))

    @property
    def n_ordinary_slots(self) -> int:
        return len(self.cuts) + 1 if self.feature.kind.ordered else len(self.feature.categories)

    @property
    def blank_slot(self) -> int:
        return self.n_ordinary_slots + len(self.feature.special)

    def checked(self) -> "Slots":
        if (count := self.n_ordinary_bins) > MOST_BINS:
            message = _("That would give “{column}” {count:,} bins, and a column can have at most {most:,}.")
            raise RulewoodError(message.format(column=self.feature.name, count=count, most=MOST_BINS))
        return self

    def renumbered(self) -> "Slots":
        """Bins numbered without gaps: the ordinary ones in their order, then the others."""
        ordinary, others = np.split(self.homes, [self.n_ordinary_slots])
        if not self.feature.kind.ordered:
            ordinary = np.append(ordinary[places_in_order(self.feature)], np.unique(ordinary))
        order = list(dict.fromkeys([*ordinary.tolist(), *others.tolist()]))
        number = np.zeros(self.n_bins, np.intp)
        number[order] = np.arange(len(order))
        names = {int(number[i]): name for i, name in self.names.items() if i in order}
        return replace(self, homes=number[self.homes], names=names)

    def bins_of(self, column: Column) -> Array:
        """The bin of each row."""
        if column.kind.ordered != self.feature.kind.ordered:
            message = _("“{column}” was binned as a {kind}, but here it is a {other}.")
            raise RulewoodError(
                message.format(column=column.name, kind=_(self.feature.kind), other=_(column.kind))
            )
        values = column.coded_as(self.feature)
        # NEW_CATEGORY is -1, which picks the last slot.
        slots = cuts_below(self.cuts, values) if self.feature.kind.ordered else values
        for slot, code in enumerate(self.feature.special, self.n_ordinary_slots):
            slots[values == code] = slot
        return self.homes[np.where(np.isnan(values), self.blank_slot, slots).astype(np.intp, copy=False)]

    @property
    def cut_texts(self) -> list[str]:
        return [*map(self.feature.show_cut, self.cuts.tolist())]

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        feature, homes = self.feature, self.homes.tolist()
        if feature.kind.ordered:
            edges = [-inf, *self.cuts.tolist(), inf]
            spans = {homes[i]: (edges[i], edges[i + 1]) for i in range(self.n_ordinary_slots)}
        else:
            spans = {homes[-1]: EVERYTHING}
        named = frozenset[Value](feature.special or feature.categories)
        conditions, blank = [], homes[self.blank_slot]
        for i, members in enumerate(self._members):
            bare = Condition(feature.name, spans.get(i), blank=blank == i)
            if bare.span and named:
                others = named.difference(members)
                bare = Condition.of(bare.column, bare.span, include=members, exclude=others, blank=bare.blank)
            elif members:
                bare = replace(bare, include=frozenset(members))
            conditions.append(bare)
        return tuple(conditions)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        taken, labels = set(self.names.values()), []
        exact = replace(self, feature=self.feature.exact) if self.feature.whole else self
        with english():  # labels are stored, and are what the exports answer with
            for i in range(self.n_bins):
                labels.append(self.names.get(i) or unique_label(exact.described(i), taken))
                taken.add(labels[-1])
        return tuple(labels)

    @cached_property
    def _members(self) -> list[list[Value]]:
        """The special codes or categories of each bin."""
        members: list[list[Value]] = [[] for i in range(self.n_bins)]
        values: tuple[Value, ...] = self.feature.special or self.feature.categories
        homes = self.homes[self.blank_slot - len(values) : self.blank_slot].tolist()
        for value, home in zip(values, homes, strict=True):
            members[home].append(value)
        return members

    def described(self, i: int, most: int | None = NAMED_CATEGORIES) -> str:
        """What a bin holds, naming at most this many categories."""
        feature, condition = self.feature, self.conditions[i]
        values = self._members[i]
        members = (_as_run(values, feature, most) or _listing(values, feature, most)) if values else ""
        special = members and _("special {codes}").format(codes=members)
        if not feature.kind.ordered:
            parts = [members, _("new category") if condition.span else ""]
        elif condition.span == EVERYTHING:
            parts = [_("any value"), special]
        else:
            interval = condition.span and phrase(Condition("", condition.span), feature, named=False)
            parts = [interval or "", special]
        return either(*parts, _("missing") if condition.blank else "")


def is_automatic(label: str, automatic: str) -> bool:
    """Files of format 1 label a cut at midnight by its day alone."""
    return label in (automatic, automatic.replace(" 00:00:00", ""))


def check_ordered(feature: Feature) -> None:
    if not feature.kind.ordered:
        message = _("“{column}” holds categories, which are grouped rather than cut.")
        raise RulewoodError(message.format(column=feature.name))


def places_in_order(feature: Feature) -> Array:
    """The positions of the categories that are in an order, from the lowest."""
    positions = {category: i for i, category in enumerate(feature.categories if feature.order else ())}
    return np.array([positions[category] for category in feature.order], np.intp)


def _as_run(values: list[Value], feature: Feature, most: int | None) -> str:
    """Unless every one is to be named."""
    if most is None or not feature.order:
        return ""
    return _("any value") if len(values) == len(feature.categories) > most else run_of(values, feature)


def _listing(values: list[Value], feature: Feature, most: int | None) -> str:
    shown = [feature.show(value) for value in values[:most]]
    quoted = (f"“{text}”" if not text or ("," in text and len(values) > 1) else text for text in shown)
    return and_more(", ".join(quoted), len(values) - len(shown))


def unique_label(label: str, taken: set[str]) -> str:
    """A category may itself be called 'missing'."""
    unique, copy = label, 1
    while unique in taken:
        copy += 1
        unique = f"{label} ({copy})"
    return unique
