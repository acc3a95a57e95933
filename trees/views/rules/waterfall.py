"""A rule set's waterfall, and changing its rules."""

from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees import access
from trees.core.base.errors import RulewoodError
from trees.core.data.phrases import worded
from trees.core.derive import derived_inputs
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.waterfall import Waterfall, by_outcome
from trees.core.rulesets.written import outcome_text
from trees.core.rulesets.yardsticks import tabulated
from trees.core.stats.groups import FEW_ROWS
from trees.forms.checked import checked
from trees.forms.deliver.scoring import TableForm
from trees.forms.rules.finding import ChangeForm
from trees.forms.rules.writing import RuleForm
from trees.http import Request
from trees.models import Job, Role, SavedModel
from trees.services.library.champions import Champion
from trees.services.library.source import Source
from trees.services.rules import rule_sets
from trees.services.rules.rule_sets import Policy
from trees.services.rules.scores import scores_in
from trees.views.money.rule_sets import add_money
from trees.views.pages import ModelPage
from trees.views.rules.listing import terms

_A_PAGE = 100
_ORIGINS = 10  # of each kind, in the menu


@never_cache
def show(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, RuleSet)
    rules, model, report = page.content, page.model, page.revision.report
    falls = rule_sets.waterfalls(rules, report)
    pages = Paginator(range(len(rules.outcomes)), _A_PAGE).get_page(request.GET.get("page"))
    editing = page.may_edit and page.is_latest and model.snapshot is not None
    totals, lines = _totals(rules, report, falls), _lines(rules, falls, pages.object_list)
    return page.render(
        "rules/set.html",
        "rules",
        **terms(rules.target, rules.outcomes),
        **(_origins(model) if editing else {}),
        editing=editing,
        scores=derived_inputs(scores_in(rules.used_features)),
        base=(rows := page.revision.snapshot)
        and (base := Champion.under(model))
        and base.title(rows.dataset),
        report=report,
        yardsticks="goal" in report.get("yardsticks", ()) and tabulated(report["yardsticks"]),
        titles=[_("Training"), page.revision.provenance.title][: len(falls)],
        by_outcome=totals,
        weighted=rules.counts.is_weighted,
        count=len(rules.rules),
        pages=pages,
        lines=lines,
        **add_money(page, lines, totals),
        tables=page.may_edit and page.revision.snapshot is None and TableForm(None, team=model.team),
    )


@require_POST
def change(request: Request, pk: UUID) -> HttpResponse:
    page, asked = ModelPage.of(request, pk, RuleSet, Role.EDITOR), checked(ChangeForm(request.POST))
    base, number, place = page.revision, asked["number"], asked["place"]
    if asked["remove"]:
        rule_sets.remove(base, number, user=request.user)
    elif place is not None:
        rule_sets.move(base, number, place, user=request.user)
        return _at(page.model, place)
    elif asked["outcome"]:
        rule_sets.set_outcome(base, number, asked["outcome"], user=request.user)
    else:
        raise RulewoodError(_("An outcome cannot be empty."))
    return _at(page.model, number)


def write(request: Request, pk: UUID, number: int | None = None) -> HttpResponse:
    """Edit a rule, or write a new last one. Until it is saved, each post gives the form and its figures."""
    page = ModelPage.of(request, pk, RuleSet, Role.EDITOR)
    policy, source = Policy.of(page.content), Source.of(page.revision)
    if number is not None and not 1 <= number <= len(policy.entries):
        raise Http404
    place, usual = (
        number or len(policy.entries) + 1,
        policy.usual_outcome,
    )
    form = RuleForm(
        request.POST, page.content.features, *(policy.entries[number - 1] if number else ((), usual))
    )
    if "save" in request.POST and _saved(page, form, number):
        return _at(page.model, place)
    falls = form.rule and policy.spliced(place - 1, len(policy.entries), (form.rule, usual)).waterfalls(
        source
    )
    return page.render(
        "rules/write.html",
        "rules",
        **terms(page.content.target, page.content.outcomes),
        form=form,
        number=number,
        place=place,
        saving="save" in request.POST,
        conditions=worded(form.rule or (), {feature.name: feature for feature in form.features}),
        samples=[
            *zip(
                [_("Training"), page.revision.provenance.title],
                [f.at(place - 1) for f in falls or ()],
                strict=False,
            )
        ],
    )


@require_POST
def measure(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, RuleSet, Role.EDITOR)
    dataset = checked(TableForm(request.POST, team=page.model.team))["table"]
    return redirect(rule_sets.copy_on(page.revision, dataset, user=request.user))


def _saved(page: ModelPage[RuleSet], form: RuleForm, number: int | None) -> bool:
    try:
        if not form.conditions:
            raise RulewoodError(_("Add at least one condition."))
        if not (form.is_valid() and form.rule):
            return False
        entry = form.rule, form.cleaned_data["outcome"]
        if number:
            rule_sets.rewrite(page.revision, number, entry, user=page.request.user)
        else:
            rule_sets.add(page.revision, [entry], user=page.request.user)
    except RulewoodError as error:
        form.add_error(None, str(error))
        return False
    return True


def _at(model: SavedModel, number: int) -> HttpResponse:
    """The page at a rule, so that the keyboard stays where it was."""
    page = f"?page={(number - 1) // _A_PAGE + 1}" if number > _A_PAGE else ""
    return redirect(f"{model.get_absolute_url()}{page}#rule-{number}")


def _totals(rules: RuleSet, report: dict[str, Any], falls: list[Waterfall]) -> list[tuple[str | None, Any]]:
    """Each outcome's figures in each sample; then, under None, those of all rows."""
    samples = [by_outcome(rules, tallies["added"]) for tallies in rule_sets.tallies_of(rules, report)]
    named: list[tuple[str | None, Any]] = [
        (outcome_text(name), [one[name] for one in samples]) for name in [*samples[0]][:_A_PAGE]
    ]
    return (
        named if rules.target.followed is None else [*named, (None, [fall.so_far.at(-1) for fall in falls])]
    )


def _lines(rules: RuleSet, falls: list[Waterfall], positions: Any) -> list[dict[str, Any]]:
    added = [fall.added for fall in falls]
    unstable = added[0].differs(added[-1])
    return [
        {
            "number": i + 1,
            "is_default": rules.is_default(i),
            "conditions": worded(rules.conjunctions[i], rules.by_name),
            "outcome": outcome_text(rules.outcomes[i]),
            "samples": [fall.at(i) for fall in falls],
            "tiny": 0 < added[0].rows[i] < FEW_ROWS,
            "idle": not added[0].rows[i],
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
    path("models/<uuid:pk>/rules/change/", change, name="change_rule"),
    path("models/<uuid:pk>/rules/new/", write, name="new_rule"),
    path("models/<uuid:pk>/rules/<int:number>/", write, name="edit_rule"),
    path("models/<uuid:pk>/rules/measure/", measure, name="measure_rules"),
]
