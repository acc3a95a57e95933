"""A binning as a whole: its columns by strength, and applying it."""

from collections.abc import Sequence
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.core.binning.choice import Drop
from trees.core.data.features import Kind
from trees.core.models.bins.model import BinSet
from trees.forms.bins.start import ApplyForm, ChoiceForm
from trees.http import Request
from trees.models import Role
from trees.services.bins import bin_applying, bin_edits
from trees.services.bins.bin_reports import BinReport
from trees.views.bins import bin_table, headlines
from trees.views.bins.column import column_url
from trees.views.pages import ModelPage

_COLUMNS_A_PAGE = 500


@never_cache
def ranking(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, BinSet)
    if (
        len(page.content.binnings) == 1
        and not page.content.crosses
        and not BinReport.of(page.revision).dropped
    ):
        return redirect(column_url(page, page.content.binnings[0].title))
    return _listed(request, page, _choice_form(page, None))


@require_POST
def choose(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, BinSet, Role.EDITOR)
    form = _choice_form(page, request.POST)
    if not form.is_valid():
        return _listed(request, page, form)
    drops = bin_edits.choose(page.revision, form.params, user=request.user)
    if len(drops) == len(page.content.decisions()):
        return _listed(request, page, form, refused=drops)
    if not drops:
        messages.success(request, _("Every column passes, so all are kept."))
    return redirect(page.model)


def _choice_form(page: ModelPage[BinSet], data: QueryDict | None) -> ChoiceForm:
    has_dates = any(feature.kind is Kind.DATE for feature in page.content.features)
    return ChoiceForm(data, target=page.content.target, has_dates=has_dates)


def _listed(
    request: Request, page: ModelPage[BinSet], choice: ChoiceForm, refused: Sequence[Drop] = ()
) -> HttpResponse:
    """`refused` are the reasons of a choice that would have left no column."""
    report = BinReport.of(page.revision)
    ranked = report.ranked(page.content)
    pages = Paginator(ranked, _COLUMNS_A_PAGE).get_page(request.GET.get("page"))
    return page.render(
        "bins/ranking.html",
        "bins",
        report=report,
        pages=pages,
        headline=headlines.of_binning(ranked),
        strongest=ranked[0].training.strength[1],
        locked=not (page.may_edit and page.is_latest),
        choice=choice,
        refused=refused,
        columns=[bin_table.overview(one) | {"url": column_url(page, one.name)} for one in pages],
        strength=_(ranked[0].training.strength[0]),
        target=page.content.target,
        event=page.content.target.followed_class,
    )


@require_POST
def keep(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, BinSet, Role.EDITOR)
    bin_edits.keep_columns(page.revision, {*request.POST.getlist("columns")}, user=request.user)
    return redirect(page.model)


def apply(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, BinSet, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    form = ApplyForm(request.POST or None, model=page.model, target=page.content.target)
    if not form.is_valid():
        return page.render("bins/apply.html", "bins", form=form, report=BinReport.of(page.revision))
    table, output = form.cleaned_data["table"], form.cleaned_data["output"]
    as_table = "as_table" in request.POST
    return redirect(
        bin_applying.start_applying(page.revision, table, output, user=request.user, as_table=as_table)
    )


urlpatterns = [
    path("models/<uuid:pk>/bins/", ranking, name="bins"),
    path("models/<uuid:pk>/bins/choose/", choose, name="choose_columns"),
    path("models/<uuid:pk>/bins/keep/", keep, name="keep_columns"),
    path("models/<uuid:pk>/bins/apply/", apply, name="apply_bins"),
]
