"""The paths of another library's trees as rules. Each takes the very rows that reach its node."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import floor, inf, isfinite

import numpy as np

from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.data.conditions import EVERYTHING, Condition, Conjunction, Value, merged
from trees.core.data.features import Kind
from trees.core.data.sample import Sample
from trees.core.data.table import BLANK_CODE, Array, Column, Table
from trees.core.guide.outside.ensemble import Ensemble
from trees.core.guide.outside.inputs import Match, encoded, other_code
from trees.core.rulesets.cover import Cover, at_most
from trees.core.rulesets.mine import MOST_ROWS, Mined, MineParams, distinct, passes

_MOST_PATHS = 20_000
_MOST_CANDIDATES = 4_000
_AT_ONCE = 500
_MOST_DECIMALS = 6


class PathRules:
    """`table` has all the rows, so that a cut that is made shorter moves none of them."""

    def __init__(self, ensemble: Ensemble, matches: Mapping[str, Match], table: Table) -> None:
        self.ensemble, self.matches, self.table = ensemble, matches, table
        self.condition = cache(self._condition)
        self._distinct = cache(lambda name: np.unique(table[name].values[~table[name].blank]))
        self._decimals = cache(lambda name: _decimals(self._distinct(name)))

    def rule(self, way: Sequence[tuple[int, bool]]) -> Conjunction | None:
        """None if no row can go that way."""
        tests = [self.condition(node, left) for node, left in way]
        rule = merged(test for test in tests if isinstance(test, Condition))
        if False in tests or any(test.is_empty for test in rule):
            return None
        return tuple(test for test in rule if test != Condition(test.column, EVERYTHING, blank=True))

    def _condition(self, node: int, left: bool) -> Condition | bool:
        """For a feature that has no column, whether all rows go that way."""
        nodes = self.ensemble.nodes
        match = self.matches[self.ensemble.used[nodes.input[node]].name]

        def takes(values: Array) -> Array:
            return self.ensemble.goes_left(node, values) == left

        if match.column is None:
            return bool(takes(np.array([np.nan]))[0])
        column, cut = self.table[match.column], float(nodes.cut[node])
        if match.is_plain and column.kind is Kind.NUMBER and cut == cut:
            cut, (blank, zero) = self._shortened(column.name, cut), takes(np.array([np.nan, 0.0])).tolist()
            zeros = {"include" if zero else "exclude": [0.0]} if nodes.zero_is_blank[node] else {}
            return Condition.of(column.name, (-inf, cut) if left else (cut, inf), blank=blank, **zeros)
        values = (
            self._distinct(column.name) if column.kind is Kind.NUMBER else np.arange(len(column.categories))
        )
        cells = np.append(values, np.nan if column.kind is Kind.NUMBER else BLANK_CODE)
        *passed, blank = takes(encoded(_holding(column, cells), match)).tolist()
        listed: Sequence[Value] = column.categories or values.tolist()
        named = [*zip(listed, passed, strict=True)]
        if takes(np.array([other_code(match)]))[0]:
            return Condition.of(
                column.name, EVERYTHING, exclude=[v for v, ok in named if not ok], blank=blank
            )
        return Condition.of(column.name, include=[v for v, ok in named if ok], blank=blank)

    def _shortened(self, name: str, cut: float) -> float:
        """44.99999809 becomes 44 among whole numbers, and 44.99 among those with two decimals."""
        known = self._distinct(name)
        if not isfinite(cut):
            return cut
        place = known.searchsorted(cut, "right")
        options = _shorter(cut, self._decimals(name))
        return next((one + 0.0 for one in options if known.searchsorted(one, "right") == place), cut)


def paths_of(
    rules: PathRules, sample: Sample, params: MineParams, progress: Progress = silent
) -> list[Mined]:
    """As `mine` gives rules, from the first `params.trees` trees, and on the sample's columns only."""
    progress(0, _("Following the model’s paths"))
    found: dict[frozenset[Condition], Conjunction] = {}
    for way in rules.ensemble.paths(params.trees, params.max_depth):
        if (rule := rules.rule(way)) and all(test.column in sample.table for test in rule):
            found.setdefault(frozenset(rule), rule)
        if len(found) == _MOST_PATHS:
            break
    rows, listed = at_most(sample, MOST_ROWS, params.random_state), [*found.values()]
    cover, good = Cover(rows, rows.table.features), list[Mined]()
    for start in range(0, len(listed), _AT_ONCE):
        progress(0.1 + 0.7 * start / len(listed), _("Following the model’s paths"))
        good += _good(listed[start : start + _AT_ONCE], cover, params)
    progress(0.8, _("Removing near-duplicates"))
    good.sort(key=lambda rule: (-rule.strength, len(rule.conditions)))
    return distinct(good[:_MOST_CANDIDATES], cover, params)


def _good(rules: list[Conjunction], cover: Cover, params: MineParams) -> Iterator[Mined]:
    target, hits = cover.sample.target, cover.hits(rules)
    for focus in range(len(target.classes)) if target.followed is None else [target.followed]:
        own, whole = cover.figures(hits, focus), cover.figures(cover.everything[None], focus)
        with np.errstate(invalid="ignore", divide="ignore"):
            strength = (own.rate - whole.rate) * np.sqrt(own.counts.effective_rows / whole.variance)
        kept = np.flatnonzero(passes(own, params) & (strength > 0))
        yield from (Mined(rules[i], focus, float(strength[i])) for i in kept)


def _holding(column: Column, values: Array) -> Column:
    return Column(column.name, column.kind, values, column.levels, notation=column.notation)


def _decimals(known: Array) -> int | None:
    return next((d for d in range(_MOST_DECIMALS + 1) if (known.round(d) == known).all()), None)


def _shorter(cut: float, decimals: int | None) -> Iterator[float]:
    if decimals is not None and abs(cut) < 1e15:
        steps = floor(cut * 10**decimals)
        yield from (
            (steps + more) / 10**decimals for more in (1, 0, -1) if (steps + more) / 10**decimals <= cut
        )
    if abs(cut) < 1e-30:
        yield 0.0
    yield from (float(f"{cut:.{digits}g}") for digits in range(4, 17))
