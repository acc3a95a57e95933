"""A tree's settings as the one grower takes them."""

from dataclasses import dataclass
from math import ceil, sqrt

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.data.sample import Sample, Target
from trees.core.engine import arrays
from trees.core.engine.arrays import Splitting
from trees.core.engine.grow import GrowthLimits
from trees.core.guide.columns import can_guide
from trees.core.stats.impurity import Measure
from trees.core.tree.algorithms import Pruning
from trees.core.tree.chaid.search import Testing
from trees.core.tree.costs import cost_matrix
from trees.core.tree.params import Scoring, TreeParams

TOO_FEW_TO_PRUNE = 50  # rows; cross-validation on fewer is mostly chance
_BY_AVERAGE = 1_000  # rows; up to so many C5.0 asks for the average gain, and from twice as many for bits
_CHAID_LEAF = 50  # rows, as in SPSS, from a table of 1,000

_MEASURES: dict[str, Measure] = {
    "gini": "gini",
    "entropy": "entropy",
    "gain_ratio": "entropy",
    "error": "error",
}


@dataclass(frozen=True)
class Plan:
    """TreeParams with every default settled for one sample."""

    splitting: Splitting
    limits: GrowthLimits
    measure: Measure
    pruning: Pruning
    scoring: Scoring
    guided: bool
    own_way: bool  # not the textbook's tree, so it may put categories in order and pool them
    notes: tuple[str, ...]
    testing: Testing | None  # for CHAID, which does without the engine's grower


def plan_for(params: TreeParams, sample: Sample) -> Plan:
    target, n_rows = sample.target, len(sample)
    check_fits_target(params, target)
    method = params.method
    if sample.outside:
        check_follows(params)
    params = params.without_unused() if method.by_tests else params
    criterion = params.criterion or method.criterion
    measure: Measure = "variance" if target.is_numeric else _MEASURES[criterion]
    pruning, notes = params.pruning, []
    cross_validated = pruning == "cost_complexity" and params.ccp_alpha is None
    if cross_validated and params.prune == "auto" and n_rows < TOO_FEW_TO_PRUNE:
        pruning, cross_validated = "none", False
        note = _("Not pruned: cross-validation needs at least {too_few_to_prune} rows.")
        notes.append(note.format(too_few_to_prune=TOO_FEW_TO_PRUNE))
    guided = method.guided and can_guide(sample)
    if method.guided and not guided:
        notes.append(_("There are too few rows for a guide, so this is the textbook’s CART."))
    own_leaf = method.min_leaf or (_sensible_leaf(n_rows, target, params) if cross_validated or guided else 1)
    if method.by_tests:
        own_leaf = min(_CHAID_LEAF, ceil(n_rows / 20))
    if sample.outside:  # it has no noise, and some of its sharpest steps part off only a few rows
        own_leaf = min(own_leaf, max(5, round(0.4 * own_leaf)))
    splitting = Splitting(
        measure=getattr(arrays, measure.upper()),
        by_ratio=criterion == "gain_ratio",
        multiway=method.multiway,
        quinlan=method.quinlan,
        min_leaf=_rows(params.min_samples_leaf or own_leaf, n_rows),
        seed=params.random_state if params.splitter == "random" else -1,
        grouping=method.grouping,
        by_bits=min(1.0, max(0.0, n_rows / _BY_AVERAGE - 1)) if method.grouping else 0.0,
    )
    leaves = params.max_leaf_nodes or method.max_leaves
    limits = GrowthLimits(
        params.max_depth or method.max_depth,
        leaves,
        _rows(params.min_samples_split or 2, n_rows),
        params.min_gain,
    )
    own_way = guided or (cross_validated and params.prune == "auto" and not method.multiway)
    own_scoring: Scoring = "accuracy" if pruning == "depth_cv" else "log_loss"
    scoring = "squared_error" if target.is_numeric else params.scoring or own_scoring
    testing = None
    if method.by_tests:
        own = params.alpha_split, params.alpha_merge, params.bonferroni, params.intervals
        testing = Testing(*own, splitting.min_leaf)
    return Plan(splitting, limits, measure, pruning, scoring, guided, own_way, tuple(notes), testing)


def check_follows(params: TreeParams) -> None:
    if not params.method.guided:
        raise RulewoodError(_("Only a guided tree can follow a guide. Choose that algorithm, or no guide."))


def check_fits_target(params: TreeParams, target: Target) -> None:
    if not target.is_numeric:
        if params.scoring == "squared_error":
            raise RulewoodError(
                _("Squared error scores a numeric target, and “{target}” holds classes.").format(
                    target=target.name
                )
            )
        weighted = params.class_weight if isinstance(params.class_weight, dict) else {}
        if strangers := [name for name in weighted if name not in target.classes]:
            raise unknown("class", strangers[0], target.classes)
        if params.costs:
            cost_matrix(params.costs, target.classes)
        return
    scores_classes = params.scoring not in (None, "squared_error")
    for_classes = {
        _(params.method.title): params.method.multiway,
        _("The criterion “{criterion}”").format(criterion=params.criterion): params.criterion is not None,
        _("Pessimistic pruning"): params.prune == "pessimistic",
        _("Class weighting"): params.class_weight is not None,
        _("A misclassification cost"): bool(params.costs),
        _("The score “{scoring}”").format(scoring=params.scoring): scores_classes,
    }
    for name, chosen in for_classes.items():
        if chosen:
            raise RulewoodError(
                _(
                    "{name} needs classes, but “{target}” is taken as a number. Use CART as it comes, or "
                    "take the target as classes."
                ).format(name=name, target=target.name)
            )


def _sensible_leaf(n_rows: int, target: Target, params: TreeParams) -> int:
    """Enough rows for a usable rate, yet an ever smaller share of a larger table.

    Small classes among many, and the tail of a numeric target, need smaller leaves, and a guide's scores
    are smooth enough to allow them.
    """
    noisy = target.is_binary and not params.method.guided
    return max(1, round(sqrt(n_rows) * (0.8 if noisy else 0.25)))


def _rows(size: float, n_rows: int) -> float:
    return float(ceil(size * n_rows - 1e-9) if size < 1 else size)


def recommended_for(n_rows: int) -> TreeParams:
    """What pages start from. A table as tiny as a textbook's gets the textbook's tree, of all its columns."""
    if n_rows < TOO_FEW_TO_PRUNE:
        return TreeParams.of()
    return TreeParams.of(algorithm="guided", many_values="judge")
