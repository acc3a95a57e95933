"""The form for splitting a node by hand."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isfinite

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.cuts import typed_cuts
from trees.core.data.table import Array
from trees.core.engine.tree_structure import LEAF, Split
from trees.core.tree import hand_splits
from trees.core.tree.edit import TreeEditor
from trees.core.tree.explain_leaf import search_at

_MOST_LISTED = 100  # categories; rarer ones stay where the starting split has them


@dataclass(frozen=True)
class Listed:
    """A category, special code or the blank, with the branch that it is given."""

    field: str
    label: str
    rows: int
    rate: float | None
    place: str  # a branch from 0, hand_splits.OWN, or "" for the heaviest


class SplitForm:
    """Starts from the node's own split, or for another column (or with `rival`) from that column's best.

    Its fields differ with the column and can be many, so it is not a Django form.
    """

    def __init__(self, editor: TreeEditor, node: int, data: Mapping[str, str]) -> None:
        self.editor, self.node, self.data = editor, node, data
        self.current = editor.tree.shape.split(node)
        names = [feature.name for feature in editor.tree.features]
        self.column = names.index(data["column"]) if data.get("column") in names else self._first_column()
        self.feature = editor.tree.features[self.column]
        self.filled_in = data.get("filled_for") == self.feature.name
        self.is_current = bool(self.current and self.current.feature == self.column and not data.get("rival"))

    @cached_property
    def start(self) -> Split | None:
        if self.is_current:
            return self.current
        found = search_at(self.editor, self.node, self.column)
        return found.rival(0).split if found else None

    @property
    def cuts(self) -> str:
        if self.filled_in:
            return self.data.get("cuts", "")
        return (
            ", ".join(self.feature.show_cut(high) for high in self.start.highs if isfinite(high))
            if self.start
            else ""
        )

    @property
    def keep_below(self) -> bool:
        return "keep_below" in self.data if self.filled_in else self.is_current

    @cached_property
    def scale(self) -> list[int]:
        """The positions of the ordered categories that can reach the node, from the lowest."""
        feature = self.feature
        above = [c for c in self.editor.tree.conditions_at(self.node) if c.column == feature.name]
        ordered = feature.listing[: len({*feature.order} & {*feature.categories})]
        return [i for i in ordered if all(condition.holds(feature.categories[i]) for condition in above)]

    @property
    def run_choices(self) -> list[tuple[str, str]]:
        return [(str(place), self.feature.categories[i]) for place, i in enumerate(self.scale)]

    @cached_property
    def run(self) -> tuple[str, str]:
        """Its first and last place on the scale: as chosen, or else those of the first branch."""
        known = dict(self.run_choices)
        first, last = self.data.get("first", ""), self.data.get("last", "")
        if self.filled_in and first in known and last in known:
            return first, last
        branches = [self.start.routes.get(i) if self.start else 0 for i in self.scale]
        return "0", str(next((place - 1 for place, b in enumerate(branches) if b != branches[0]), 0))

    @property
    def asks_for_run(self) -> bool:
        """Then the run gets a branch, as do the values below it and those above."""
        return self.data.get("run", " ".join(self.run)) != " ".join(self.run)

    @cached_property
    def listed(self) -> dict[float | None, Listed]:
        feature, target = self.feature, self.editor.tree.target
        keys, counts = hand_splits.value_counts(self.editor, self.node, feature)
        rate = counts.rate(target)
        rates = [None] * len(counts.rows) if rate is None else rate.tolist()
        found: dict[float | None, Listed] = {}
        for i in [*self._shown(counts.rows[: len(keys)]), len(keys)]:
            key = keys[i] if i < len(keys) else None
            label = (
                _("Missing")
                if key is None
                else feature.show(key)
                if feature.special
                else feature.categories[i]
            )
            found[key] = Listed(
                f"place-{i}", label, counts.rows[i], rates[i], self._place(i, key, counts.rows[i])
            )
        return found

    def proposal(self) -> hand_splits.Proposal:
        cuts = typed_cuts(self.cuts, self.feature.kind) if self.feature.kind.ordered else []
        places: dict[float | None, int] = {}
        if len(self.listed) > _MOST_LISTED and self.start:
            places = {
                value: branch for value, branch in self.start.routes.items() if value not in self.listed
            }
        if self.feature.order:
            places |= self._places_beyond()
        try:
            places |= {key: int(one.place) for key, one in self.listed.items() if one.place}
        except ValueError:
            raise RulewoodError(_("Choose each value’s branch from its list.")) from None
        return hand_splits.proposal(self.editor, self.node, self.column, cuts, places)

    def _shown(self, rows: Array) -> list[int]:
        """All of a scale, so that a value without rows stays in its run; then the commonest others."""
        common = np.argsort(-rows, kind="stable")[:_MOST_LISTED].tolist()
        return [*dict.fromkeys([*self.scale, *sorted(i for i in common if rows[i] or self.feature.special)])]

    def _places_beyond(self) -> dict[float | None, int]:
        """Values that cannot reach the node go with the one before them, so that a branch reads as a run."""
        placed = {i: int(place) for i in self.scale if (place := self.listed[i].place).isdecimal()}
        found: dict[float | None, int] = {}
        branch = next(iter(placed.values()), 0)
        for i in self.feature.listing[: len(self.feature.order)]:
            branch = placed.get(i, branch)
            if i not in self.listed:
                found[i] = branch
        return found

    def _first_column(self) -> int:
        if self.current:
            return self.current.feature
        found = search_at(self.editor, self.node)
        return found.chosen if found and found.chosen != LEAF else 0

    def _place(self, i: int, key: float | None, rows: int) -> str:
        if self.data.get("each") and rows and key is not None:
            return str(hand_splits.OWN)
        if self.filled_in and self.asks_for_run:
            first, last = sorted(map(int, self.run))
            at = self.scale.index(i) if i in self.scale else None
            return "" if at is None else str((0 < first <= at) + (last < at))
        if self.filled_in:
            return self.data.get(f"place-{i}", "")
        if self.start is None or (key is None and not rows):
            return ""
        return str(self.start.blank if key is None else self.start.routes.get(key, ""))
