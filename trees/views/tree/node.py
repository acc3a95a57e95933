"""The panel with a node's figures."""

import json
from math import isfinite
from typing import Any
from uuid import UUID

import numpy as np
from django.http import HttpResponse

from trees.core.base.labels import label
from trees.core.data.features import Kind
from trees.core.data.phrases import conjunction
from trees.core.export.emphasis import Emphasis
from trees.core.export.palette import page_colours
from trees.core.stats.histogram import histogram
from trees.core.stats.impurity import impurity
from trees.core.tree.explain_leaf import why_leaf
from trees.http import Request
from trees.services.money import Ledger, padded
from trees.templatetags.figures import amount, percent
from trees.views.money.columns import MoneyColumns
from trees.views.tree.node_page import NodePage, said

_TOP_LEAVES = 3
_NAMED = 3  # categories in the conditions of those leaves


def figures(request: Request, pk: UUID, node: int) -> HttpResponse:
    at = NodePage.of(request, pk, node)
    tree, target = at.tree, at.tree.target
    samples = [
        {
            "title": title,
            "rows": int(counts.rows[node]),
            "share": counts.rows[node] / counts.rows[0],
            "weight": counts.weight[node],
            "sums": counts.sums[node],
            "rates": counts.take(np.array([node])).rates(target)[0],
            "impurity": impurity(counts, tree.measure)[node] if counts.rows[node] else None,
        }
        for title, counts in at.samples.items()
    ]
    fitted, is_leaf, colours = tree.values[node], tree.shape.is_leaf[node], page_colours(target)
    return at.render(
        "node",
        **_conditions(at),
        **_lead(at),
        answer=tree.answer(node),
        rule=tree.rule_ids[node],
        name=tree.names.get(node),
        samples=samples,
        weighted=tree.counts.is_weighted,
        classes=[
            (name, colours[k], [(s["sums"][k], s["rates"][k]) for s in samples], fitted[k])
            for k, name in enumerate(target.classes)
        ],
        fitted=not np.allclose(fitted, samples[0]["rates"], atol=5e-4),
        measure=label(tree.measure),
        stopped=is_leaf and at.has_rows and why_leaf(at.editor, node),
        histogram=not is_leaf and at.has_rows and _histogram(at),
        **_money(at),
    )


def _conditions(at: NodePage) -> dict[str, Any]:
    """In plain words, and as they are applied if that says more."""
    features = {feature.name: feature for feature in at.tree.features}
    pairs = [(one, features[one.column]) for one in at.tree.conditions_at(at.node)]
    plain = [said(one, feature, named=True)["text"] for one, feature in pairs]
    exact = [said(one, feature.exact, named=True) for one, feature in pairs]
    says_more = any(one["also"] or one["text"] != words for one, words in zip(exact, plain, strict=True))
    return {"conditions": plain, "exact": says_more and exact}


def _lead(at: NodePage) -> dict[str, Any]:
    """The node's rate in each sample, and at the root the leaves in which it is highest."""
    tree, emphasis = at.tree, Emphasis(at.tree)
    if emphasis.rate is None or not emphasis.leads_with_rate:
        return {}
    rates = [counts.rates(tree.target)[:, tree.target.followed] for counts in at.samples.values()]
    write, features = amount if tree.target.is_numeric else percent, {f.name: f for f in tree.features}
    has_lift = at.node and not tree.target.is_numeric and emphasis.rate[0] and tree.counts.weight[at.node]
    return {
        "rate_title": emphasis.rate_title,
        "rates": [write(rate[at.node]) for rate in rates],
        "overall": write(emphasis.rate[0]),
        "lift": emphasis.rate[at.node] / emphasis.rate[0] if has_lift else None,
        "top_leaves": [
            {
                "node": leaf,
                "rule": tree.rule_ids[leaf],
                "name": tree.names.get(leaf),
                "rows": int(tree.counts.rows[leaf]),
                "words": conjunction(tree.conditions_at(leaf), features, _NAMED),
                "rates": [write(rate[leaf]) for rate in rates],
            }
            for leaf in emphasis.top_leaves(0 if at.node else _TOP_LEAVES)
        ],
    }


def _money(at: NodePage) -> dict[str, Any]:
    if (ledger := Ledger.of_model(at.page.revision)) is None:
        return {}
    columns, sums = MoneyColumns(ledger, wide=True), ledger.by_node(at.page.revision)
    cells = (columns.at(one, at.node) for one in padded(sums, len(at.samples)))
    return {"money": columns, "sums": [*zip(columns.headings, zip(*cells, strict=True), strict=True)]}


def _histogram(at: NodePage) -> dict[str, Any]:
    split = at.tree.shape.split(at.node)
    assert split
    feature, cuts = at.tree.features[split.feature], [high for high in split.highs if isfinite(high)]
    sample = at.editor.sample_at(at.node, [feature.name])
    found = histogram(sample, sample.table[feature.name], cuts)
    chart: dict[str, Any] = {"sums": found.counts.sums.tolist(), "weights": found.counts.weight.tolist()}
    chart |= {"cuts": [(cut, feature.show_cut(cut)) for cut in cuts], "dates": feature.kind is Kind.DATE}
    if found.edges is not None:
        chart["edges"] = found.edges.tolist()
    elif found.values is not None and feature.kind.ordered:
        chart |= {"values": found.values.tolist(), "labels": [*map(feature.show, found.values)]}
    elif found.values is not None:
        # Categories stand by branch, so that the split shows as lines between them.
        branches = np.array([split.routes.get(code, split.other) for code in found.values.tolist()], int)
        ranks = np.argsort(feature.listing)[found.values] if feature.order else np.arange(len(branches))
        order = np.lexsort((ranks, branches))
        chart = {name: np.array(chart[name])[order].tolist() for name in ("sums", "weights")}
        chart |= {"labels": [feature.categories[code] for code in found.values[order]]}
        chart |= {
            "values": branches[order].tolist(),
            "cuts": [(b + 0.5, "") for b in np.unique(branches)[:-1].tolist()],
        }
    return {"column": feature.name, "others": found.others, "chart": json.dumps(chart)}
