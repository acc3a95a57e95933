"""How new rows fall under a model's rules or bins, beside its training rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import NEW_CATEGORY, Array, Feature, Kind, Table
from trees.core.models.bins.figures import psi_parts
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Model, positions
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.waterfall import focus_in
from trees.core.stats.groups import GroupFigures, focus_of, united


@dataclass(frozen=True, eq=False)
class Drift:
    """Of a tree's or a set's rules, or of one column's bins. Shares count rows, and rates use weights."""

    training: GroupFigures
    rows: Array
    answered: GroupFigures | None  # the new rows that have a target

    @property
    def psi_parts(self) -> Array:
        return psi_parts(self.training.rows, self.rows)

    def lines(self, groups: Iterable[int]) -> list[dict[str, Any]]:
        shares = [rows / max(1, rows.sum()) for rows in (self.training.rows, self.rows)]
        moved = self.training.differs(self.answered) if self.answered else np.zeros(len(self.rows), bool)
        parts = self.psi_parts
        return [
            {
                "group": int(i),
                "shares": [float(share[i]) for share in shares],
                "rows": int(self.rows[i]),
                "psi": float(parts[i]),
                "rates": [self.training.at(i), self.answered.at(i)] if self.answered else [],
                "moved": bool(moved[i]),
            }
            for i in groups
        ]


def outcome_columns(target: Target, weight: str | None) -> list[Feature]:
    """How to read the target and the weights from a file that has them."""
    kind = Kind.NUMBER if target.is_numeric else Kind.CATEGORY
    answers = Feature(target.name, kind, target.classes, notation=target.notation)
    return [answers, *([Feature(weight, Kind.NUMBER)] if weight else [])]


def counted(model: Model, groups: list[Array], table: Table, weight: str | None) -> list[dict[str, Any]]:
    """As JSON, for each of the model's decisions: its groups' rows, and their counts if there is a target."""
    rows, sample = _answered(table, model.target, weight)
    sizes = [len(counts.rows) for counts, _focus in _trained(model)]
    return [
        {
            "rows": np.bincount(group, minlength=size).tolist(),
            "answered": sample.count(group[rows], size).to_json() if len(rows) else None,
        }
        for group, size in zip(groups, sizes, strict=True)
    ]


def drifts(model: Model, stored: list[dict[str, Any]]) -> list[Drift]:
    """From what `counted` gave."""

    def figures(counts: Counts, focus: Array) -> GroupFigures:
        return GroupFigures.of(counts, united(counts, model.target), model.target, focus)

    return [
        Drift(
            figures(counts, focus),
            np.array(new["rows"]),
            new["answered"] and figures(Counts.from_json(new["answered"]), focus),
        )
        for (counts, focus), new in zip(_trained(model), stored, strict=True)
    ]


def _trained(model: Model) -> list[tuple[Counts, Array]]:
    """Each decision's training counts, and its groups' focus."""
    target = model.target
    if isinstance(model, BinSet):
        return [(one.counts, focus_of(target, target.vote(one.counts.sums))) for one in model.binnings]
    if isinstance(model, RuleSet):
        return [(model.counts, focus_in(model))]
    leaves = positions(model)
    return [(model.counts.take(leaves), focus_of(target, model.answers[leaves]))]


def _answered(table: Table, target: Target, weight: str | None) -> tuple[Array, Sample]:
    """The rows with an answer that the model knows, and with a weight if the table has those."""
    y = np.full(table.n_rows, np.nan)
    if target.name in table:
        y = table[target.name].coded_as(outcome_columns(target, None)[0])
    weights = table[weight].values if weight and weight in table else None
    known = ~np.isnan(y) if target.is_numeric else y > NEW_CATEGORY
    rows = np.flatnonzero(known if weights is None else known & (weights > 0))
    return rows, Sample(Table((), len(rows)), target, y[rows], None if weights is None else weights[rows])
