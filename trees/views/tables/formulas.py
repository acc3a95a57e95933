"""What the formula editor asks: the names that it can complete, and what a formula gives."""

from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import Http404, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _

from trees import access
from trees.core.data.formula import FormulaError, Type, quoted, written
from trees.core.data.formula.functions import FUNCTIONS
from trees.core.data.formula.words import KEYWORDS
from trees.http import Request
from trees.models import Snapshot
from trees.services.tables import formulas, snapshots
from trees.views.repeats import repeatable


@repeatable
def formula(request: Request, pk: UUID) -> JsonResponse:
    """It stores nothing, so a viewer may post."""
    dataset, asked = access.dataset(request.user, pk), request.POST or request.GET
    try:
        snapshot = get_object_or_404(dataset.snapshots, pk=asked.get("snapshot") or dataset.current_id)
    except ValidationError:
        raise Http404 from None
    if request.method == "POST":
        wanted = next((kind for kind in Type if kind == asked.get("wanted")), None)
        return JsonResponse(_checked(snapshot, asked.get("text", ""), wanted))
    if "column" in asked:
        names = formulas.categories(snapshot, asked["column"])
        return JsonResponse({"offers": [{"name": name, "text": quoted(name)} for name in names]})
    return JsonResponse({"offers": _offers(snapshot)})


def _offers(snapshot: Snapshot) -> list[dict[str, Any]]:
    columns = [
        {"name": column.name, "text": written(column.name), "about": _(column.kind), "kind": column.kind}
        for column in snapshots.outline(snapshot)
    ]
    functions = [
        {
            "name": name,
            "text": f"{name}(",
            "label": f"{name}({function.arguments})",
            "about": _(function.about),
        }
        for name, function in FUNCTIONS.items()
    ]
    return [*columns, *functions, *({"name": word, "text": f"{word} ", "keyword": True} for word in KEYWORDS)]


def _checked(snapshot: Snapshot, text: str, wanted: Type | None) -> dict[str, Any]:
    try:
        trial = formulas.tried(snapshot, text, wanted)
    except FormulaError as error:
        return {"mistakes": [_mistake(error, "error")]}
    return {
        "summary": trial.summary,
        "mistakes": [_mistake(doubt, "doubt") for doubt in trial.formula.doubts],
    }


def _mistake(error: FormulaError, level: str) -> dict[str, Any]:
    return {"message": str(error), "start": error.start, "end": error.end, "level": level}


urlpatterns = [path("tables/<uuid:pk>/formula/", formula, name="formula")]
