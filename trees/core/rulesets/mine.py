"""Rules collected from many shallow trees, each grown on a sample of the rows and columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import ceil, isfinite
from typing import Annotated

import numpy as np
from pydantic import Field

from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.base.settings import SHARE, Settings
from trees.core.data.conditions import Condition, Conjunction, reach_of
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array, Column, Table
from trees.core.engine.grow import grow
from trees.core.engine.sorting import SortedTable
from trees.core.guide.columns import judged
from trees.core.models.rules.model import MOST_RULES, RuleSet
from trees.core.models.tree.model import Tree
from trees.core.rulesets.cover import Cover, at_most, others
from trees.core.stats.groups import GroupFigures, Z
from trees.core.tree.params import TreeParams
from trees.core.tree.plan import plan_for

MOST_ROWS = 200_000
_COLUMN_SHARE = 0.6
_STRICTNESS = (1.0, 4.0, 16.0)  # weights of a false alarm; heavy ones make a tree look for small, pure groups
_LEAST_STRENGTH = 3  # standard errors; of a thousand rules tried, dozens would pass the usual 2 by chance
_MOST_CANDIDATES = 2_000
_WITHIN = 0.9  # the share of a rule's rows that puts it inside another


class MineParams(Settings):
    max_depth: int = Field(4, ge=1, le=6, title="Maximum conditions", description="In one rule.")
    min_coverage: Annotated[float, SHARE] = Field(
        0.01,
        gt=0,
        le=0.5,
        title="Minimum coverage",
        description="The share of all rows that a rule must match.",
    )
    min_lift: float = Field(
        1.5, ge=1, title="Minimum lift", description="How many times the overall rate a rule must have."
    )
    trees: int = Field(
        100, ge=1, le=1000, title="Trees", description="More trees find more, and take longer."
    )
    max_overlap: Annotated[float, SHARE] = Field(
        0.7,
        gt=0,
        le=1,
        title="Maximum overlap",
        description="Of two rules that share more than this of their rows, only the stronger is kept.",
    )
    max_rules: int = Field(
        100, ge=1, le=MOST_RULES, title="Maximum rules", description="The strongest are kept."
    )
    random_state: int = Field(0, ge=0, lt=2**32, title="Random seed", description="For the samples.")


@dataclass(frozen=True)
class Mined:
    conditions: Conjunction
    focus: int
    strength: float  # standard errors above the overall rate, on rows that its tree was not grown on


def mine(sample: Sample, params: MineParams, progress: Progress = silent) -> list[Mined]:
    """The strongest first. Without an event, every class has its turn."""
    rows = at_most(judged(sample).sample, MOST_ROWS, params.random_state)
    random = np.random.default_rng(params.random_state)
    target, found = sample.target, dict[frozenset[Condition], Mined]()
    event = target.followed
    for i in range(params.trees if len(rows) > 1 else 0):
        progress(
            0.8 * i / params.trees,
            _("Growing tree {number} of {count}").format(number=i + 1, count=params.trees),
        )
        focus = i % len(target.classes) if event is None else event
        for rule in _from_one_tree(rows, focus, params, random):
            found.setdefault(frozenset(rule.conditions), rule)
    progress(0.8, _("Removing near-duplicates"))
    strongest = sorted(found.values(), key=lambda rule: -rule.strength)[:_MOST_CANDIDATES]
    cover = Cover(rows, rows.table.features)
    return distinct((_without_idle_conditions(rule, cover) for rule in strongest), cover, params)


def as_candidates(mined: list[Mined], sample: Sample) -> RuleSet:
    """Each with the class that it points to. Their order and the default mean nothing."""
    classes = sample.target.classes
    outcomes = (*(classes[rule.focus] for rule in mined), "") if classes else None
    return RuleSet.of(sample, [rule.conditions for rule in mined], outcomes)


def _from_one_tree(
    sample: Sample, focus: int, params: MineParams, random: np.random.Generator
) -> Iterator[Mined]:
    """Half of the rows grow it, and the other half judge each of its nodes."""
    columns = sample.table.columns
    count = min(len(columns), max(params.max_depth, ceil(_COLUMN_SHARE * len(columns))))
    table = Table.of(columns[i] for i in np.sort(random.permutation(len(columns))[:count]))
    sample = replace(sample, table=table, outside=None)
    if sample.target.classes:
        sample = replace(
            sample, target=Target(sample.target.name, ("", "focus"), 1), y=1.0 * (sample.y == focus)
        )
    growing = random.permutation(len(sample)) % 2 == 0
    tree = _grown(sample.take(np.flatnonzero(growing)), params, random.choice(_STRICTNESS))
    used = replace(sample, table=table.select(feature.name for feature in tree.used_features))
    counts, shape = tree.count(used.take(np.flatnonzero(~growing))), tree.shape
    unseen = GroupFigures(counts, counts, sample.target, np.full(shape.n_nodes, sample.target.event or 0))
    # With a rare event, the overall variance alone would make a few lucky rows look strong.
    variance = (unseen.variance + unseen.variance[0]) / 2
    with np.errstate(invalid="ignore", divide="ignore"):
        strength = (unseen.rate - unseen.rate[0]) * np.sqrt(counts.effective_rows / variance)
    good = passes(unseen, params) & (strength > _LEAST_STRENGTH) & (unseen.rate > unseen.rate[shape.parents])
    return (
        Mined(rule, focus, float(strength[node]))
        for node, rule in tree.paths()
        if good[node] and all(_follows(c, table[c.column]) for c in rule)
    )


def _follows(condition: Condition, column: Column) -> bool:
    """A rule for a high rate must not shut out the end of a column that is marked as the riskier."""
    reach = column.sign and reach_of(condition, column.feature)
    return not reach or not isfinite(reach[column.sign > 0])


def _grown(sample: Sample, params: MineParams, strictness: float) -> Tree:
    if sample.target.classes:
        weight = sample.weights * np.where(sample.y, 1, strictness)
        sample = replace(sample, weight=weight / weight.mean())
    least = max(1, ceil(params.min_coverage * len(sample)))
    plan = plan_for(
        TreeParams.of(prune="none", max_depth=params.max_depth, min_samples_leaf=least),
        sample,
    )
    grown = grow(SortedTable.of(sample.table, disposable=True), sample, plan.splitting, plan.limits)
    answers = np.zeros(grown.shape.n_nodes)
    return Tree(grown.features, sample.target, grown.shape, grown.counts, grown.values, answers, plan.measure)


def passes(figures: GroupFigures, params: MineParams) -> Array:
    """A numeric target whose total is not positive has no lift, and so no least one."""
    return (figures.coverage >= params.min_coverage) & ~(figures.lift < params.min_lift)


def distinct(rules: Iterable[Mined], cover: Cover, params: MineParams) -> list[Mined]:
    kept, sets = list[Mined](), cover.hits([])
    for rule in rules:
        hit, rivals = cover.hits([rule.conditions]), sets[[other.focus == rule.focus for other in kept]]
        is_good = passes(cover.figures(hit, rule.focus), params)[0]
        if is_good and not _repeats(hit, rivals, rule.focus, cover, params):
            kept, sets = [*kept, rule], np.vstack([sets, hit])
        if len(kept) == params.max_rules:
            break
    return kept


def _without_idle_conditions(rule: Mined, cover: Cover) -> Mined:
    """A condition is idle unless the rows that it alone keeps out have a clearly lower rate."""
    while len(tests := rule.conditions) > 1:
        failing = ~np.array([cover.passes(test) for test in tests])
        kept_out = cover.figures(cover.everything & failing & ~others(failing), rule.focus)
        errors = np.nan_to_num(cover.figures(cover.hits([tests]), rule.focus).excess(kept_out)[0])
        if errors[idle := int(errors.argmin())] > Z:
            break
        rule = replace(rule, conditions=tests[:idle] + tests[idle + 1 :])
    return rule


def _repeats(hit: Array, rivals: Array, focus: int, cover: Cover, params: MineParams) -> bool:
    """Whether it has nearly the rows of a stronger one, or is part of one and no better than its rest."""
    shared, own = cover.weigh(rivals & hit), cover.weigh(hit)
    if (shared >= params.max_overlap * (cover.weigh(rivals) + own - shared) * (1 - 1e-9)).any():
        return True
    rest = cover.figures(rivals[shared >= _WITHIN * own] & ~hit, focus)
    return not (cover.figures(hit, focus).excess(rest)[0] > Z).all()
