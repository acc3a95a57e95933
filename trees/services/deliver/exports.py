"""A revision as a file: at once if the model is small, and else from a job."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from django.utils.translation import get_language, override

from trees import storage
from trees.core.base.errors import unknown
from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.derive import computed_notes, recipe_of, to_be_supplied
from trees.core.export import DERIVED, DIALECTS, FORMATS, as_file, export
from trees.core.export.code.inputs import engine_for
from trees.core.export.reports.sheets import UNTESTED, Validated, card_sheet, cover_of, sheets_of
from trees.core.verify import self_check
from trees.models import Job, Revision, User
from trees.services import results
from trees.services.kinds import APP_KINDS
from trees.services.library import revision_jobs, sharing
from trees.services.library.champions import Champion
from trees.services.library.source import Source
from trees.services.money import Ledger, fingerprint
from trees.storage import bounds

PICTURES = ("dot", "svg", "png", "pdf")
OPTIONS = {
    "sql": ("dialect", "table", "derived", "check", "part"),
    "sas": ("table", "derived", "check", "part"),
    "python": ("derived",),
    "pmml": ("derived",),
    **dict.fromkeys(PICTURES, ("depth", "unfolded", "counts")),
}
_REPORTS = ("markdown", "csv", "xlsx")
_SCORERS = ("sql", "sas", "python", "pmml")
_CHEAPER = 4  # so that a tree of up to some 10,000 leaves is exported on the quick queue, behind no long fit
_DEARER = 20  # a self-check makes several cases for each cut, and scores them
_FIRST_SHEETS, _FIRST_ROWS = 5, 20


@dataclass(frozen=True)
class Export:
    revision: Revision
    format: str
    options: dict[str, Any]
    shared: bool  # for the holders of a link, and so made from the trimmed model alone

    @classmethod
    def of(cls, revision: Revision, format: str, *, shared: bool = False, **options: Any) -> "Export":
        """Options that the format does not have are passed over."""
        if format not in FORMATS:
            raise unknown("format", format, FORMATS)
        own: dict[str, Any] = {name: options.get(name) for name in OPTIONS.get(format, ())}
        if "check" in own:
            own |= {"check": True, "table": None} if own["check"] else {"check": None, "part": None}
        if own.get("unfolded") is not None:
            own["unfolded"] = tuple(sorted(own["unfolded"]))
        if own.get("dialect") and own["dialect"] not in DIALECTS:  # or each misspelling would be a job
            raise unknown("dialect", own["dialect"], DIALECTS)
        if own.get("derived") and own["derived"] not in DERIVED:
            raise unknown("option", own["derived"], DERIVED)
        return cls(revision, format, own, shared)

    @property
    def name(self) -> str:
        """Of its file."""
        name = self.revision.model.name
        return _("{name}, check").format(name=name) if self.options.get("check") else name

    def asked(self, user: User | None) -> bytes | Job:
        """A preview and its download share the work."""
        revision, money, note = self.revision, self._money, self._note
        cost = bounds.of_model(revision) + (bounds.of_table(Source.of(revision).snapshot) if money else 0)
        cost *= _DEARER if self.options.get("check") else 1
        if bounds.is_small(cost):
            key = revision.file.name, self.format, self.shared, get_language(), money, note
            return storage.kept((*key, *self.options.values()), self.made, len)
        title = _("Exporting {name} as {format}")
        title = title.format(name=revision.model.name, format=_(FORMATS[self.format].label))
        arguments = {"format": self.format, "options": self.options, "shared": self.shared}
        arguments |= {"money": money} if money else {}
        arguments |= {"note": note} if note else {}
        return results.asked(
            "export", revision, title, "export", arguments, user=user, cells=cost // _CHEAPER
        )

    @property
    def _money(self) -> str:
        """Changes with the money that a report shows. The holders of a link are shown none."""
        return fingerprint(self.revision) if self.format in _REPORTS and not self.shared else ""

    @property
    def _note(self) -> str:
        """That rules on top of a policy are not the whole of it. The holders of a link are not told which."""
        if not (base := Champion.under(self.revision.model)):
            return ""
        with override("en") if self.format in _SCORERS else nullcontext():
            said = _(
                "These rules go on top of another policy, which this file does not hold. "
                "Apply that first, and these only to the rows that it lets through."
            )
            if self.shared or (rows := self.revision.snapshot) is None:
                return said
            return said + " " + _("That policy is “{policy}”.").format(policy=base.title(rows.dataset))

    def derived_columns(self) -> tuple[dict[str, str], dict[str, str]]:
        """The recipes that it computes, and those that its user must."""
        if self.format not in _SCORERS:
            return {}, {}
        engine = self.options["dialect"] or "sqlite" if self.format == "sql" else self.format
        engine = engine_for(engine, self.options["derived"] or "compute")
        features = storage.content_of(self.revision).used_features
        supplied = {
            f.name: recipe.describe() for f in to_be_supplied(features, engine) if (recipe := recipe_of(f))
        }
        return computed_notes(features, engine), supplied

    def made(self) -> bytes:
        revision, format = self.revision, self.format
        model = sharing.content_of(revision) if self.shared else storage.content_of(revision)
        options = {**self.options}
        if options.pop("check", None):
            return as_file(self_check(model, format, **options), format)
        if format in _REPORTS:
            validation = UNTESTED if self.shared else validation_of(revision)
            options["validation"] = replace(validation, note=self._note)
        elif format in (*_SCORERS, "text"):
            options["note"] = self._note
        if format in _SCORERS and not self.shared:
            options["columns"] = column_names(revision)
        return as_file(export(model, format, **options), format)


def run_export(job: Job, progress: Progress) -> None:
    revision, format = revision_jobs.revision_of(job), job.arguments["format"]
    wanted = Export.of(revision, format, shared=job.arguments["shared"], **job.arguments["options"])
    progress(0.1, _("Writing the file"))
    content, filename = wanted.made(), f"{wanted.name}.{FORMATS[format].extension}"
    sheets = first_sheets(revision) if format == "xlsx" and not wanted.shared else []
    results.finish(job, lambda file: file.write(content), filename, sheets=sheets)


def first_sheets(revision: Revision) -> list[dict[str, Any]]:
    """How the workbook begins."""
    model = storage.content_of(revision)
    sheets = sheets_of(model, validation_of(revision))
    if cover := cover_of(model):
        sheets = [card_sheet(cover, sheets), *cover.tables[1:], *sheets]
    return [
        {
            "title": sheet.title,
            "columns": [*sheet.columns],
            "rows": [*islice(sheet.shown_rows(), _FIRST_ROWS)],
        }
        for sheet in sheets[:_FIRST_SHEETS]
    ]


def column_names(revision: Revision) -> list[str]:
    """The names in the model's table, which no result may take."""
    snapshot = revision.snapshot
    return [column["name"] for column in snapshot.report["columns"]] if snapshot else []


def validation_of(revision: Revision) -> Validated:
    counts = APP_KINDS[revision.model.kind].validation(storage.content_of(revision), revision.report)
    if (ledger := Ledger.of_model(revision)) is None:
        return Validated(counts, revision.provenance)
    return Validated(counts, revision.provenance, ledger.by_decisions(revision), ledger.notes)
