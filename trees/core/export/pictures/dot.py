"""A tree as Graphviz source."""

from collections.abc import Collection

import graphviz

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _
from trees.core.data.phrases import phrase
from trees.core.derive import derived_inputs
from trees.core.export.pictures.markup import escaped, table
from trees.core.export.pictures.painter import Painter
from trees.core.models.tree.model import Tree

MOST_NODES = 500
MOST_BRANCHES = 40  # of one split; the lightest of the others are only counted
_LEVELS = 25  # as many as a PNG holds at full size; a picture with room for more nodes goes deeper
_NAMED = 8  # categories on an edge
_INK, _LINE = "#111827", "#B4C3D1"
_FONT = "Helvetica,Arial,sans-serif"


def write(
    tree: Tree,
    depth: int | None = None,
    unfolded: Collection[int] | None = None,
    max_nodes: int = MOST_NODES,
    counts: bool | None = None,
) -> str:
    """Show the splits down to `depth` and, if given, only those of the `unfolded` nodes."""
    return graph_of(tree, depth, unfolded, max_nodes, counts)[0].source


def graph_of(
    tree: Tree, depth: int | None, unfolded: Collection[int] | None, max_nodes: int, counts: bool | None
) -> tuple[graphviz.Digraph, int]:
    """And how many nodes it has."""
    if max_nodes < 1 or (depth or 0) < 0:
        raise RulewoodError(_("A picture needs a depth of 0 or more and room for at least one node."))
    branches, notes = _visible(tree, depth, unfolded, max_nodes)
    notes = [*notes, *(escaped(note, 110, 3) for note in derived_inputs(tree.used_features))]
    painter = Painter(tree, counts)
    graph = graphviz.Digraph(
        "tree",
        graph_attr={"fontname": _FONT, "fontsize": "11", "bgcolor": "white", "pad": "0.3", "ordering": "out"}
        | {"outputorder": "edgesfirst", "nodesep": "0.18", "ranksep": "0.3", "label": painter.legend(notes)},
        node_attr={"fontname": _FONT, "fontsize": "11", "fontcolor": _INK, "shape": "box"}
        | {"style": "rounded,filled", "margin": "0.1,0.06"},
        edge_attr={"fontname": _FONT, "fontsize": "13", "fontcolor": _INK, "color": _LINE, "dir": "none"},
    )
    for node, children in branches.items():
        graph.node(str(node), painter.label(node, folded=not children), **painter.look(node))
        if children:
            _add_edges(graph, tree, node, children)
    return graph, len(branches)


def _visible(
    tree: Tree, depth: int | None, unfolded: Collection[int] | None, max_nodes: int
) -> tuple[dict[int, list[int]], list[str]]:
    """Each node that is drawn, with its children that are. Levels are added whole, while they fit."""
    wanted, branches, level = None if unfolded is None else {*unfolded}, dict[int, list[int]]({0: []}), [0]
    for reached in range(tree.shape.n_nodes if depth is None else depth):
        opened = {node: _heaviest(tree, node) for node in level if wanted is None or node in wanted}
        level = [child for children in opened.values() for child in children]
        if not level:
            break
        if len(branches) + len(level) > max_nodes or reached >= max(_LEVELS, max_nodes // 8):
            note = _(
                "The tree, with {nodes}, is too large for this picture: levels below depth {depth} are "
                "folded."
            ).format(nodes=counted(tree.shape.n_nodes, "node"), depth=reached)
            return branches, [note]
        branches |= opened | {child: [] for child in level}
    return branches, []


def _heaviest(tree: Tree, node: int) -> list[int]:
    filled = [child for child in tree.shape.children(node) if tree.counts.rows[child]]
    return sorted(sorted(filled, key=lambda child: -tree.counts.weight[child])[:MOST_BRANCHES])


def _add_edges(graph: graphviz.Digraph, tree: Tree, node: int, children: list[int]) -> None:
    feature, rows = tree.features[tree.shape.feature[node]], tree.counts.rows
    edges = dict(zip(tree.shape.children(node), tree.branches(node), strict=True))
    for child in children:
        said = phrase(edges[child], feature, named=False, most=_NAMED).removeprefix("= ")
        label = table([f'<td balign="left">{escaped(said, 24, 8)}</td>'], padding=4)
        thickness = 1 + 7 * rows[child] / max(1, rows[0])
        graph.edge(str(node), str(child), f"<{label}>", penwidth=f"{thickness:.1f}")
    if rest := [child for child in edges.keys() - children if rows[child]]:
        label = f"{counted(len(rest), 'more branch', 'more branches')}\\n{counted(rows[rest].sum(), 'row')}"
        graph.node(f"more{node}", label, style="rounded,dashed", color=_LINE)
        graph.edge(str(node), f"more{node}", style="dashed")
