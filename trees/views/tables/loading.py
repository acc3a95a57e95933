"""What the pages of a table that has been read have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from trees import access
from trees.forms.tables.source import SourceForm
from trees.http import Request
from trees.models import Dataset, Role, Snapshot
from trees.services.tables.profiles import TableProfile
from trees.services.tables.roles import change_roles

TableView = Callable[[Request, TableProfile], HttpResponse]


def once_read(page: TableView) -> Callable[[Request, UUID], HttpResponse]:
    """Any member may look, and an editor may post. A table that is not read yet leads to its questions."""

    @wraps(page)
    def view(request: Request, pk: UUID) -> HttpResponse:
        dataset = access.dataset(request.user, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
        if dataset.current is None:
            return redirect("reading", pk)
        return page(request, TableProfile(dataset, dataset.current))

    return view


def earlier_setup(request: Request, dataset: Dataset, model_kind: str, job_kind: str) -> dict[str, Any]:
    """The settings of the model or job that a form is asked to start from."""
    if pk := request.GET.get("model"):
        model = access.model(request.user, pk, kind=model_kind)
        setup, second = model.setup, model.second_id
    elif (pk := request.GET.get("job")) and (job := access.job(request.user, pk)).kind == job_kind:
        setup, second = job.arguments, job.arguments["second"]
    else:
        return _asked_guide(request)
    tables_of_team = Snapshot.objects.filter(
        pk__in=[second] if second else [], dataset__team=dataset.team
    ).values_list("dataset", flat=True)
    return setup | {"second_table": tables_of_team.first()}


def _asked_guide(request: Request) -> dict[str, Any]:
    """As the links of the Guides tab name it, with a target if the table has none."""
    guide, target = request.GET.get("guide"), request.GET.get("target")
    return {"guide_asked": guide} | ({"roles": {"target": target}} if target else {}) if guide else {}


def keep_roles(request: Request, form: SourceForm) -> None:
    """A valid form's roles are for its one model, unless the analyst asks to save them."""
    if form.saves_roles:
        change_roles(form.dataset, form.table_roles(), user=request.user)
