"""Changing a rule set's rules."""

from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from trees.core.base.errors import RulewoodError
from trees.core.data.phrases import worded
from trees.core.models.rules.model import RuleSet
from trees.forms.checked import checked
from trees.forms.deliver.scoring import TableForm
from trees.forms.rules.finding import ChangeForm
from trees.forms.rules.writing import RuleForm
from trees.http import Request
from trees.models import Role, SavedModel
from trees.services.library.source import Source
from trees.services.rules import rule_sets, set_edits
from trees.services.rules.rule_sets import Policy
from trees.views.pages import ModelPage
from trees.views.rules.listing import terms
from trees.views.rules.overview import A_PAGE


@require_POST
def change(request: Request, pk: UUID) -> HttpResponse:
    page, asked = ModelPage.of(request, pk, RuleSet, Role.EDITOR), checked(ChangeForm(request.POST))
    base, number, place = page.revision, asked["number"], asked["place"]
    if asked["remove"]:
        set_edits.remove(base, number, user=request.user)
    elif place is not None:
        set_edits.move(base, number, place, user=request.user)
        return _at(page.model, place)
    elif asked["outcome"]:
        set_edits.set_outcome(base, number, asked["outcome"], user=request.user)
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
            set_edits.rewrite(page.revision, number, entry, user=page.request.user)
        else:
            set_edits.add(page.revision, [entry], user=page.request.user)
    except RulewoodError as error:
        form.add_error(None, str(error))
        return False
    return True


def _at(model: SavedModel, number: int) -> HttpResponse:
    """The page at a rule, so that the keyboard stays where it was."""
    page = f"?page={(number - 1) // A_PAGE + 1}" if number > A_PAGE else ""
    return redirect(f"{model.get_absolute_url()}{page}#rule-{number}")


urlpatterns = [
    path("models/<uuid:pk>/rules/change/", change, name="change_rule"),
    path("models/<uuid:pk>/rules/new/", write, name="new_rule"),
    path("models/<uuid:pk>/rules/<int:number>/", write, name="edit_rule"),
    path("models/<uuid:pk>/rules/measure/", measure, name="measure_rules"),
]
