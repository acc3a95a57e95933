"""The form for splitting a node by hand."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isfinite

import numpy as np
from django.utils.translation import gettext as _

from trees.core.base.errors import RulewoodError
from trees.core.data.cuts import typed_cuts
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
    def listed(self) -> dict[float | None, Listed]:
        feature, target = self.feature, self.editor.tree.target
        keys, counts = hand_splits.value_counts(self.editor, self.node, feature)
        rate = counts.rate(target)
        rates = [None] * len(counts.rows) if rate is None else rate.tolist()
        common = np.argsort(-counts.rows[: len(keys)], kind="stable")[:_MOST_LISTED]
        found: dict[float | None, Listed] = {}
        for i in [*sorted(i for i in common.tolist() if counts.rows[i] or feature.special), len(keys)]:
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
        try:
            places |= {key: int(one.place) for key, one in self.listed.items() if one.place}
        except ValueError:
            raise RulewoodError(_("Choose each value’s branch from its list.")) from None
        return hand_splits.proposal(self.editor, self.node, self.column, cuts, places)

    def _first_column(self) -> int:
        if self.current:
            return self.current.feature
        found = search_at(self.editor, self.node)
        return found.chosen if found and found.chosen != LEAF else 0

    def _place(self, i: int, key: float | None, rows: int) -> str:
        if self.data.get("each") and rows and key is not None:
            return str(hand_splits.OWN)
        if self.filled_in:
            return self.data.get(f"place-{i}", "")
        if self.start is None or (key is None and not rows):
            return ""
        return str(self.start.blank if key is None else self.start.routes.get(key, ""))
