"""A binning as a whole: its columns by strength, and applying it."""

from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.core.models.bins.model import BinSet
from trees.forms.bins.start import ApplyForm
from trees.http import Request
from trees.models import Role
from trees.services.bins import bin_applying, bin_edits
from trees.services.bins.bin_reports import BinReport
from trees.views.bins import bin_table
from trees.views.bins.column import column_url
from trees.views.pages import ModelPage

_COLUMNS_A_PAGE = 500


@never_cache
def ranking(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, BinSet)
    report = BinReport.of(page.revision)
    ranked = report.ranked(page.content)
    if len(ranked) == 1:
        return redirect(column_url(page, ranked[0].name))
    pages = Paginator(ranked, _COLUMNS_A_PAGE).get_page(request.GET.get("page"))
    return page.render(
        "bins/ranking.html",
        "bins",
        report=report,
        pages=pages,
        locked=not (page.may_edit and page.is_latest),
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
        return page.render("bins/apply.html", "apply_bins", form=form, report=BinReport.of(page.revision))
    table, output = form.cleaned_data["table"], form.cleaned_data["output"]
    as_table = "as_table" in request.POST
    return redirect(
        bin_applying.start_applying(page.revision, table, output, user=request.user, as_table=as_table)
    )


urlpatterns = [
    path("models/<uuid:pk>/bins/", ranking, name="bins"),
    path("models/<uuid:pk>/bins/keep/", keep, name="keep_columns"),
    path("models/<uuid:pk>/bins/apply/", apply, name="apply_bins"),
]
