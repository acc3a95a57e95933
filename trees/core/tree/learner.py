"""Growing and pruning a tree on given rows, under given settings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, from_here, part, silent
from trees.core.base.threads import in_parallel
from trees.core.data.folds import Fold, held_out, k_folds, shuffled
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.core.engine.grow import Grown, grow
from trees.core.engine.sorting import SortedTable
from trees.core.grades import graded
from trees.core.guide.columns import can_guide, judged
from trees.core.guide.kept import kept_with
from trees.core.models.tree.model import Tree
from trees.core.tree import blanks
from trees.core.tree.chaid.grow import grow_chaid
from trees.core.tree.chaid.scales import Scale, scales_of
from trees.core.tree.costs import Leaning
from trees.core.tree.params import TreeParams
from trees.core.tree.plan import plan_for
from trees.core.tree.prune import globally, pessimistic, rough, validated
from trees.core.tree.prune.complexity import alpha_path
from trees.core.tree.prune.crossval import Chooser, Judge, PruningCurve
from trees.core.tree.winnowing import blanked, winnowed

_MOST_COPIED = 5_000_000  # entries


class Learner:
    """The rows that a tree grows on, and its settings as they apply to them."""

    rows: Array | None = None  # where `sample` lies in the one that was offered, if it is only a part
    one_off = False
    winnowed: Sequence[str] = ()  # the columns that it may not use

    def __init__(
        self,
        sample: Sample,
        params: TreeParams,
        pruning_rows: Sample | None,
        fills: list[float] | None = None,
    ) -> None:
        self.sample, self.params, self.plan = sample, params, plan_for(params, sample)
        # The guide's scores are rates and CHAID tests real counts, so there only the answers lean.
        self.leaning = Leaning.of(sample, params, steers=not (self.plan.guided or self.plan.testing))
        self.fills = fills or (
            blanks.commonest_values(sample.table) if params.missing == "commonest" else None
        )
        self.training = self.leaning.steered(blanks.filled(sample, self.fills) if self.fills else sample)
        self.pruning_rows = pruning_rows
        self.notes = list(self.plan.notes)

    @classmethod
    def prepare(cls, sample: Sample, params: TreeParams, pruning_rows: Sample | None = None) -> "Learner":
        """Set aside the rows that the settings keep from growing."""
        rows, notes = None, []
        if params.missing == "drop":
            rows = np.flatnonzero(blanks.complete_rows(sample.table))
            notes.append(
                _("Rows left out for having a blank: {count:,}.").format(count=len(sample) - len(rows))
            )
        if params.needs_pruning_rows and pruning_rows is None:
            rows, held = _hold_back(sample, np.arange(len(sample)) if rows is None else rows, params)
            pruning_rows = sample.take(held)
            notes.append(_("Training rows held back to prune on: {count:,}.").format(count=len(held)))
        if rows is not None:
            sample = sample.take(rows)
        own_way = plan_for(params, sample).own_way
        if params.many_values == "judge" or (own_way and params.many_values == "auto"):
            found = judged(sample, orders=own_way, pools=own_way)
            sample, notes = found.sample, notes + found.notes
        learner = cls(replace(sample, table=sample.table.without_unused()), params, pruning_rows)
        learner.rows, learner.notes = rows, notes + learner.notes
        if params.winnow and params.method.grouping:
            learner._winnow()
        return learner

    def for_branch(self, tree: Tree, node: int, sample: Sample, depth: int | None) -> "Learner":
        """A learner for one node's rows, under what is left of this one's limits; see TreeEditor.regrown."""
        params, limits = self.params, self.plan.limits
        changes: dict[str, Any] = {
            "min_samples_leaf": self.plan.splitting.min_leaf,
            "min_samples_split": limits.min_split,
            "class_weight": params.class_weight
            and dict(zip(tree.target.classes, self.leaning.class_weights, strict=True)),
        }
        if depth is not None:
            changes |= {"prune": "none", "ccp_alpha": None, "validate_splits": False}
            changes |= {"max_depth": depth or len(sample), "max_leaf_nodes": None}
        else:
            others = tree.n_leaves - tree.shape.leaves_below(node)
            above = len(tree.shape.way_to(node))
            changes["max_depth"] = limits.max_depth and max(1, limits.max_depth - above)
            changes["max_leaf_nodes"] = limits.max_leaves and max(2, limits.max_leaves - others)
            changes["ccp_alpha"] = (
                params.ccp_alpha and params.ccp_alpha * tree.counts.weight[0] / sample.weights.sum()
            )
        held = self.pruning_rows
        if held is not None:
            held = held.take(np.flatnonzero(tree.shape.below(node)[tree.leaves_of(held.table)]))
        learner = Learner(sample, params.replace(**changes), held or None, self.fills)
        learner.winnowed = self.winnowed
        learner.plan = replace(learner.plan, splitting=self.plan.splitting)
        if self.plan.testing:  # the intervals stay those of the whole table
            pairs = zip(learner.training.table, self.scales, strict=True)
            learner.scales = [Scale(column, scale.cuts) for column, scale in pairs]
        return learner

    @cached_property
    def searched_table(self) -> Table:
        return blanked(self.training.table, self.winnowed)

    @property
    def sorted_table(self) -> SortedTable:
        return SortedTable.kept(self.searched_table)

    @cached_property
    def scales(self) -> list[Scale]:
        return scales_of(self.training.table, self.params.intervals)

    @property
    def by_folds(self) -> bool:
        pruning = self.plan.pruning
        return pruning == "depth_cv" or (pruning == "cost_complexity" and self.params.ccp_alpha is None)

    def grown(self, rows: Array | None, progress: Progress) -> Grown:
        """The tree on a mask of rows, before any pruning after growth."""
        plan = self.plan
        training = (
            self.training.take(np.flatnonzero(rows)) if plan.guided and rows is not None else self.training
        )
        if plan.guided and can_guide(training):
            from trees.core.tree.guided import grow_guided  # only this kind needs SciPy

            grown = grow_guided(training, plan, self.params.random_state, progress)
        elif plan.testing:
            grown = grow_chaid(self.scales, self.training, plan.testing, plan.limits, rows, progress)
        else:
            once = self.one_off and not self.by_folds
            data = SortedTable.of(self.searched_table, disposable=True) if once else self.sorted_table
            grown = grow(data, self.training, plan.splitting, plan.limits, rows, progress)
        if self.fills:
            grown = replace(grown, shape=blanks.following(grown.shape, self.fills))
        if self.pruning_rows is not None and self.params.validate_splits:
            grown = validated.while_improving(grown, self.leaning.steered(self.pruning_rows))
        return pessimistic.collapsed(grown) if plan.splitting.quinlan else grown

    def pruned(self, folds: list[Fold] | None, progress: Progress) -> tuple[Grown, PruningCurve | None]:
        params, plan = self.params, self.plan
        by_folds = self.by_folds
        first = 1 / (1 + params.cv) if by_folds else 0.9
        progress(0, _("Sorting the columns"))
        grown = self.grown(None, part(progress, 0, first))
        progress(first, _("Pruning"))
        if not by_folds or grown.shape.n_nodes == 1:
            return self._pruned_directly(grown), None
        tried = self
        if not folds:
            order = shuffled(self.sample, params.random_state)
            folds = k_folds(order, params.cv)
            if plan.own_way and not plan.guided and len(order) >= rough.LEAST_ROWS:
                sample = replace(self.sample, table=rough.roughened(self.sample.table, order))
                tried = Learner(sample, params, self.pruning_rows)
        trials = partial(tried._trials, folds, part(progress, first, 1))
        chooser = Chooser(grown, self.training, plan.scoring, params.cv_rule == "one_se")
        return (
            chooser.by_depth(trials) if plan.pruning == "depth_cv" else chooser.by_alpha(trials, plan.measure)
        )

    def tree(self, grown: Grown) -> Tree:
        target, values, counts = self.sample.target, self.leaning.unsteered(grown.values), grown.counts
        features = graded(self.sample).table.features
        whole = replace(counts, rows=counts.rows.astype(np.int64))
        tree = Tree(
            features, target, grown.shape, whole, values, self.leaning.answers(values), self.plan.measure
        )
        weighted = self.sample.weight is not None or self.training.weight is not None
        if weighted or self.params.method.quinlan or self.plan.guided:
            return replace(tree, counts=tree.count(self.sample))
        return tree

    def _winnow(self) -> None:
        unweighted = self.params.replace(class_weight=None, costs=None)  # its rows are steered already
        params = unweighted.replace(prune="auto", ccp_alpha=None, validate_splits=False, global_pruning=False)

        def trial(rows: Sample) -> Grown:
            return Learner(rows, params, None).pruned(None, silent)[0]

        rows, key = self.training, ("winnow", params.model_dump_json())
        self.winnowed = kept_with(rows, key, lambda: winnowed(rows, trial, params.random_state))
        if self.winnowed:
            self.notes.append(_("Left out by winnowing: {names}.").format(names=listed(self.winnowed, 20)))

    def _trials(self, folds: list[Fold], progress: Progress, judge: Judge) -> list[Array]:
        progress = from_here(progress)

        def trial(i: int) -> Array:
            step = _("Cross-validating, fold {number} of {count}").format(number=i + 1, count=len(folds))
            grown = self.grown(folds[i][0], part(progress, i / len(folds), (i + 1) / len(folds), step))
            return judge(grown, self.training.take(folds[i][1]))

        # Trees side by side keep the cores busier than one can, but each has a copy of the sorted columns.
        is_plain = not (self.plan.guided or self.plan.testing or self.plan.splitting.quinlan)
        side_by_side = is_plain and self.sorted_table.entries.size < _MOST_COPIED
        cells = len(self.sample) * len(self.sample.table.columns) * len(folds)
        return in_parallel(trial, range(len(folds)), cells * side_by_side)

    def _pruned_directly(self, grown: Grown) -> Grown:
        params, plan = self.params, self.plan
        if plan.pruning == "cost_complexity" and params.ccp_alpha:
            return grown.pruned(alpha_path(grown.shape, grown.counts, plan.measure).keep(params.ccp_alpha))
        if plan.pruning == "reduced_error" and self.pruning_rows is not None:
            return validated.reduced_error(
                grown, self.leaning.steered(self.pruning_rows), on_ties=params.prune_ties
            )
        if plan.pruning != "pessimistic":
            return grown
        grown = self._pessimistic(grown)
        if not plan.splitting.grouping:
            return grown
        grown = globally.within_one_error(grown) if params.global_pruning else grown
        return globally.with_leaves_joined(
            grown, lambda values: self.leaning.answers(self.leaning.unsteered(values))
        )

    def _pessimistic(self, grown: Grown) -> Grown:
        params = self.params
        if not (self.plan.splitting.quinlan and params.subtree_raising):
            return pessimistic.pessimistic(grown, params.confidence)
        grown = pessimistic.pessimistic_with_raising(grown, self.training, params.confidence)
        return replace(grown, shape=blanks.following(grown.shape, self.fills)) if self.fills else grown


def _hold_back(sample: Sample, rows: Array, params: TreeParams) -> tuple[Array, Array]:
    if len(rows) < 2:
        raise RulewoodError(_("Pruning on validation rows needs at least two rows."))
    train, held = held_out(shuffled(sample.take(rows), params.random_state), params.pruning_share)
    return rows[train], rows[held]
