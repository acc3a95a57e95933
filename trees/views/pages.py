"""What the pages of one model, or of one table, have in common."""

from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import IO, Any
from uuid import UUID

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from trees import access, storage
from trees.models import Dataset, Revision, Role, SavedModel

# For each kind of model, its tabs' URL names and titles.
TABS = {
    "tree": {
        "tree": _("Tree"),
        "tree_rules": _("Rules"),
        "quality": _("Quality"),
        "tree_compare": _("Compare"),
        "tree_bins": pgettext_lazy("tab", "Bins"),
        "export": _("Export"),
        "score": _("Score"),
        "history": _("History"),
    },
    "bins": {
        "bins": pgettext_lazy("tab", "Bins"),
        "apply_bins": _("Apply"),
        "export": _("Export"),
        "score": _("Score"),
        "history": _("History"),
    },
    "rules": {"rules": _("Rules"), "export": _("Export"), "score": _("Score"), "history": _("History")},
}
_LAST_TABS = {"share": pgettext_lazy("tab", "Share"), "about": _("About")}  # of every model
TABLE_TABS = {
    "table": pgettext_lazy("tab", "Columns"),
    "rows": pgettext_lazy("tab", "Rows"),
    "correlations": _("Correlations"),
    "cross_table": _("Cross-table"),
    "derive": _("Derive"),
    "roles": _("Roles"),
    "reading": _("File"),
    "about": _("About"),
}


@dataclass
class ModelPage:
    """A model at the revision that the request names in `rev`, by default the latest."""

    request: HttpRequest
    model: SavedModel
    revision: Revision

    @classmethod
    def of(
        cls, request: HttpRequest, pk: UUID, kind: str | None = None, need: Role = Role.VIEWER
    ) -> "ModelPage":
        model = access.model(request.user, pk, need, kind)
        return cls(request, model, access.revision(model, request.POST.get("rev") or request.GET.get("rev")))

    @cached_property
    def content(self) -> Any:
        return storage.content_of(self.revision)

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

    def render(self, template: str, tab: str, **context: Any) -> HttpResponse:
        model = self.model
        tabs = [
            (reverse(name, args=[model.pk]) + self.query, title, name == tab)
            for name, title in (TABS[model.kind] | _LAST_TABS).items()
        ]
        dataset = model.snapshot and model.snapshot.dataset
        common = {
            "page": self,
            "model": model,
            "revision": self.revision,
            "team": model.team,
            "dataset": dataset,
        }
        return render(self.request, template, common | {"tabs": tabs, "may_edit": self.may_edit} | context)


def table_page(
    request: HttpRequest, dataset: Dataset, template: str, tab: str = "", **context: Any
) -> HttpResponse:
    tabs = [(reverse(name, args=[dataset.pk]), title, name == tab) for name, title in TABLE_TABS.items()]
    may_edit = access.may(request.user, dataset.team, Role.EDITOR)
    return render(
        request,
        template,
        {"dataset": dataset, "team": dataset.team, "tabs": tabs, "may_edit": may_edit} | context,
    )


def download(content: bytes | IO[bytes], name: str, media_type: str) -> FileResponse:
    """A file to save, which the browser must never run as a page."""
    safe_name = "".join("_" if c in '\\/:*?"<>|' or not c.isprintable() else c for c in name)
    file = BytesIO(content) if isinstance(content, bytes) else content
    response = FileResponse(file, as_attachment=True, filename=safe_name, content_type=media_type)
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response
