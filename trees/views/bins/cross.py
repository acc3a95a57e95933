"""The crosses and rules of a binning or a scorecard: their page, and making them."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.core.base.errors import RulewoodError, unknown
from trees.core.data.phrases import worded
from trees.core.models.bins.cross import Cross
from trees.forms.bins.crosses import CrossForm, CrossSettingsForm, TermRuleForm
from trees.forms.checked import checked
from trees.http import Request
from trees.models import Role
from trees.services.bins import bin_edits, crosses
from trees.services.bins.crosses import CrossEditor
from trees.views.bins import bin_table
from trees.views.bins.column import bench_page, column_url, money_of, neighbours, term_figures
from trees.views.bins.heat_map import heat_map
from trees.views.pages import ModelPage


@never_cache
def show(request: Request, pk: UUID) -> HttpResponse:
    page = bench_page(request, pk)
    if (editor := CrossEditor.of(page.revision, request.GET.get("column", ""))) is None:
        return redirect(page.model.get_absolute_url() + page.query)  # an undo may have taken it away
    cross, target = editor.binning, editor.bins.target
    context = term_figures(page, editor, editor.report.judge(cross, target), [])
    points = context["card"].points[cross.title] if "card" in context else None
    training = editor.source.parts().training if editor.has_rows else None
    return page.render(
        "bins/cross.html",
        page.model.kind,
        **context,
        **neighbours(page, editor),
        cross=cross,
        sums=money_of(page, context["judged"]),
        map=heat_map(cross, target, training, points),
        rate_title=bin_table.rate_title(target),
        again=CrossSettingsForm(None, dict(editor.params)),
        may_change=page.may_edit and page.is_latest,
        urls={"stability": column_url(page, cross.title, "bin_stability")},
        next=request.get_full_path(),
    )


def new(request: Request, pk: UUID) -> HttpResponse:
    page = bench_page(request, pk, Role.EDITOR)
    columns = [feature.name for feature in crosses.features_of(page.revision)]
    form = CrossForm(request.POST or None, columns, columns)
    if form.is_valid():
        first, second = form.cleaned_data["first"], form.cleaned_data["second"]
        try:
            made = crosses.add(page.revision, first, second, form.params, user=request.user)
            return _to(pk, bin_edits.bins_of(made).crosses[-1].title)
        except RulewoodError as error:
            form.add_error(None, str(error))
    target, pairs = bin_edits.bins_of(page.revision).target, crosses.suggested(page.revision)
    return page.render("bins/new_cross.html", page.model.kind, form=form, pairs=pairs, target=target)


@require_POST
def edit(request: Request, pk: UUID) -> HttpResponse:
    page = bench_page(request, pk, Role.EDITOR)
    editor = _editor(page, request.GET.get("column", ""))
    if "remove" in request.POST:
        crosses.remove(editor, user=request.user)
        return redirect(page.model)
    checked(form := CrossSettingsForm(request.POST))
    crosses.search_again(editor, form.params, user=request.user)
    return _to(pk, editor.binning.title)


def write_rule(request: Request, pk: UUID) -> HttpResponse:
    """A new rule, or the one named in `term`. Until it is saved, a post gives the form and its figures."""
    page = bench_page(request, pk, Role.EDITOR)
    title, saving = (request.POST or request.GET).get("term", ""), "save" in request.POST
    start = _editor(page, title).binning.rules[0] if title else ()
    form, rule, problem = TermRuleForm(request.POST, crosses.features_of(page.revision), start), None, ""
    try:
        rule = _written(page, form, title)
        if rule and saving:
            crosses.save_rule(page.revision, rule, user=request.user)
            return _to(pk, rule.title)
    except RulewoodError as error:
        problem = str(error)
    judged = rule and crosses.judge(page.revision, rule)
    return page.render(
        "bins/write_rule.html",
        page.model.kind,
        form=form,
        term=title,
        saving=saving,
        problem=problem,
        conditions=rule and worded(rule.rules[0], rule.by_name),
        judged=judged,
        figures=judged and bin_table.first_bin(judged),
    )


def _written(page: ModelPage[Any], form: TermRuleForm, title: str) -> Cross | None:
    if form.is_bound and not form.conditions:
        raise RulewoodError(_("Add at least one condition."))
    name = checked(form)["name"] if form.is_bound else ""
    return crosses.rule_of(page.revision, form.rule, name, title) if form.rule else None


def _editor(page: ModelPage[Any], title: str) -> CrossEditor:
    if (editor := CrossEditor.of(page.revision, title)) is None:
        raise unknown("column", title, [cross.title for cross in bin_edits.bins_of(page.revision).crosses])
    return editor


def _to(pk: UUID, title: str) -> HttpResponse:
    return redirect(f"{reverse('bin_cross', args=[pk])}?{urlencode({'column': title})}")


urlpatterns = [
    path("models/<uuid:pk>/bins/cross/", show, name="bin_cross"),
    path("models/<uuid:pk>/bins/cross/new/", new, name="new_cross"),
    path("models/<uuid:pk>/bins/cross/edit/", edit, name="cross_edit"),
    path("models/<uuid:pk>/bins/cross/rule/", write_rule, name="term_rule"),
]
