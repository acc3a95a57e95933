"""What the pages of one team, one table or one model have in common."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, cast
from uuid import UUID

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

from trees import access, storage
from trees.core.data.flags import flag_cautions
from trees.core.data.table import Array, Table
from trees.http import Request
from trees.models import Dataset, Revision, Role, SavedModel, Team
from trees.storage import Content
from trees.views.suggestions import next_steps
from trees.views.tabs import MODEL_TABS, TABLE_TABS, TEAM_TABS, laid_out

_MOST_COLUMNS = 100  # on a page of rows


@dataclass
class ModelPage(Generic[Content]):
    """A model at the revision that the request names in `rev`, by default the latest."""

    request: Request
    model: SavedModel
    revision: Revision

    @staticmethod
    def of(request: Request, pk: UUID, kind: type[Content], need: Role = Role.VIEWER) -> "ModelPage[Content]":
        """`Model` stands for any kind."""
        model = access.model(request.user, pk, need, getattr(kind, "kind", None))
        return ModelPage(
            request, model, access.revision(model, request.POST.get("rev") or request.GET.get("rev"))
        )

    @cached_property
    def content(self) -> Content:
        return cast(Content, storage.content_of(self.revision))

    @property
    def is_latest(self) -> bool:
        return self.revision.pk == self.model.current_id

    @cached_property
    def may_edit(self) -> bool:
        return access.may(self.request.user, self.model.team, Role.EDITOR)

    @property
    def query(self) -> str:
        """What keeps a link on this revision."""
        return "" if self.is_latest else f"?rev={self.revision.number}"

    @property
    def cautions(self) -> list[str]:
        """For every tab."""
        return flag_cautions(storage.content_of(self.revision).target) if self.model.kind == "rules" else []

    def render(self, template: str, tab: str, **context: Any) -> HttpResponse:
        model = self.model
        tabs = laid_out(
            MODEL_TABS, model.pk, tab, may_edit=self.may_edit, revision=self.revision, query=self.query
        )
        dataset = self.revision.snapshot and self.revision.snapshot.dataset
        common = {
            "page": self,
            "model": model,
            "revision": self.revision,
            "team": model.team,
            "dataset": dataset,
            "may_edit": self.may_edit,
            "suggestions": partial(next_steps, self.revision, tab),  # only whole pages ask
        }
        return render(self.request, template, common | tabs | context)


def table_page(
    request: Request, dataset: Dataset, template: str, tab: str = "table", **context: Any
) -> HttpResponse:
    may_edit = access.may(request.user, dataset.team, Role.EDITOR)
    common = {"dataset": dataset, "team": dataset.team, "may_edit": may_edit}
    tabs = laid_out(TABLE_TABS, dataset.pk, tab, may_edit=may_edit)
    return render(request, template, common | tabs | context)


def page_of(table: Table, positions: Array, number: str | None, size: int = 50) -> dict[str, Any]:
    """One page of the rows at these positions, for parts/rows.html. Rows are numbered from 1."""
    pages = Paginator(range(len(positions)), size).get_page(number)
    shown = positions[max(0, pages.start_index() - 1) : pages.end_index()]
    columns = table.columns[:_MOST_COLUMNS]
    cells = [[(text, column.kind.ordered) for text in column.texts(shown)] for column in columns]
    rows = list(zip((shown + 1).tolist(), zip(*cells, strict=True), strict=True))
    return {
        "pages": pages,
        "columns": columns,
        "rows": rows,
        "more_columns": len(table.columns) - len(columns),
    }


def team_page(request: Request, team: Team, template: str, tab: str, **context: Any) -> HttpResponse:
    role = access.role_in(request.user, team) or 0
    common = {"team": team, "may_edit": role >= Role.EDITOR, "is_owner": role >= Role.OWNER}
    tabs = laid_out(TEAM_TABS, team.pk, tab, may_edit=role >= Role.EDITOR)
    return render(request, template, common | tabs | context)


def page_asked_for(request: Request, otherwise: str) -> str:
    """The `next` of the form or of its address, if it is one of this site's pages."""
    asked = request.POST.get("next") or request.GET.get("next", "")
    return asked if asked.startswith("/") and url_has_allowed_host_and_scheme(asked, None) else otherwise


def paged(request: Request, rows: Any, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def full_url(request: Request, path: str) -> str:
    """An address to hand to someone else."""
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)
