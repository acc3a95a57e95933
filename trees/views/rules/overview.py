"""A rule set's own page, which opens with what the rules do, and its Quality page, which has the detail."""

from typing import Any
from uuid import UUID

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from trees import access
from trees.core.data.phrases import conjunction, worded
from trees.core.data.table import Array
from trees.core.derive import derived_inputs
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.waterfall import Waterfall, by_outcome
from trees.core.rulesets.written import outcome_text
from trees.core.rulesets.yardsticks import tabulated
from trees.core.stats.groups import FEW_ROWS
from trees.core.swap import effect
from trees.forms.deliver.scoring import TableForm
from trees.http import Request
from trees.models import Job, SavedModel
from trees.services.library.champions import Champion
from trees.services.library.source import Source
from trees.services.money import Ledger, padded
from trees.services.rules import rule_sets
from trees.services.rules.scores import scores_in
from trees.views import gains
from trees.views.money.rule_sets import add_money
from trees.views.pages import ModelPage
from trees.views.rules.listing import terms

A_PAGE = 100
_ORIGINS = 10  # of each kind, in the menu
_NUMBERED = 20  # rules, on the chart
_CONDITIONS = 4  # of a rule, in the chart's tooltip


@never_cache
def show(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, RuleSet)
    rules, model, shown = page.content, page.model, _figures(page)
    editing = page.may_edit and page.is_latest and model.snapshot is not None
    return page.render(
        "rules/set.html",
        "rules",
        **shown,
        **_opening(page),
        **(_origins(model) if editing else {}),
        editing=editing,
        scores=derived_inputs(scores_in(rules.used_features)),
        highest=max(abs(line["samples"][-1]["added"]["rate"] or 0) for line in shown["lines"]),
        tables=page.may_edit and page.revision.snapshot is None and TableForm(None, team=model.team),
    )


def quality(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, RuleSet)
    rules, shown, yardsticks = page.content, _figures(page), _yardsticks(page)
    samples = [tallies["added"] for tallies in rule_sets.tallies_of(rules, page.revision.report)]
    is_judged = len(samples) > 1 and rules.target.followed is not None and effect.flagged_rules(rules).any()
    return page.render(
        "rules/quality.html",
        "rules_quality",
        **shown,
        headline=is_judged and effect.holding(rules, *samples),
        basis=effect.basis(samples[-1], rules.target, page.revision.provenance),
        yardsticks=yardsticks and tabulated(yardsticks),
    )


def _figures(page: ModelPage[RuleSet]) -> dict[str, Any]:
    rules, report, rows = page.content, page.revision.report, page.revision.snapshot
    falls, base = rule_sets.waterfalls(rules, report), Champion.under(page.model)
    pages = Paginator(range(len(rules.outcomes)), A_PAGE).get_page(page.request.GET.get("page"))
    totals, lines = _totals(rules, report, falls), _lines(rules, falls, pages.object_list)
    return {
        **terms(rules.target, rules.outcomes),
        **add_money(page, lines, totals),
        "base": rows and base and base.title(rows.dataset),
        "report": report,
        "titles": [_("Training"), page.revision.provenance.title][: len(falls)],
        "by_outcome": totals,
        "weighted": rules.counts.is_weighted,
        "count": len(rules.rules),
        "unstable": (np.flatnonzero(_unstable(falls)[:-1]) + 1).tolist(),
        "pages": pages,
        "lines": lines,
    }


def _opening(page: ModelPage[RuleSet]) -> dict[str, Any]:
    """For parts/opening.html, from the validation rows if there are any."""
    rules, revision = page.content, page.revision
    samples = rule_sets.tallies_of(rules, revision.report)
    counts, provenance = samples[-1]["added"], revision.provenance
    if rules.target.followed is None:
        backing = effect.basis(counts, rules.target, provenance)
        return {"headline": effect.of_classes(rules, counts), "backing": [backing]}
    own, ledger = effect.Effect.of_rules(rules, counts), Ledger.of_model(revision)
    sums = padded(ledger.by_decision(revision), len(samples))[-1] if ledger else None
    return {
        "headline": own.headline(),
        "backing": own.backing(provenance),
        "in_money": sums and own.in_money(sums),
        "for_profit": page.may_edit and ledger and ledger.outcomes and _predates_payoffs(page),
        "gains": own.has_events and own.flagged.any() and _gains(page, own),
    }


def _gains(page: ModelPage[RuleSet], own: effect.Effect) -> dict[str, Any]:
    rules, numbers = page.content, np.flatnonzero(own.flagged)[:_NUMBERED].tolist()
    marks = [
        {
            "at": point,
            "label": str(i + 1),
            "text": conjunction(rules.conjunctions[i], rules.by_name, _CONDITIONS),
        }
        for i, point in zip(numbers, own.curve[1:], strict=False)
    ]
    series = [
        gains.leading(_("Rule by rule"), own.curve, marks, rules.target),
        *gains.in_force(page.revision),
    ]
    for key, title, colour, symbol in (
        ("single", _("Best single cut-off"), "series-2", "rect"),
        ("guide", _("Ceiling (a black box)"), "series-3", "triangle"),
    ):
        if (samples := _yardsticks(page).get(key)) and samples[-1]["caught"] is not None:
            series.append(
                gains.marked(title, [samples[-1]["coverage"], samples[-1]["caught"]], colour, symbol)
            )
    furthest = max(own.point[0], *(one["marks"][-1]["at"][0] for one in series))
    return gains.chart(series, rules.target, 1.05 * furthest)


def _predates_payoffs(page: ModelPage[RuleSet]) -> bool:
    """Its aim was left automatic, which would now be profit."""
    goal, params = _yardsticks(page).get("goal"), page.revision.setup.get("params", {})
    return bool(goal and goal["aim"] != "profit" and not (params.get("aim") or params.get("max_rate")))


def _yardsticks(page: ModelPage[RuleSet]) -> dict[str, Any]:
    """Those of a policy as it was found."""
    stored: dict[str, Any] = page.revision.report.get("yardsticks", {})
    return stored if "goal" in stored else {}


def _totals(rules: RuleSet, report: dict[str, Any], falls: list[Waterfall]) -> list[tuple[str | None, Any]]:
    """Each outcome's figures in each sample; then, under None, those of all rows."""
    samples = [by_outcome(rules, tallies["added"]) for tallies in rule_sets.tallies_of(rules, report)]
    named: list[tuple[str | None, Any]] = [
        (outcome_text(name), [one[name] for one in samples]) for name in [*samples[0]][:A_PAGE]
    ]
    return (
        named if rules.target.followed is None else [*named, (None, [fall.so_far.at(-1) for fall in falls])]
    )


def _unstable(falls: list[Waterfall]) -> Array:
    return falls[0].added.differs(falls[-1].added)


def _lines(rules: RuleSet, falls: list[Waterfall], positions: Any) -> list[dict[str, Any]]:
    trained, unstable, flagged = falls[0].added.rows, _unstable(falls), effect.flagged_rules(rules)
    return [
        {
            "number": i + 1,
            "is_default": rules.is_default(i),
            "conditions": worded(rules.conjunctions[i], rules.by_name),
            "outcome": outcome_text(rules.outcomes[i]),
            "is_flagged": flagged[i],
            "samples": [fall.at(i) for fall in falls],
            "tiny": 0 < trained[i] < FEW_ROWS,
            "idle": not trained[i],
            "unstable": unstable[i],
        }
        for i in positions
    ]


def _origins(model: SavedModel) -> dict[str, Any]:
    """The latest trees and mining runs of the set's table. Any other tree's Rules tab can add to it too."""
    dataset = Source.of(model.latest).snapshot.dataset
    return {
        "trees": access.models(model.team).filter(kind="tree", snapshot__dataset=dataset)[:_ORIGINS],
        "runs": dataset.jobs.filter(kind="mine", state=Job.State.DONE).defer("result")[:_ORIGINS],
    }


urlpatterns = [
    path("models/<uuid:pk>/rules/", show, name="rules"),
    path("models/<uuid:pk>/rules/quality/", quality, name="rules_quality"),
]
