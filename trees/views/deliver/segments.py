"""A model's segments in plain words, and the list of their rows."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from trees import access
from trees.core.data.sample import Counts
from trees.core.derive import to_be_read
from trees.core.models.protocol import Model
from trees.core.rulesets.segments import Segments
from trees.core.stats.groups import FEW_ROWS
from trees.forms.deliver.segments import ListForm
from trees.http import Request
from trees.models import Dataset, Role
from trees.services.deliver.segments import start_list
from trees.services.kinds import APP_KINDS
from trees.services.library.source import Source
from trees.views.pages import ModelPage

_MOST_SHOWN = 200


def show(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    if page.model.kind not in ("tree", "rules"):
        raise Http404
    segments = Segments.of(page.content, request.GET.get("answer"))
    offered = range(1, 1 + min(_MOST_SHOWN, int((segments.training.rows > 0).sum())))
    form = ListForm(request.POST or None, request.FILES or None, offered=offered)
    if form.is_valid():
        rows, numbers = form.cleaned_data["file"] or _own_table(page), form.cleaned_data["segment"]
        asked = {"answer": segments.answer, "max_rows": form.cleaned_data["max_rows"]}
        return redirect(start_list(page.revision, rows, numbers, user=request.user, **asked))
    validation = next(iter(APP_KINDS[page.model.kind].validation(page.content, page.revision.report)), None)
    best = segments.above_average[:_MOST_SHOWN]
    return page.render(
        "deliver/segments.html",
        "segments",
        form=form,
        segments=segments,
        lines=[*_lines(segments, offered, validation, same_table=not page.revision.second_id)],
        ticked=form.cleaned_data.get("segment", ()) if form.is_bound else best,
        needed=[one.name for one in to_be_read(page.content.used_features, lambda name: False)],
        is_checked=bool(validation),
        unshown=len(segments.groups) - _MOST_SHOWN if len(offered) == _MOST_SHOWN else 0,
        **_lead(segments, len(best), validation or segments.decision.counts),
    )


def _own_table(page: ModelPage[Model]) -> Dataset:
    return access.dataset(page.request.user, Source.of(page.revision).snapshot.dataset_id)


def _lead(segments: Segments, best: int, counts: Counts) -> dict[str, Any]:
    together = segments.together(best, counts)
    return {"best": best, "top": together.at(0), "others": together.at(1)}


def _lines(
    segments: Segments, numbers: range, validation: Counts | None, *, same_table: bool
) -> Iterator[dict[str, Any]]:
    training, checked = segments.training, segments.figures(validation) if validation else None
    differs, names = training.differs(checked) if checked else None, segments.decision.group_names
    for place, number in enumerate(numbers):
        own, check = training.at(place), checked.at(place) if checked else {}
        yield own | {
            "number": number,
            "name": names and names[segments.groups[place]],
            "who": segments.wording(number),
            "rows": own["rows"] + (check.get("rows", 0) if same_table else 0),
            "bar": 100 * max(0, own["rate"]) / training.rate[0] if training.rate[0] > 0 else 0,
            "check": check.get("rate"),
            "is_unsure": own["rows"] < FEW_ROWS or (differs is not None and bool(differs[place])),
        }


urlpatterns = [path("models/<uuid:pk>/segments/", show, name="segments")]
