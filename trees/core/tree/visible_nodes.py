"""Which nodes of a tree are in view. The work grows with what is shown, not with the tree."""

import heapq
from collections.abc import Iterable

import numpy as np

from trees.core.data.phrases import search_text, searchable
from trees.core.data.table import Array
from trees.core.models.tree.model import Tree

MOST_SHOWN = 2_000  # nodes
MOST_BRANCHES = 60  # of one node; the largest are shown, and the rest can be found by searching


class View:
    """Starts as the root alone. `children` has the shown children of each unfolded node."""

    def __init__(self, tree: Tree, *, with_empty: bool = False) -> None:
        self.tree, self.with_empty = tree, with_empty
        self.children: dict[int, list[int]] = {}
        self.size, self.full = 1, False

    def unfold(self, node: int) -> list[int]:
        """Gives the children now shown: none for a leaf, or when the view is full."""
        if node not in self.children and (children := self._largest(node)):
            if self.size + len(children) > MOST_SHOWN:
                self.full = True
                return []
            self.children[node], self.size = children, self.size + len(children)
        return self.children.get(node, [])

    def follow(self, branches: Iterable[int]) -> int:
        """Show the way along these branches from the root, as far as it exists. Gives where it ends."""
        node = 0
        for branch in branches:
            children = self.tree.shape.children(node)
            if branch >= len(children) or not (shown := self.unfold(node)):
                break
            node = children[branch]
            if node not in shown:
                shown[:] = sorted([*shown, node])
        return node

    def reveal(self, node: int) -> None:
        self.follow(branch for _, branch in self.tree.shape.way_to(node))

    def to_depth(self, depth: int, start: int = 0) -> None:
        level = [start]
        while level and depth > 0:
            level, depth = [child for node in level for child in self.unfold(node)], depth - 1

    def to_fit(self, lines: int, depth: int, towards: Iterable[int] = ()) -> None:
        """Unfold the ways `towards` some nodes, then the nodes with the most rows, while the ends fit.

        A way may take one level more than `depth`, if that shows its end.
        """
        ways = [[node for node, _branch in self.tree.shape.way_to(end)] for end in towards]
        first = {node for way in ways for node in way}
        whole = {node for way in ways if len(way) == depth + 1 for node in way}
        waiting, ends = [(False, 0, 0, 0)], 1
        while waiting:
            *_rank, node, level = heapq.heappop(waiting)
            more = len(self._largest(node)) - 1
            if node == 0 or ((level < depth or node in whole) and ends + more <= lines):
                ends += max(0, more)
                for child in self.unfold(node):
                    rank = child not in first, -int(self.tree.counts.rows[child])
                    heapq.heappush(waiting, (*rank, child, level + 1))

    def _largest(self, node: int) -> list[int]:
        children = self.tree.shape.children(node)
        rows = self.tree.counts.rows[children.start : children.stop]
        order = np.argsort(-rows, kind="stable")[:MOST_BRANCHES]
        # A two-way split always shows both sides, or moving a cut could make one vanish.
        keep_empty = self.with_empty or len(children) <= 2
        return sorted((children.start + (order if keep_empty else order[rows[order] > 0])).tolist())


def search(tree: Tree, text: str) -> Array:
    """The nodes that have the text in their name, or in the column or the values on the edge into them."""
    shape, wanted = tree.shape, searchable(text)
    found = np.zeros(shape.n_nodes, bool)
    found[[leaf for leaf, name in tree.names.items() if wanted in searchable(name)]] = True
    tested = np.append(-1, shape.feature[shape.parents[1:]])
    owners = np.repeat(np.arange(shape.n_nodes), np.diff(shape.first_route))
    for i in np.unique(tested[1:]).tolist():
        feature = tree.features[i]
        if wanted in searchable(feature.name):
            found |= tested == i
        elif feature.kind.ordered and any(character.isdigit() or character in "≤>" for character in wanted):
            for node in np.flatnonzero(shape.feature == i).tolist():
                said = [search_text(edge, feature, named=False) for edge in tree.branches(node)]
                found[shape.children(node)] |= [
                    wanted.replace(" ", "") in words.replace(" ", "") for words in said
                ]
        elif codes := [code for code, name in enumerate(feature.categories) if wanted in searchable(name)]:
            routes = (shape.feature[owners] == i) & np.isin(shape.route_value, codes)
            found[shape.first_child[owners[routes]] + shape.route_branch[routes]] = True
    return np.flatnonzero(found)
