"""Raw cells that give a derived column the values that are to be tried in it."""

from collections.abc import Iterable, Sequence
from math import ceil, floor, isfinite

import numpy as np

from trees.core.base.formatting import DAY, number_text
from trees.core.data.conditions import Condition, Value
from trees.core.data.features import Kind
from trees.core.data.formula.nodes import Call, Constant, In, Op, Type
from trees.core.data.table import Array, Column
from trees.core.derive import with_derived
from trees.core.derive.patterns import example
from trees.core.derive.step import Match
from trees.core.export.code.inputs import Input, supplied
from trees.core.verify.probes import Cells, Probe, Row, table_of

_MIXTURES = 5_000
_NUMBERS = [
    2.0,
    0.0,
    1.0,
    -1.0,
    0.5,
    2.5,
    *(sign * 7 * 10.0**power for power in range(-4, 9) for sign in (1, -1)),
]
# Steps of 11 months, 3 days and an hour or so, which reach every part of a date.
_MOMENTS = [float(946_684_800 + step * (339 * DAY + 3_661)) for step in range(40)]
_ROUGH = (Op.LN, Op.LOG10, Op.EXP, Op.POWER)  # engines differ in their last digit
_HALVINGS, _ROUGH_HALVINGS = 90, 25


def edge_rows(given: Input, tested: Sequence[Condition]) -> list[Row]:
    """For a formula or a pattern: each source in turn at a blank, at zero, at its codes, and so on."""
    cells = {name: _candidates(source, given, tested) for name, source in given.sources.items()}
    usual = {name: values[0] for name, values in cells.items()}
    return [usual | {name: value} for name, values in cells.items() for value in values]


def _candidates(source: Input, given: Input, tested: Sequence[Condition]) -> Cells:
    feature, named = source.feature, _named(given, tested)
    if not feature.kind.ordered:
        texts = [
            text for text in named if isinstance(text, str) and (source.form != "code" or _is_number(text))
        ]
        own = [] if feature.notation.literal == "boolean" or source.form == "yes_no" else texts
        spelled = [*source.meanings][:20] if source.form == "text" else []
        return [*dict.fromkeys([*own, *spelled, *Probe(source).values([])])]
    points = [point for point in named if isinstance(point, float)]
    near = [floor(p) + step if source.form == "date" else p + step for p in points for step in (0, -1, 1)]
    if source.form == "date":
        near = [float(moment) for moment in near if DAY < abs(moment) < 1e10]
    return [
        *dict.fromkeys([*(_MOMENTS if source.form == "date" else _NUMBERS), *near, *feature.special, None])
    ]


def _named(given: Input, tested: Sequence[Condition]) -> list[Value]:
    """The values that the recipe names, or texts in which its pattern finds what the model names."""
    if isinstance(match := given.computed, Match):
        numbers = (
            float(end(cut)) + step for cut in _cuts(tested) for end in (floor, ceil) for step in (0, 1)
        )
        wanted = [*given.feature.categories, *map(number_text, numbers), "new"]
        return [example(match.pattern, text) for text in wanted]
    found: list[Value] = []
    for node in given.nodes:
        if isinstance(node, In):
            found += node.values
        elif isinstance(node, Constant) and node.value is not None and node.type is not Type.TRUTH:
            found.append(node.value)
    return found


def _is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdigit()


def _cuts(tested: Iterable[Condition]) -> list[float]:
    return sorted({cut for condition in tested for cut in condition.cuts})


class Sources:
    """It mixes the cells of some rows, and then closes in on each cut from both sides."""

    def __init__(self, given: Input, rows: list[Row], tested: Sequence[Condition]) -> None:
        self.given, self.cuts = given, np.array(_cuts(tested))
        self.raw = {one.feature.name: one.feature for one in supplied(given.sources)}
        random, mixed = np.random.default_rng(0), [*rows]
        cells = [[*dict.fromkeys(row.get(name) for row in rows)] for name in self.raw]
        picks = ([own[i] for i in random.integers(len(own), size=_MIXTURES)] for own in cells)
        mixed += (dict(zip(self.raw, some, strict=True)) for some in zip(*picks, strict=True))
        self._take(mixed)
        if len(self.cuts) and len(self.values) > 1:
            self._take([*self.rows, self.blank, *self._closed_in()])

    def cells_for(self, value: Value | None) -> Row:
        """They give the value, or else the next one away from the nearest cut, as far as any does."""
        if value is None or not len(self.values):
            return self.blank
        if isinstance(value, str):
            return self.named.get(value, self.rows[0])
        is_below = len(self.cuts) and self.cuts[abs(self.cuts - value).argmin()] >= value
        place = (
            np.searchsorted(self.values, value, "right") - 1
            if is_below
            else np.searchsorted(self.values, value)
        )
        return self.rows[min(max(int(place), 0), len(self.rows) - 1)]

    def _computed(self, rows: list[Row]) -> Column:
        feature = self.given.feature
        return with_derived(table_of(rows, {feature.name: self.given}), [feature])[feature.name]

    def _take(self, rows: list[Row]) -> None:
        column = self._computed(rows)
        known = np.flatnonzero(~column.blank)
        self.values, first = np.unique(column.values[known], return_index=True)
        self.rows = [rows[i] for i in known[first]]
        self.blank = rows[column.blank.argmax()]
        self.named = dict(zip(column.texts(known[first]), self.rows, strict=True))

    def _closed_in(self) -> list[Row]:
        """By halving the way between the nearest rows on either side of each cut."""
        places = np.searchsorted(self.values, self.cuts, side="right")
        within = (places > 0) & (places < len(self.values))
        cuts: Array = self.cuts[within]
        low, high = ([self.rows[i + step] for i in places[within]] for step in (-1, 0))
        for _ in range(_ROUGH_HALVINGS if self._is_rough else _HALVINGS):
            if (middle := [*map(self._between, low, high)]) == low:
                break
            for i, (value, cut) in enumerate(zip(self._computed(middle).values, cuts, strict=True)):
                if isfinite(value):
                    (low if value <= cut else high)[i] = middle[i]
        return [*low, *high]

    def _between(self, low: Row, high: Row) -> Row:
        middle = dict(low)
        for name, feature in self.raw.items():
            if isinstance(a := low.get(name), float) and isinstance(b := high.get(name), float):
                middle[name] = (a + b) // 2 if feature.kind is Kind.DATE else (a + b) / 2
        return middle

    @property
    def _is_rough(self) -> bool:
        def is_rough(given: Input) -> bool:
            own = any(isinstance(node, Call) and node.op in _ROUGH for node in given.nodes)
            return own or any(map(is_rough, given.sources.values()))

        return is_rough(self.given)
