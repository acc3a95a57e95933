"""Splits and cases as an analyst types them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf, nan

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.conditions import Value
from trees.core.data.cuts import typed_number
from trees.core.data.features import Feature
from trees.core.data.phrases import phrase
from trees.core.data.sample import Counts
from trees.core.engine.tree_structure import Split
from trees.core.models.tree.model import Tree, conditions_of
from trees.core.tree.edit import TreeEditor
from trees.core.tree.reach import is_possible

OWN = -1  # a branch of its own
MAX_BRANCHES = 1_000


@dataclass(frozen=True, eq=False)
class Proposal:
    split: Split
    counts: Counts  # of each branch
    moved: int | None  # the rows that change branch, where the node has as many branches already
    unreachable: int  # the leaves that would go, were the splits below kept


def proposal(
    editor: TreeEditor, node: int, column: int, cuts: Sequence[float], places: Mapping[float | None, int]
) -> Proposal:
    """A split by cuts, with `places` for categories (by position), special codes and the blank (None).

    Branches count from 0, the intervals first. Whatever has no place takes the heaviest branch.
    """
    feature = editor.tree.features[column]
    highs = [*sorted(set(cuts)), inf] if feature.kind.ordered else []
    numbered = {place: place for place in range(len(highs))}
    for place in sorted({*places.values()} - {OWN, *numbered}):
        numbered[place] = len(numbered)
    own = iter(range(len(numbered), len(numbered) + len(places)))
    routes = {value: next(own) if place == OWN else numbered[place] for value, place in places.items()}
    width = max([len(highs), *(branch + 1 for branch in routes.values())])
    if not 2 <= width <= MAX_BRANCHES:
        raise RulewoodError(_("A split needs from 2 to {most:,} branches.").format(most=MAX_BRANCHES))
    highs += [nan] * (width - len(highs))

    def with_heaviest(heaviest: int, spare: int = 0) -> Split:
        listed = dict.fromkeys(feature.special, heaviest) | {v: b for v, b in routes.items() if v is not None}
        return Split(column, (*highs, *[nan] * spare), routes.get(None, heaviest), heaviest, listed)

    current = editor.tree.shape.split(node)
    comparable = current if current and len(current.highs) == width else None
    sample = editor.sample_at(
        node, [*{feature.name, editor.tree.features[(comparable or with_heaviest(0)).feature].name}]
    )
    # Rows without a place are first sent to a spare branch, so that they do not sway which is heaviest.
    branches = editor.branches_of(with_heaviest(width, spare=1), sample.table)
    heaviest = int(np.bincount(branches, sample.weight, width + 1)[:width].argmax())
    branches[branches == width] = heaviest
    moved = int(np.sum(branches != editor.branches_of(comparable, sample.table))) if comparable else None
    split, shape = with_heaviest(heaviest), editor.tree.shape
    _check_reachable(editor.tree, node, split)
    lost = shape.is_leaf.sum() - editor.with_split(node, split)[0].is_leaf.sum() if comparable else 0
    return Proposal(split, sample.count(branches, width), moved, int(lost))


def _check_reachable(tree: Tree, node: int, split: Split) -> None:
    feature = tree.features[split.feature]
    for above in (condition for condition in tree.conditions_at(node) if condition.column == feature.name):
        for edge in conditions_of(split, feature):
            if is_possible(edge, feature) and not is_possible(above & edge, feature):
                message = _("No row can take the branch “{branch}”, because here {above}.")
                raise RulewoodError(
                    message.format(branch=phrase(edge, feature), above=phrase(above, feature))
                )


def value_counts(editor: TreeEditor, node: int, feature: Feature) -> tuple[list[float], Counts]:
    """The categories' positions or the special codes, with the rows of each and then of the blanks."""
    sample = editor.sample_at(node, [feature.name])
    values = sample.table[feature.name].coded_as(feature)
    keys: list[float] = list(feature.special if feature.kind.ordered else range(len(feature.categories)))
    groups = (
        np.full(len(values), len(keys) + 1) if feature.kind.ordered else np.nan_to_num(values).astype(int)
    )
    for i, code in enumerate(feature.special):
        groups[values == code] = i
    groups[np.isnan(values)] = len(keys)
    return keys, sample.count(groups, len(keys) + 2)


def path_of(tree: Tree, case: Mapping[str, Value | None]) -> list[int]:
    """The nodes that a case passes, from the root to its leaf. A column that it lacks is blank."""
    path = [0]
    while edges := tree.branches(path[-1]):
        branch = next(i for i, edge in enumerate(edges) if edge.holds(case.get(edge.column)))
        path.append(tree.shape.children(path[-1])[branch])
    return path


def typed_value(text: str, feature: Feature) -> Value | None:
    """One typed cell, read as a file's cell would be."""
    if not (text := feature.meaning(text.strip())):
        return None
    return typed_number(text, feature.kind) if feature.kind.ordered else text
