"""A revision's report, which a job writes once for as long as nothing in it changes."""

from hashlib import sha256
from typing import Literal

from django.utils import timezone, translation
from pydantic import Field

from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.base.settings import Settings
from trees.core.export.disclosure import TINY
from trees.core.monitor import PeriodKind
from trees.core.report import WRITERS, check_cut_off, document_of
from trees.models import Job, Revision, User
from trees.services import results
from trees.services.deliver import verifying
from trees.services.library import revision_jobs
from trees.services.money import fingerprint
from trees.services.report.gathering import dossier_of


class ReportOptions(Settings):
    format: Literal["html", "xlsx"] = Field("html", description="A page, or an Excel workbook.")
    language: Literal["en", "zh-hans"] | None = Field(None, description="By default, that of the request.")
    cut_off: int | None = Field(
        None, ge=-(10**9), le=10**9, description="A scorecard declines the rows with up to this many points."
    )
    period: PeriodKind = Field("month", description="Of the monitor’s history.")
    show_tiny: bool = Field(False, description="Also print the outcomes of groups of under 10 rows.")


def asked(revision: Revision, options: ReportOptions, *, user: User) -> Job:
    model = revision.model
    check_cut_off(model.kind, options.cut_off)
    options = options.replace(language=options.language or translation.get_language())
    title = _("Writing the report on {name}").format(name=model.name)
    arguments = {"options": options.model_dump(), "state": _state(revision)}
    return results.asked(
        "report", revision, title, "export", arguments, user=user, cells=verifying.cost(revision)
    )


def _state(revision: Revision) -> str:
    """It changes with whatever a report says, besides the revision itself."""
    model, verified = revision.model, verifying.last_verified(revision)
    table = revision.snapshot and revision.snapshot.dataset.updated_at
    counts = model.batches.order_by("pk", "counts").values_list("pk", "adds", "created_at", "counts")
    stamps = timezone.localdate(), model.updated_at, table, verified and verified.pk, fingerprint(revision)
    return sha256(repr((stamps, [*counts])).encode()).hexdigest()


def run_report(job: Job, progress: Progress) -> None:
    options = ReportOptions.of(**job.arguments["options"])
    progress(0.1, _("Running the SQL and the Python"))
    language = options.language or job.language
    with translation.override(language):
        revision = revision_jobs.revision_of(job)  # here, so that its notes are read in that language
        dossier = dossier_of(revision, options.cut_off, 0 if options.show_tiny else TINY, options.period)
        progress(0.8, _("Writing the file"))
        content = WRITERS[options.format](document_of(dossier, language))
        name = _("{name}, revision {number}, report").format(name=revision.model.name, number=revision.number)
    results.finish(job, lambda file: file.write(content), f"{name}.{options.format}")
