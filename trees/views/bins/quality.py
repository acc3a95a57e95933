"""Whether each column's bins hold on the validation rows."""

from uuid import UUID

from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _

from trees.core.models.bins.model import BinSet
from trees.http import Request
from trees.services.bins.bin_reports import BinReport
from trees.views.bins import bin_table
from trees.views.bins.column import column_url
from trees.views.pages import ModelPage, paged


def quality(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, BinSet)
    report = BinReport.of(page.revision)
    ranked = report.ranked(page.content)
    pages = paged(request, ranked, 100)
    columns = [bin_table.overview(one) | {"url": column_url(page, one.name)} for one in pages]
    return page.render(
        "bins/quality.html",
        "bins_quality",
        report=report,
        pages=pages,
        columns=columns,
        holding=sum(one.verdict == "holds" for one in ranked),
        strongest=max(table.strength[1] for one in ranked for _title, table in one.samples),
        strength=_(ranked[0].training.strength[0]),
        target=page.content.target,
        event=page.content.target.followed_class,
    )


urlpatterns = [path("models/<uuid:pk>/bins/quality/", quality, name="bins_quality")]
