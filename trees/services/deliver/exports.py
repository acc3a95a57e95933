"""A revision as a file."""

from typing import Any

from django.utils.translation import get_language

from trees import storage
from trees.core.export import export
from trees.core.export.reports.sheets import Validated
from trees.models import Revision
from trees.services.kinds import APP_KINDS

PICTURES = ("dot", "svg", "png", "pdf")
OPTIONS = {"sql": ("dialect", "table"), **dict.fromkeys(PICTURES, ("depth", "unfolded"))}
_REPORTS = ("markdown", "csv", "xlsx")
_SCORERS = ("sql", "python", "pmml")


def exported(revision: Revision, format: str, **options: Any) -> str | bytes:
    """Options that the format does not have are passed over. A preview and its download share the work."""
    options = {name: options.get(name) for name in OPTIONS.get(format, ())}
    key = revision.file.name, format, get_language(), *options.values()

    def make() -> str | bytes:
        more: dict[str, Any] = {"columns": column_names(revision)} if format in _SCORERS else {}
        more |= {"validation": validation_of(revision)} if format in _REPORTS else {}
        return export(storage.content_of(revision), format, **options, **more)

    return storage.kept(key, make, len)


def column_names(revision: Revision) -> list[str]:
    """The names in the model's table, which no result may take."""
    snapshot = revision.model.snapshot
    return [column["name"] for column in snapshot.report["columns"]] if snapshot else []


def validation_of(revision: Revision) -> Validated:
    return APP_KINDS[revision.model.kind].validation(storage.content_of(revision), revision.report)
