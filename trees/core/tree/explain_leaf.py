"""What a learner saw at a node of a fitted tree, and why it stopped at a leaf."""

import numpy as np

from trees.core.base.i18n import _
from trees.core.base.labels import label
from trees.core.data.table import Array, Table
from trees.core.engine.raising import Training, share_out
from trees.core.engine.route import tested_columns
from trees.core.engine.sorting import SortedTable
from trees.core.tree.chaid.search import ChaidSearch
from trees.core.tree.edit import TreeEditor
from trees.core.tree.explain_split import Rival, SplitSearch


def search_at(editor: TreeEditor, node: int, column: int | None = None) -> SplitSearch | ChaidSearch | None:
    """For all columns or for one. None if no row reaches the node."""
    learner, rows = editor.learner, _rows_at(editor, node)
    if rows is not None and not rows.any():
        return None
    if testing := learner.plan.testing:
        scales = learner.scales if column is None else [learner.scales[column]]
        return ChaidSearch(scales, learner.training, np.flatnonzero(editor.inside(node)), testing)
    table = learner.training.table
    data = learner.sorted_table if column is None else SortedTable.of(Table.of([table.columns[column]]))
    return SplitSearch(data, learner.training, learner.plan.splitting._replace(seed=-1), rows)


def why_leaf(editor: TreeEditor, node: int) -> str:
    tree, plan, mark = editor.tree, editor.learner.plan, editor.marks.get(node)
    rows, least = int(tree.counts.rows[node]), max(plan.limits.min_split, 2 * plan.splitting.min_leaf)
    if mark == "pruned":
        return _("It was pruned by hand.")
    if not rows:
        return _("No training row reaches it.")
    if tree.impurity[node] == 0:
        return _("All its rows have the same answer.")
    if mark == "ungrown":
        return _("It comes from a split made by hand, and has not been grown further.")
    if plan.limits.max_depth and len(tree.shape.way_to(node)) >= plan.limits.max_depth:
        return _("It is at the greatest depth allowed, {depth}.").format(depth=plan.limits.max_depth)
    if rows < least:
        return _("A split needs at least {least:,.0f} rows, and it has {rows:,}.").format(
            least=least, rows=rows
        )
    if plan.guided and mark != "regrown":
        return _("By the guide’s scores, other splits gained more, or none here gains enough.")
    return _why_not_split(editor, node)


def _why_not_split(editor: TreeEditor, node: int) -> str:
    params, plan, found = editor.learner.params, editor.learner.plan, search_at(editor, node)
    if plan.testing and found and found.winner is None:
        return _("No column divides its rows into large enough groups that differ significantly.")
    if found is None or found.winner is None:
        return _(
            "No column gives a split that the limits and the algorithm allow. Split details has each reason."
        )
    if isinstance(found.winner, Rival) and found.winner.own_gain < plan.limits.min_gain:
        return _("The best split gains less than the least gain, {gain:g}.").format(gain=plan.limits.min_gain)
    if editor.marks.get(node) == "regrown":
        return _("Regrowing ended here: at the depth asked for, or by pruning.")
    if plan.limits.max_leaves and (editor.tree.n_leaves >= plan.limits.max_leaves or plan.pruning == "none"):
        return _("The tree may have {most:,} leaves, and other splits gained more.").format(
            most=plan.limits.max_leaves
        )
    if params.validate_splits and plan.pruning == "none":
        return _("Its best split did not raise the accuracy on the validation rows.")
    if plan.pruning != "none":
        return _("It could be split, but that did not survive pruning ({method}).").format(
            method=label(plan.pruning)
        )
    if plan.splitting.quinlan:
        return _("{algorithm} collapsed its branch, which did not lower the training error.").format(
            algorithm=_(params.method.title)
        )
    return _("The learner found no split to make here.")


def _rows_at(editor: TreeEditor, node: int) -> Array | None:
    """A mask of the node's rows, or their fractions where C4.5 shared out blanks on the way."""
    tree, sample = editor.tree, editor.learner.training
    way = tree.shape.way_to(node)
    tested = (sample.table[tree.features[tree.shape.feature[parent]].name] for parent, _branch in way)
    if not (editor.learner.plan.splitting.quinlan and any(column.feature.had_blanks for column in tested)):
        return editor.inside(node) if node else None
    shape, columns = tested_columns(tree.shape, tree.features, sample.table)
    training = Training(np.stack(columns), sample.y.astype(np.int64), len(sample.target.classes))
    rows, weights = np.arange(len(sample)), np.array(sample.weights)
    for parent, branch in way:
        rows, weights, starts, _sums = share_out(shape, parent, training, rows, weights)
        rows, weights = (part[starts[branch] : starts[branch + 1]] for part in (rows, weights))
    return np.bincount(rows, weights, len(sample)) / sample.weights
