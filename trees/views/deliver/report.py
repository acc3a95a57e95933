"""The report for a committee."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from trees.core.models.protocol import Model
from trees.http import Request
from trees.services.report import asking
from trees.services.scorecard.cut_offs import usual_cut_off
from trees.views.pages import ModelPage
from trees.views.repeats import repeatable


@repeatable  # it must see whether anything has changed, and gives the earlier job if not
def report(request: Request, pk: UUID) -> HttpResponse:
    page, names = ModelPage.of(request, pk, Model), asking.ReportOptions.model_fields
    if request.method != "POST":
        cut_off = usual_cut_off(page.revision) if page.model.kind == "scorecard" else None
        return page.render("deliver/report.html", "report", cut_off=cut_off)
    options = asking.ReportOptions.of(
        **{name: request.POST[name] for name in names if request.POST.get(name)}
    )
    return redirect(asking.asked(page.revision, options, user=request.user))


urlpatterns = [path("models/<uuid:pk>/report/", report, name="report")]
