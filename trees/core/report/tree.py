"""A tree: its splits in outline, and its leaves as rules."""

from dataclasses import replace

import numpy as np

from trees.core.base.errors import counted
from trees.core.base.i18n import _
from trees.core.data.sample import Counts
from trees.core.data.table import Array
from trees.core.engine.tree_structure import counted_up
from trees.core.export.reports.document import Block, Chart, Field, Grid, Text
from trees.core.export.reports.groups import Groups
from trees.core.export.reports.sheets import Counted
from trees.core.models.tree.model import Leaves, Tree
from trees.core.report.dossier import Account, Dossier
from trees.core.report.excerpt import Excerpt
from trees.core.report.rules import of_predictor, rule_grid
from trees.core.report.words import aim_words, rule_words
from trees.core.stats.groups import pooled

_MOST_LEAVES, _MOST_NODES, _MOST_COLUMNS = 40, 32, 12


def account(dossier: Dossier) -> Account:
    tree = dossier.model
    assert isinstance(tree, Tree)
    excerpt, leaves = Excerpt.largest(dossier.groups(), _MOST_LEAVES), Leaves(tree)
    opening = _("This decision tree predicts {aim} with {leaves}, from {columns}.").format(
        aim=aim_words(tree.target),
        leaves=counted(tree.n_leaves, "leaf", "leaves"),
        columns=counted(len(tree.used_features), "column"),
    )
    if_cut = _("The {count} largest leaves are listed. The Excel export has them all.")
    model: list[Block] = [
        *_outline(dossier, leaves),
        *_importances(tree),
        rule_grid(dossier, excerpt, if_cut),
    ]
    if tree.has_one_answer and tree.target.classes:
        said = _(
            "“{name}” is the likeliest class in every leaf, so the tree ranks rows and does not decide them."
        )
        model.insert(0, Text(said.format(name=leaves.outcomes[0])))
    return of_predictor(dossier, excerpt, tree.values[leaves.nodes], opening, model)


def _outline(dossier: Dossier, leaves: Leaves) -> list[Grid]:
    tree, shape = leaves.tree, leaves.tree.shape
    if len(lines := _top_of(tree, dossier.identifiers)) < 2:
        return []
    nodes = np.array([node for node, _depth, _words in lines])

    def at_nodes(of_leaves: Counts) -> Counts:
        in_place = pooled(of_leaves, tree.target, leaves.nodes, shape.n_nodes)
        return counted_up(shape, in_place, tree.target).take(nodes)

    samples = [Counted(one.title, at_nodes(one.counts)) for one in dossier.samples()]
    groups = Groups.of(samples, tree.target, tree.answers[nodes], dossier.least)
    fields = [
        Field(_("Rule"), "count", [int(number) or "" for number in tree.rule_ids[nodes]]),
        Field(_("Branch"), "text", [words for _node, _depth, words in lines]),
        *_classes(tree, nodes),
        *(replace(one, total=None) for i in range(len(samples)) for one in groups.fields(i, "rows", "rate")),
    ]
    note = _("These are {shown} of its {count:,} nodes, from the top.").format(
        shown=len(nodes), count=shape.n_nodes
    )
    depths = [depth for _node, depth, _words in lines]
    return [Grid(_("The splits"), fields, note if len(nodes) < shape.n_nodes else "", depths)]


def _classes(tree: Tree, nodes: Array) -> list[Field]:
    """Where the rate is that of each node's own class."""
    if tree.target.followed is not None:
        return []
    return [Field(_("Class"), "text", [tree.answer(node) for node in nodes])]


def _top_of(tree: Tree, identifiers: frozenset[str]) -> list[tuple[int, int, str]]:
    """In reading order, the nodes that fit when the splits nearest the root are opened first."""
    opened, count = set[int](), 1
    for node in np.flatnonzero(~tree.shape.is_leaf).tolist():
        if (count := count + len(tree.shape.children(node))) > _MOST_NODES:
            break
        opened.add(node)
    features = {feature.name: feature for feature in tree.used_features}
    lines, stack = [], [(0, 0, _("All rows"))]
    while stack:
        lines.append(line := stack.pop())
        if (node := line[0]) in opened:
            edges = [*zip(tree.shape.children(node), tree.branches(node), strict=True)]
            stack += [
                (child, line[1] + 1, rule_words((edge,), features, identifiers))
                for child, edge in reversed(edges)
            ]
    return lines


def _importances(tree: Tree) -> list[Chart]:
    order = [i for i in np.argsort(-tree.importances, kind="stable")[:_MOST_COLUMNS] if tree.importances[i]]
    names = Field("", "text", [tree.features[i].name for i in order])
    shares = Field(_("Share of the fall in impurity"), "share", tree.importances[order].tolist())
    return [Chart(_("The columns that matter most"), names, [shares], lying=True)] if len(order) > 1 else []
