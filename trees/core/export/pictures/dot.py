"""A tree as Graphviz source. The user's text enters only through `_escaped`."""

import html
import textwrap
from collections.abc import Collection

import graphviz
import numpy as np

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.formatting import one_line, percent_text, width
from trees.core.base.i18n import _, gettext_noop
from trees.core.data.phrases import phrase
from trees.core.data.table import Array
from trees.core.derive import derived_inputs
from trees.core.export.palette import MEAN, PALETTE, class_colours, tint
from trees.core.models.sheets import shown
from trees.core.models.tree.model import Tree

MOST_NODES = 500
MOST_BRANCHES = 40  # of one split; the lightest of the others are only counted
_LEVELS = 25  # as many as a PNG holds at full size; a picture with room for more nodes goes deeper
_LISTED_CLASSES = 4
_INK, _SOFT_INK, _LINE = "#111827", "#1F2937", "#9AA5B1"
_FONT = "Helvetica,Arial,sans-serif"
_MEASURES = {
    "gini": gettext_noop("Gini"),
    "entropy": gettext_noop("entropy"),
    "error": gettext_noop("error"),
    "variance": gettext_noop("variance"),
}
_BAR = 104  # points
_PALEST, _DEEPEST = 0.06, 0.62  # dark text stays legible on any of these tints


def write(
    tree: Tree, depth: int | None = None, unfolded: Collection[int] | None = None, max_nodes: int = MOST_NODES
) -> str:
    """Show the splits down to `depth` and, if given, only those of the `unfolded` nodes."""
    return graph_of(tree, depth, unfolded, max_nodes).source


def graph_of(
    tree: Tree, depth: int | None, unfolded: Collection[int] | None, max_nodes: int
) -> graphviz.Digraph:
    if max_nodes < 1 or (depth or 0) < 0:
        raise RulewoodError(_("A picture needs a depth of 0 or more and room for at least one node."))
    branches, notes = _visible(tree, depth, unfolded, max_nodes)
    notes = [*notes, *(_escaped(note, 110, 3) for note in derived_inputs(tree.used_features))]
    painter = _Painter(tree)
    graph = graphviz.Digraph(
        "tree",
        graph_attr={"fontname": _FONT, "fontsize": "11", "bgcolor": "white", "pad": "0.3", "ordering": "out"}
        | {"outputorder": "edgesfirst", "nodesep": "0.3", "ranksep": "0.35", "label": painter.legend(notes)},
        node_attr={"fontname": _FONT, "fontsize": "11", "fontcolor": _SOFT_INK, "shape": "box"}
        | {"style": "rounded,filled", "margin": "0.1,0.06"},
        edge_attr={"fontname": _FONT, "fontsize": "11", "fontcolor": _INK, "color": _LINE, "dir": "none"},
    )
    for node, children in branches.items():
        graph.node(str(node), painter.label(node, folded=not children), **painter.look(node))
        if children:
            painter.add_edges(graph, node, children)
    return graph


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


class _Painter:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.classes = tree, tree.target.classes
        self.is_leaf, self.colours = tree.shape.is_leaf, class_colours(tree.target)
        self.leaves_below = tree.shape.rolled_up(self.is_leaf.astype(int))
        self.strength = _PALEST + (_DEEPEST - _PALEST) * self._purity().clip(0, 1)

    def _purity(self) -> Array:
        """From 0 for an even mix to 1 for one class; for numbers, from the lowest mean to the highest."""
        values = self.tree.values
        if not self.classes:
            return (values[:, 0] - values.min()) / (np.ptp(values) or 1)
        even = 1 / max(2, len(self.classes))
        return (values.max(axis=1) - even) / (1 - even)

    def look(self, node: int) -> dict[str, str]:
        colour = self.colours[int(self.tree.answers[node])] if self.classes else MEAN
        look = {
            "fillcolor": tint(colour, self.strength[node]),
            "color": colour,
            "tooltip": _("node {node}").format(node=node),
        }
        return look | {"penwidth": "1.6" if self.is_leaf[node] else "0.7"}

    def label(self, node: int, *, folded: bool) -> str:
        """The column that is tested, or else the answer; then the figures."""
        tree, rows = self.tree, self.tree.counts.rows
        answer = (
            self.classes[int(tree.answers[node])] if self.classes else shown(tree.answers[node], "amount")
        )
        is_end = self.is_leaf[node] or folded
        title = answer if is_end else tree.features[tree.shape.feature[node]].name
        title = ("→ " if is_end else "") + _escaped(title, 22, 3)
        lines = [f'<font point-size="14" color="{_INK}"><b>{title}</b></font>']
        lines += [f"<i>{_escaped(tree.names[node], 26, 2)}</i>"] if node in tree.names else []
        lines.append(
            f"{counted(rows[node], 'row')} · {percent_text(rows[node] / max(1, rows[0])).replace('.0%', '%')}"
        )
        if self.classes:
            lines += [self._bar(node), self._class_counts(node)]
        elif not is_end:
            lines.append(_("mean {mean}").format(mean=answer))
        impurity = f"{tree.impurity[node]:.3f}" if self.classes else shown(tree.impurity[node], "amount")
        lines.append(f"{_(_MEASURES.get(tree.measure, tree.measure))} {impurity}")
        if self.is_leaf[node]:
            lines[-1] += " · " + _("rule {number}").format(number=tree.rule_ids[node])
        elif folded:
            hidden = _("+ {leaves} folded").format(leaves=counted(self.leaves_below[node], "leaf", "leaves"))
            lines.append(f"<i>{hidden}</i>")
        return f"<{_table([f'<td>{line}</td>' for line in lines if line], padding=1)}>"

    def _bar(self, node: int) -> str:
        sums = self.tree.counts.sums[node]
        widths = np.diff(np.round(np.cumsum([0, *sums]) / (sums.sum() or 1) * _BAR)).astype(int)
        cells = "".join(_swatch(self.colours[i], size, 6) for i, size in enumerate(widths) if size)
        frame = f'border="1" color="white" fixedsize="true" width="{_BAR + 2}" height="8"'
        return cells and _table([cells], frame=frame)

    def _class_counts(self, node: int) -> str:
        sums = self.tree.counts.sums[node]
        listed, rest = np.arange(len(sums)), 0
        if len(sums) > _LISTED_CLASSES:
            listed = np.argsort(-sums, kind="stable")[: min(_LISTED_CLASSES - 1, np.count_nonzero(sums))]
            rest = int(np.count_nonzero(sums)) - len(listed)
        pairs = [(_escaped(self.classes[i], 18, 1), shown(sums[i], "amount")) for i in listed]
        if rest:
            pairs.append(
                (_("{rest:,} more").format(rest=rest), shown(np.delete(sums, listed).sum(), "amount"))
            )
        rows = [f'<td align="left">{name}  </td><td align="right">{count}</td>' for name, count in pairs]
        return _table(rows) if rows else ""

    def add_edges(self, graph: graphviz.Digraph, node: int, children: list[int]) -> None:
        tree, rows = self.tree, self.tree.counts.rows
        feature = tree.features[tree.shape.feature[node]]
        edges = dict(zip(tree.shape.children(node), tree.branches(node), strict=True))
        for child in children:
            said = phrase(edges[child], feature, named=False).removeprefix("= ")
            label = _table([f'<td balign="left">{_escaped(said, 22, 5)}</td>'], padding=5)
            thickness = 1 + 7 * rows[child] / max(1, rows[0])
            graph.edge(str(node), str(child), f"<{label}>", penwidth=f"{thickness:.1f}")
        if rest := [child for child in edges.keys() - children if rows[child]]:
            label = (
                f"{counted(len(rest), 'more branch', 'more branches')}\\n{counted(rows[rest].sum(), 'row')}"
            )
            graph.node(f"more{node}", label, style="rounded,dashed", color=_LINE)
            graph.edge(str(node), f"more{node}", style="dashed")

    def legend(self, notes: list[str]) -> str:
        cells = [f"<td><b>{_escaped(self.tree.target.name, 40, 1)}</b></td>"]
        for position, name in enumerate(self.classes[: len(PALETTE)]):
            cells += [_swatch(self.colours[position], 11, 11), f"<td>{_escaped(name, 24, 1)}</td>"]
        meaning = _("Deeper colour: a purer node.") if self.classes else _("Deeper colour: a higher mean.")
        if len(self.classes) > len(PALETTE):
            meaning += " " + _("Colours repeat among the {count:,} classes.").format(count=len(self.classes))
        if self.classes and self.tree.counts.is_weighted:
            meaning += " " + _("Class counts are weighted.")
        key = _table(["".join(cells)], spacing=5)
        lines = [" ", key, *(f'<font color="#4B5563">{note}</font>' for note in [meaning, *notes])]
        return f"<{_table([f'<td>{line}</td>' for line in lines], padding=1)}>"


def _table(rows: list[str], *, padding: int = 0, spacing: int = 0, frame: str = 'border="0"') -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table {frame} cellborder="0" cellpadding="{padding}" cellspacing="{spacing}">{body}</table>'


def _swatch(colour: str, across: int, down: int) -> str:
    return f'<td bgcolor="{colour}" fixedsize="true" width="{across}" height="{down}"></td>'


def _escaped(text: str, across: int, most_lines: int) -> str:
    """Wrapped and cut short. Graphviz reads a backslash as an escape even inside an HTML label."""
    text = one_line(text)
    across = max(8, across * len(text) // max(1, width(text)))
    lines = textwrap.wrap(text, across, break_on_hyphens=False) or [f"“{text[:across]}”"]
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [" ".join(lines[most_lines - 1 :])[: across - 1] + "…"]
    # Its HTML reader also stumbles over a bare "]".
    return "<br/>".join(html.escape(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines)
