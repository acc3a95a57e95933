"""The panel that shows why a split won."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from uuid import UUID

import numpy as np
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from trees.core.binning import cut_curve, tally_of
from trees.core.data.features import Kind
from trees.core.data.table import Table
from trees.core.engine.tree_structure import LEAF
from trees.core.models.tree.model import conditions_of
from trees.core.stats.impurity import impurity
from trees.core.tree.chaid.search import ChaidSearch
from trees.core.tree.explain_leaf import search_at
from trees.core.tree.explain_split import Rival, SplitSearch
from trees.http import Request
from trees.views.tree import explain_tests
from trees.views.tree.node_page import NodePage, said, split_words, whole_number

_MOST_COLUMNS = 60
_MOST_BRANCHES = 12  # in the arithmetic
_VERDICTS = {
    "best": gettext_lazy("Best"),
    "tie": gettext_lazy("Ties with the best, which is the earlier column"),
    "lower": "",
    "below_average": gettext_lazy("Ruled out: its gain is below the average"),
    "no_gain": gettext_lazy("Ruled out: it gains nothing, or has too many values"),
    "cut_costs_more": gettext_lazy("Ruled out: no allowed cut gains more than its MDL charge"),
    "too_few_rows": gettext_lazy("Ruled out: a branch would have too few rows"),
    "one_value": gettext_lazy("Only one value here"),
}


def split_details(request: Request, pk: UUID, node: int) -> HttpResponse:
    at = NodePage.of(request, pk, node)
    if (found := search_at(at.editor, node)) is None:
        return at.render("explain_split")
    actual, ranking = int(at.tree.shape.feature[node]), found.ranking()
    picked = whole_number(request.GET.get("column"), ranking[0] if actual == LEAF else actual) % len(ranking)
    listed = list(dict.fromkeys([*ranking[:_MOST_COLUMNS], picked]))
    common = {
        "unlisted": len(ranking) - len(listed),
        "picked": picked,
        "remarks": [*_remarks(at, found, actual)],
    }
    if isinstance(found, ChaidSearch):
        return at.render("explain_tests", **common, **explain_tests.laid_out(found, listed, picked, actual))
    rivals = dict(zip(listed, found.rivals(listed), strict=True))
    rival = rivals[picked]
    return at.render(
        "explain_split",
        **common,
        rivals=[_row(at, i, one, actual) for i, one in rivals.items()],
        splitting=found.splitting,
        rival=rival,
        judged_by="ratio" if found.splitting.by_ratio else at.tree.measure,
        average=found.average_gain,
        steps=rival.split and not at.tree.target.is_numeric and _arithmetic(at, rival),
    )


def gain_curve(request: Request, pk: UUID, node: int, column: int) -> HttpResponse:
    """Apart from the split details, which need not wait for it."""
    at = NodePage.of(request, pk, node)
    feature = at.tree.features[column % len(at.tree.features)]
    sample = at.editor.sample_at(node, [feature.name])
    if feature.order:
        ranks = sample.table[feature.name].in_order(feature.order).searched
        curve = cut_curve(tally_of(replace(sample, table=Table((ranks,), len(sample))), feature.name))
        labels = [f"≤ {feature.order[int(cut)]}" for cut in curve.cuts]
    else:
        curve = cut_curve(tally_of(sample, feature))
        labels = [*map(feature.show_cut, curve.cuts)]
    chart = {name: getattr(curve, name).tolist() for name in ("cuts", "gain", "gain_ratio")}
    chart |= {"labels": labels, "order": feature.order, "dates": feature.kind is Kind.DATE}
    return at.render("gain_curve", chart=len(curve.cuts) and json.dumps(chart), column=feature.name)


def _row(at: NodePage, i: int, rival: Rival, actual: int) -> dict[str, Any]:
    verdict, learner = _VERDICTS[rival.verdict], at.editor.learner
    if rival.feature.name in learner.winnowed:
        verdict = _("Left out beforehand as unhelpful (winnowing)")
    elif rival.verdict == "below_average" and learner.plan.splitting.by_bits:
        verdict = _("Ruled out: it gains too little")
    figures = {} if rival.branches.sums.shape[1] == 1 else {"entropy": rival.after("entropy")}
    return {
        "column": i,
        "rival": rival,
        "split": split_words(rival.split, rival.feature),
        "verdict": verdict,
        "used": i == actual,
    } | figures


def _remarks(at: NodePage, found: SplitSearch | ChaidSearch, actual: int) -> Iterator[str]:
    learner = at.editor.learner
    if at.editor.marks.get(at.node) == "split":
        yield _("This node’s split was set by hand. Below is what the algorithm would find here.")
    elif learner.plan.guided:
        yield _(
            "A guided tree follows the scores of a stronger model, its guide. "
            "Below, the columns are judged on the real answers."
        )
    elif learner.plan.splitting.seed >= 0:
        yield _("This tree tried one random cut in each column. Below are the best cuts.")
    elif actual not in (LEAF, found.chosen):
        yield _(
            "The split in the tree was chosen on other rows, and came here by pruning or by an edit above."
        )
    if isinstance(found, ChaidSearch):
        if learner.training.weight is not None:
            yield _("Counts are weights, scaled to the number of equal rows that they are worth.")
        return
    if learner.leaning.costs is not None and not learner.plan.guided:
        yield _("Rows are weighted by what it costs to mistake their class.")
    elif learner.training.weight is not None:
        yield _("Counts are weights, scaled to a mean of 1.")
    if len(found.level.share) and (found.level.share[: found.level.starts[1]] < 1).any():
        shared = _("{algorithm} shared out rows with a blank above this node, so some counts are fractions.")
        yield shared.format(algorithm=_(learner.params.method.title))


def _arithmetic(at: NodePage, rival: Rival) -> dict[str, Any]:
    """The sums behind a rival's figures, with the real counts in them."""
    assert rival.split
    branches, whole = rival.branches, rival.known
    edges = conditions_of(rival.split, rival.feature)
    entropies, ginis = (impurity(branches, measure) for measure in ("entropy", "gini"))
    filled = np.flatnonzero(branches.weight > 0)
    shown = [
        {
            "condition": said(edges[b], rival.feature)["text"],
            "weight": branches.weight[b],
            "sums": branches.sums[b][: len(at.tree.target.classes)],
            "entropy": entropies[b],
            "gini": ginis[b],
        }
        for b in filled[:_MOST_BRANCHES]
    ]
    weight, event = whole.weight[0], at.tree.target.followed
    corrected = at.editor.learner.plan.splitting.quinlan and at.tree.measure == "entropy"
    return {
        "weight": weight,
        "all_weight": weight + rival.blank_weight,
        "sums": [amount for amount in whole.sums[0] if amount > 0],
        "branches": shown,
        "more": len(filled) - len(shown),
        "entropy": (rival.before("entropy"), rival.after("entropy")),
        "gini": (rival.before("gini"), rival.after("gini")),
        "error": rival.before("error"),
        "charge": round(rival.gain - rival.own_gain, 9) if corrected and rival.own_gain else 0,
        "share": whole.sums[0, event or 0] / weight if at.tree.target.is_binary else None,
        "event": at.tree.target.classes[event or 0],
    }
