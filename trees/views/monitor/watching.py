"""The Monitor tab of every kind of model, and scoring a file, which adds to it."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from trees import access
from trees.core.derive import to_be_read
from trees.core.models.protocol import Model
from trees.core.monitor import PeriodKind, Watch
from trees.forms.monitor.adding import AddForm
from trees.http import Request
from trees.models import Job, Role
from trees.services.deliver import scoring
from trees.services.monitor import adding, batches, history
from trees.services.refit import new_rows
from trees.views.monitor import figures
from trees.views.pages import ModelPage, paged

_PERIOD_TITLES = {"week": _("Weeks"), "month": _("Months"), "quarter": _("Quarters")}
_RUNS = 20  # of scoring, that are listed
_FINDINGS = 5  # after the verdict


def monitor(request: Request, pk: UUID) -> HttpResponse:
    page, form = _page_and_form(request, pk)
    if not form.is_valid():
        return _render(page, form)
    return redirect(adding.add(page.revision, form.rows, user=request.user, **vars(form.dating)))


def score(request: Request, pk: UUID) -> HttpResponse:
    """The rows that are sent come back scored, as well as being counted."""
    page, form = _page_and_form(request, pk)
    if not form.is_valid():
        return page.render("monitor/score.html", "score", **_about_adding(page, form))
    start = scoring.score_file if form.cleaned_data["file"] else scoring.score_table
    return redirect(start(page.revision, form.rows, user=request.user, dating=form.dating))


def scored(request: Request, pk: UUID) -> HttpResponse:
    """The tab, under what a scoring job made."""
    job = access.job(request.user, pk)
    if job.kind != "score" or job.state != Job.State.DONE or job.model_id is None:
        raise Http404
    model = access.model(request.user, job.model_id)
    page = ModelPage[Model](request, model, access.revision(model, str(job.arguments["revision"])))
    found = {name: [*job.result[name].items()] for name in ("new_categories", "unreadable")}
    return _render(page, AddForm(None, None, team=model.team), job=job, **found)


def _page_and_form(request: Request, pk: UUID) -> tuple[ModelPage[Model], AddForm]:
    page = ModelPage.of(request, pk, Model, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    return page, AddForm(request.POST or None, request.FILES or None, team=page.model.team)


def _about_adding(page: ModelPage[Model], form: AddForm) -> dict[str, Any]:
    runs = page.model.jobs.filter(kind="score", state=Job.State.DONE).select_related("created_by")
    dates = [*batches.usual_dates(page.revision), *batches.date_features(page.revision)]
    return {
        "form": form,
        "runs": runs.defer("result")[:_RUNS],
        "date_names": [*dict.fromkeys(dates)],
        "needed": to_be_read(page.content.used_features, lambda name: False),
        "target": page.content.target,
    }


def _render(page: ModelPage[Model], form: AddForm, **more: Any) -> HttpResponse:
    request, rows = page.request, page.revision.snapshot
    own = history(page.revision)
    of_own_table = page.model.batches.filter(dataset=rows.dataset_id).count() if rows else 0
    kind: PeriodKind = next((one for one in own.period_kinds if one == request.GET.get("period")), "month")
    return page.render(
        "monitor/monitor.html",
        "monitor",
        **_about_adding(page, form),
        history=own,
        has_own_table=of_own_table > 0,
        has_new_rows=page.model.batches.count() > of_own_table,
        fitted_on=new_rows.fitted_on(page.revision),
        **more,
        entries=paged(request, own.entries, 20),
        recountable=any(batch.has_rows for batch in own.uncounted),
        period_titles=[(one, _PERIOD_TITLES[one]) for one in own.period_kinds],
        **(_shown(request, own.watch(kind)) if own else {}),
    )


@require_POST
def recount(request: Request, pk: UUID) -> HttpResponse:
    return redirect(adding.recount(ModelPage.of(request, pk, Model, Role.EDITOR).revision, user=request.user))


@require_POST
def change_batch(request: Request, pk: UUID, batch: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    found = get_object_or_404(page.model.batches, pk=batch)
    if "adds" in request.POST:
        batches.set_adds(found, request.POST["adds"] == "yes")
    elif "remove" in request.POST:
        batches.remove(found, user=request.user)
    return redirect(adding.page_url(page.revision))


def _shown(request: Request, watch: Watch) -> dict[str, Any]:
    if not watch.labels:
        return {}
    asked, score = request.GET, watch.score
    column = figures.chosen_column(watch, asked.get("column"))
    tables = {
        "score": score and figures.group_table(watch, score, asked, "score_page"),
        "column": column and figures.group_table(watch, column, asked, "column_page"),
    }
    return {
        "watch": watch,
        "findings": watch.findings[1 : 1 + _FINDINGS],
        "more_findings": watch.findings[1 + _FINDINGS :],
        "periods": watch.periods[::-1],
        "answers": figures.answers(watch),
        "recent": watch.labels[-figures.RECENT :],
        "base_rate": watch.whole.base_rate[0],
        "base_title": watch.title_of(watch.whole.for_rates),
        "has_rates": any(one.rate is not None for one in watch.periods),
        "columns": figures.column_lines(watch, asked),
        "charts": figures.charts(watch) | {name: one and one["chart"] for name, one in tables.items()},
        **tables,
    }


urlpatterns = [
    path("models/<uuid:pk>/monitor/", monitor, name="monitor"),
    path("models/<uuid:pk>/score/", score, name="score"),
    path("jobs/<uuid:pk>/scored/", scored, name="scored"),
    path("models/<uuid:pk>/monitor/recount/", recount, name="monitor_recount"),
    path("models/<uuid:pk>/monitor/batches/<uuid:batch>/", change_batch, name="monitor_batch"),
]
