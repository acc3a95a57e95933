"""What is counted for a model. It follows from the model alone, so that counts made anywhere add up.

A *facet* divides all rows into groups. A *cell* is one group of one facet, numbered through all of them.
Stored counts are found by the layout's `key`, so changing how rows are divided would orphan them.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import accumulate, pairwise
from math import ceil, floor, inf, log10, sqrt
from typing import Any, Literal

import numpy as np

from trees.core.data.conditions import Condition
from trees.core.data.features import Feature, Kind
from trees.core.data.table import Array, Table
from trees.core.evaluation.score_bands import points_of
from trees.core.models.protocol import Decision, Model, Sum
from trees.core.monitor.slices import Slices, gaps_of, slices_of

Role = Literal["rules", "bands", "bins", "cross", "column", "gaps"]
POINTS = Feature("points", Kind.NUMBER)
_REACH = 6  # standard deviations either way, were the terms independent


@dataclass(frozen=True, eq=False)
class Facet:
    role: Role
    decision: Decision
    cells: slice

    @property
    def size(self) -> int:
        return int(self.cells.stop - self.cells.start)


@dataclass(frozen=True, eq=False)
class Layout:
    model: Model
    facets: tuple[Facet, ...]  # the first is the score, if the model has one
    total: Sum | None  # its points
    edges: list[int]  # of narrow bands of those, each (low, high]

    @property
    def size(self) -> int:
        return int(self.facets[-1].cells.stop)

    @property
    def score(self) -> Facet | None:
        return self.facets[0] if self.facets[0].role in ("rules", "bands") else None

    @cached_property
    def followed(self) -> int | None:
        """The class whose rate is watched. None where each rule is judged by its own class."""
        target = self.model.target
        if target.followed is not None or self.score:
            return target.followed
        return int(self.facets[0].decision.counts.sums.sum(axis=0).argmin())

    def groups(self, table: Table) -> Iterator[Array]:
        """Each row's group, facet by facet."""
        terms = (
            {term.decision: term.decision.assign(table) for term in self.total.terms} if self.total else {}
        )
        for facet in self.facets:
            if self.total and facet.role == "bands":
                yield np.searchsorted(self.edges, self.total.of_rows(terms))
            else:
                yield terms[facet.decision] if facet.decision in terms else facet.decision.assign(table)

    @cached_property
    def key(self) -> str:
        """Equal for models that count alike, such as a revision and the one that restores it."""
        target, first = self.model.target, self.facets[0].decision
        said = [
            [target.name, target.classes, self.followed, _recipe(target.feature)],
            first.classes(target).tolist() if self.followed is None else None,
            [_recipe(feature) for feature in self.model.used_features],
            self.total and [self.total.constant, *(term.cells for term in self.total.terms)],
            [[[*map(_plain, rule)] for rule in facet.decision.conjunctions] for facet in self.facets],
        ]
        return sha256(json.dumps(said, sort_keys=True, default=str).encode()).hexdigest()[:12]


@lru_cache(maxsize=4)
def layout_of(model: Model) -> Layout:
    total = points_of(model)
    edges = _edges(total) if total else []
    parts: list[tuple[Role, Decision]] = [(_role(one), one) for one in model.decisions()]
    if total:
        bands = tuple(Condition(POINTS.name, span) for span in pairwise([-inf, *edges, inf]))
        parts.insert(0, ("bands", Slices(POINTS, bands)))
    binned = {one.title for role, one in parts if role == "bins"}
    tests = _tests(model)
    parts += [("column", slices_of(f, tests[f.name])) for f in model.used_features if f.name not in binned]
    parts += [("gaps", gaps_of(feature)) for feature in model.used_features]
    ends = pairwise(accumulate((len(one.conjunctions) for _role, one in parts), initial=0))
    facets = (Facet(role, one, slice(*own)) for (role, one), own in zip(parts, ends, strict=True))
    return Layout(model, tuple(facets), total, edges)


def _role(decision: Decision) -> Role:
    if not decision.title:
        return "rules"
    return "bins" if [decision.title] == [*decision.by_name] else "cross"


def _tests(model: Model) -> dict[str, Counter[Condition]]:
    found: dict[str, Counter[Condition]] = defaultdict(Counter)
    for condition in (c for one in model.decisions() for rule in one.conjunctions for c in rule):
        found[condition.column][condition] += 1
    return found


def _edges(total: Sum) -> list[int]:
    """Round, and close enough together to be joined into tenths of whichever rows are the baseline."""
    mean, variance, least, most = float(total.constant), 0.0, total.constant, total.constant
    for term in total.terms:
        points, rows = np.array(term.cells, float), term.decision.counts.rows + 1e-9
        own = np.average(points, weights=rows)
        mean, variance = mean + own, variance + np.average((points - own) ** 2, weights=rows)
        least, most = least + points.min(), most + points.max()
    spread = max(sqrt(variance), 3)
    power = 10 ** floor(log10(spread / 3))
    step = max(digit * power for digit in (1, 2, 5) if digit == 1 or digit * power <= spread / 3)
    low, high = max(least, mean - _REACH * spread), min(most, mean + _REACH * spread)
    return [*range(ceil(low / step) * step, ceil(high), step)]


def _plain(condition: Condition) -> list[Any]:
    span = condition.span and [*map(float, condition.span)]
    listed = (
        [v if isinstance(v, str) else float(v) for v in sorted(own)]
        for own in (condition.include, condition.exclude)
    )
    return [condition.column, span, *listed, bool(condition.blank)]


def _recipe(feature: Feature) -> Any:
    return (feature.notation.recipe or {}).get("step")
