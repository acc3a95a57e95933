"""A policy: the few rules that catch the most within a budget, with what to measure it against."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.base.settings import Settings
from trees.core.base.threads import one_blas_thread
from trees.core.data.conditions import Conjunction, first_matches
from trees.core.data.phrases import conjunction
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.core.grades import graded
from trees.core.guide.coarse import date_notes
from trees.core.guide.columns import can_guide, judged
from trees.core.guide.rows import strength_of
from trees.core.rulesets.budget import aim_of
from trees.core.rulesets.cover import Cover
from trees.core.rulesets.search import CodeRule, Search
from trees.core.stats.groups import GroupFigures

if TYPE_CHECKING:
    from trees.core.guide.blend import Guide

_SURE = 300  # with fewer events, a condition is dearer
_PROVEN = 2.0  # standard errors
_FLATTERS = 0.15  # the share of its training catch that a policy must lose on new rows to be told so


class PolicyParams(Settings):
    budget: float = Field(
        0.1,
        gt=0,
        lt=1,
        title="Budget",
        description="The share of the rows, or of their weight, that the rules may take: 0.1 is 10%.",
    )
    max_rules: int = Field(
        8, ge=1, le=50, title="Most rules", description="Fewer are kept if more would add little."
    )
    max_conditions: int = Field(4, ge=1, le=8, title="Most conditions", description="In one rule.")
    random_state: int = Field(0, ge=0, lt=2**32, title="Seed", description="For the samples.")


@dataclass(frozen=True, eq=False)
class FoundPolicy:
    training: Sample  # with the orders that its rules read by
    budget: float
    notes: list[str]
    rules: list[Conjunction] = field(default_factory=list)  # the highest rate first
    single: list[Conjunction] = field(default_factory=list)  # the best one cut-off, if there is any
    predict: Callable[[Table], Array] | None = None  # the guide's
    in_folds: float | None = None  # what such a search caught on rows that it had not seen

    def report(self, validation: Sample | None) -> dict[str, Any]:
        """As JSON: the share taken and caught in each sample, by the policy and by its yardsticks."""
        samples, features = (
            [s for s in (self.training, validation) if s],
            [c.feature for c in graded(self.training).table],
        )

        def figures(rules: list[Conjunction]) -> list[list[float | None]]:
            return [_catch(s, first_matches(rules, features, s.table) < len(rules)) for s in samples]

        report: dict[str, Any] = {"budget": self.budget, "policy": figures(self.rules)}
        if self.single:
            report["single"] = figures(self.single)
            report["cut_off"] = conjunction(self.single[0], {feature.name: feature for feature in features})
        if self.predict:
            followed = self.training.target.followed
            report["guide"] = [
                _catch(s, _highest(self.predict(s.table)[:, followed], s, self.budget)) for s in samples
            ]
        return report

    def remarks(self, validation: Sample | None) -> list[str]:
        """Its notes, and a warning if training flatters it."""
        trained, *tested = (caught for _share, caught in self.report(validation)["policy"])
        held = tested[0] if tested else self.in_folds
        if not trained or held is None or held >= trained * (1 - _FLATTERS):
            return self.notes
        note = _(
            "Training flatters these rules: they catch {trained:.0%} there, and {held:.0%} on rows not seen."
        )
        return [*self.notes, note.format(trained=trained, held=held)]


def labelled(report: dict[str, Any]) -> list[tuple[str, list[list[float | None]]]]:
    """The lines of a FoundPolicy's report."""
    labels = {
        "policy": _("This policy"),
        "single": _("The best single cut-off: {rule}").format(rule=report.get("cut_off")),
        "guide": _("The ceiling: the guide’s highest scores, which are no rules"),
    }
    return [(label, report[key]) for key, label in labels.items() if key in report]


@one_blas_thread()
def find_policy(
    sample: Sample, params: PolicyParams, progress: Progress = silent, scores: Array | None = None
) -> FoundPolicy:
    """`scores` are another model's, [row, class], to steer by in place of the guide's."""
    from trees.core.guide.blend import guide_for, guide_of_scores  # scikit-learn takes a second to import

    aim_of(sample.target)
    columns = judged(sample)
    sample = replace(columns.sample, table=columns.sample.table.without_unused())
    if scores is not None:
        guide = guide_of_scores(sample, scores)
    elif can_guide(sample):
        guide = guide_for(sample, params.random_state, part(progress, 0, 0.6))
    else:  # too few rows to tell luck from skill
        guide = guide_of_scores(sample, _answers(sample))
    guide, notes = (
        guide and _without_dates(guide),
        [*columns.notes, *date_notes(guide.columns if guide else ())],
    )
    if guide is None:
        note = _("No rule is offered: no column foretells unseen rows clearly better than chance.")
        return FoundPolicy(sample, params.budget, [*notes, note])
    progress(0.6, _("Searching for rules"))
    search = _search(guide, guide.scores)
    single = _within(sample, search, search.single, params.budget)
    rules = _within(
        sample,
        search,
        partial(search.rules, most_rules=params.max_rules, most_tests=params.max_conditions),
        params.budget,
    )
    by_rules, by_single = _in_folds(guide, params, part(progress, 0.7, 1))
    if single and (by_single > by_rules or not rules):
        notes.append(_("On unseen rows no set of rules beat the best single cut-off, so that is the policy."))
        rules, by_rules = single, by_single
    if not rules:
        notes.append(_("No rule fits the budget and has a rate above the overall one. Allow a larger share."))
    in_folds = by_rules if guide.trials and sample.target.classes else None
    return FoundPolicy(sample, params.budget, notes, rules, single, guide.predict, in_folds)


def _answers(sample: Sample) -> Array:
    return (
        sample.y[:, None]
        if sample.target.is_numeric
        else np.eye(len(sample.target.classes))[sample.y.astype(np.intp)]
    )


def _without_dates(guide: "Guide") -> "Guide | None":
    kept = [i for i, column in enumerate(guide.columns) if not column.is_a_day]
    return (
        replace(guide, columns=[guide.columns[i] for i in kept], codes=guide.codes[:, kept]) if kept else None
    )


def _search(guide: "Guide", scores: Array, unseen: Array | None = None) -> Search:
    sizes = np.append(guide.real.weights, np.zeros(len(guide.weight) - len(guide.real)))
    if unseen is not None:
        sizes[unseen] = 0
    own = scores[:, guide.real.target.followed].astype(float)
    seen = np.flatnonzero(sizes)
    rows, by_column = guide.real.take(seen), zip(guide.columns, guide.codes[seen].T, strict=True)
    proven = np.array([strength_of(column, codes, rows) > _PROVEN for column, codes in by_column])
    rarer = (
        np.bincount(rows.y == rows.target.followed, minlength=2).min() if rows.target.classes else len(rows)
    )
    doubt = max(1.0, _SURE / max(rarer, _SURE / 3))
    return Search(
        guide.columns,
        np.ascontiguousarray(guide.codes),
        guide.weight,
        sizes / sizes.sum(),
        own,
        proven,
        doubt,
    )


def _within(
    sample: Sample, search: Search, find: Callable[[float], list[CodeRule]], budget: float
) -> list[Conjunction]:
    """The rules whose own rows beat the overall rate, best first, within the budget on all rows."""
    cover, followed, asked = (
        Cover(sample, (column.feature for column in sample.table)),
        aim_of(sample.target),
        budget,
    )
    while True:
        rules = [*map(search.conjunction, find(asked))]
        lead = cover.figures(cover.hits(rules), followed).rate - cover.whole.rates(sample.target)[0, followed]
        rules = [rules[i] for i in np.argsort(-lead, kind="stable") if lead[i] > 0]
        taken = cover.weigh(np.bitwise_or.reduce(cover.hits(rules))[None])[0] / cover.whole.weight[0]
        if taken <= budget * (1 + 1e-9):
            return rules
        asked *= 0.995 * budget / taken  # the guide saw only some of the rows


def _in_folds(guide: "Guide", params: PolicyParams, progress: Progress) -> tuple[float, float]:
    """What the search and the single cut-off catch of the rows that a fold's guide had not seen."""
    real, caught = guide.real, np.zeros(2)
    # Less the mean, so that what is left of the budget counts as rows taken at random.
    answers = _answers(real)[:, real.target.followed]
    mean = np.average(answers, weights=real.weights)
    for i, (unseen, scores) in enumerate(guide.trials):
        progress(i / len(guide.trials), _("Trying the search on rows that it has not seen"))
        search, weight = _search(guide, scores, unseen), real.weights[unseen]
        found = (
            search.single(params.budget),
            search.rules(params.budget, params.max_rules, params.max_conditions, starts=2),
        )
        for k, rules in enumerate(found[::-1]):
            taken = weight * search.taken(rules)[unseen]
            over = max(1.0, taken.sum() / weight.sum() / params.budget)
            caught[k] += taken @ (answers[unseen] - mean) / weight.sum() / over / len(guide.trials)
    by_rules, by_single = params.budget + caught / (abs(mean) or 1)
    return float(by_rules), float(by_single)


def _highest(scores: Array, sample: Sample, budget: float) -> Array:
    order, taken = np.argsort(-scores, kind="stable"), np.zeros(len(sample), bool)
    taken[order[sample.weights[order].cumsum() <= budget * sample.weights.sum() * (1 + 1e-9)]] = True
    return taken


def _catch(sample: Sample, taken: Array) -> list[float | None]:
    counts = sample.count(taken.astype(np.intp), 2)
    figures = GroupFigures.of_partition(counts, sample.target, aim_of(sample.target)).at(1)
    return [figures["coverage"], figures["caught"]]
