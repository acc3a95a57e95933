"""The rows behind a rule of a set or of a mining run. A tree's are in its explorer."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.urls import path

from trees import storage
from trees.core.data.phrases import worded
from trees.core.models.rules.model import RuleSet
from trees.http import Request
from trees.models import Role
from trees.services.library.source import Source
from trees.services.rules import set_rows
from trees.services.rules.origins import Origin
from trees.views.pages import ModelPage, page_of, table_page
from trees.views.rules.finding import mining_run


def of_set(request: Request, pk: UUID, number: int) -> HttpResponse:
    page = ModelPage.of(request, pk, RuleSet)
    rows = _rows(request, page.content, Source.of(page.revision), number, alone=False)
    back = page.model.get_absolute_url() + page.query
    return page.render("rules/rows.html", "rules", frame="library/model.html", back=back, **rows)


def of_mined(request: Request, pk: UUID, number: int) -> HttpResponse:
    job = mining_run(request, pk, Role.VIEWER)
    source = Origin(job).source
    rows = _rows(request, storage.content_of(job, RuleSet), source, number, alone=True)
    frame = {"frame": "tables/base.html", "back": job.result_url}
    return table_page(request, source.snapshot.dataset, "rules/rows.html", "mine", **frame, **rows)


def _rows(request: Request, rules: RuleSet, source: Source, number: int, *, alone: bool) -> dict[str, Any]:
    if not 1 <= number <= len(rules.outcomes) - alone:
        raise Http404
    validation, rule = request.GET.get("sample") == "validation", rules.conjunctions[number - 1]
    earlier = () if alone else rules.rules[: number - 1]
    table, positions = set_rows.rows_under(rule, earlier, rules.features, source, validation=validation)
    return {
        "number": number,
        "validation": validation,
        "shielded": bool(earlier),
        "conditions": worded(rule, rules.by_name),
        "listing": page_of(table, positions, request.GET.get("page")),
    }


urlpatterns = [
    path("models/<uuid:pk>/rules/<int:number>/rows/", of_set, name="rule_rows"),
    path("jobs/<uuid:pk>/rules/<int:number>/rows/", of_mined, name="mined_rows"),
]
