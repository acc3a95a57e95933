"""Refitting a model on other rows. The result is its next revision."""

from dataclasses import asdict, replace
from typing import Literal

from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.base.settings import Settings
from trees.core.data.provenance import Use
from trees.core.models.protocol import Model
from trees.core.refit.changes import changes
from trees.models import Dataset, Job, Revision, Snapshot, User
from trees.services import jobs
from trees.services.library import provenance, revision_jobs, revisions
from trees.services.library.source import Source
from trees.services.refit import drafts, rows
from trees.services.tables import snapshots, versions

Cuts = Literal["keep", "search"]

_COST = 5  # times a tree's, roughly; it only picks the queue


def start_refit(
    base: Revision, dataset: Dataset | None = None, *, version: int | None = None, cuts: Cuts, user: User
) -> Job:
    """By default on the latest version of the table that `base` was fitted to."""
    model = base.model
    revisions.check_latest(base, model.current)
    if (dataset := dataset or (base.snapshot.dataset if base.snapshot else None)) is None:
        raise RulewoodError(_("This model has no table here. Choose one to refit it on."))
    if dataset.trashed_at:
        raise RulewoodError(_("“{name}” is in the trash. Restore it first.").format(name=dataset.name))
    snapshot = snapshots.current_of(dataset)
    rows.files_in(snapshot, version)
    if cuts == "search":
        drafts.check_searchable(base)
    return revision_jobs.submit(
        "refit",
        base,
        _("Refitting {model} on {table}").format(model=model.name, table=dataset.name),
        "refit",
        {"rows": str(snapshot.pk), "version": version, "cuts": cuts},
        user=user,
        cells=snapshot.cells * _COST,
        dataset=dataset,
    )


def run_refit(job: Job, progress: Progress) -> None:
    progress(0, _("Loading the table"))
    base, is_kept = revision_jobs.revision_of(job), job.arguments["cuts"] == "keep"
    revisions.check_latest(base, base.model.current)
    if (latest := Snapshot.objects.filter(pk=job.arguments["rows"]).first()) is None:
        raise snapshots.outdated()
    with storage.Batch() as batch:
        source, notes = rows.source_for(batch, base, latest, job.arguments["version"])
        kept_from = [*base.setup.get("kept_from", ()), base.number] if is_kept else []
        uses = _kept_uses(base, kept_from or [base.number], source)
        work = drafts.Refit(batch, base, source, uses, notes, part(progress, 0.05, 0.9))
        draft, params = work.kept() if is_kept else work.searched()
        progress(0.9, _("Comparing with revision {number}").format(number=base.number))
        said = _about(base, storage.content_of(Revision(file=draft.file)), source)
        setup = base.setup | source.fields(Settings())["setup"] | {"params": params, "kept_from": kept_from}
        draft = replace(
            draft,
            report=draft.report | {"refit": said | {"cuts": job.arguments["cuts"], "notes": work.notes}},
            rows={
                "snapshot_id": source.snapshot.pk,
                "second_id": source.second and source.second.pk,
                "setup": setup,
            },
        )
        summary = (
            _("Refitted on {table}, keeping the cuts") if is_kept else _("Refitted on {table}, with new cuts")
        )
        with jobs.finishing(job):
            if source.snapshot != latest:
                source.snapshot.save()
            table = versions.title_of(source.snapshot)
            new = revisions.revise(base, draft, user=job.created_by, summary=summary.format(table=table))
            job.result = {"revision": new.number, **draft.report["refit"]}
            job.result_url = f"{reverse('refitted', args=[base.model_id])}?rev={new.number}"


def _kept_uses(base: Revision, numbers: list[int], source: Source) -> frozenset[Use]:
    """What the cuts of these revisions bring to other rows. An earlier refit's cuts are older than it is."""
    uses = set[Use]()
    for one in base.model.revisions.filter(number__in=numbers).defer("report"):
        origin = Source.of(one) if one.snapshot_id else None
        (_act, seen), *touches = provenance.borrowed(one.provenance, origin, source)
        uses |= {("keeping", seen), *touches}
    return frozenset(uses)


def _about(base: Revision, new: Model, source: Source) -> dict[str, object]:
    """Both models on the rows that test the new one, or else on its training rows."""
    parts = source.parts()
    sample, table = rows.judging(source)
    return {
        "base": base.number,
        "rows": len(parts.training) + len(parts.validation or ()),
        "judged_on": len(sample),
        "held_out": parts.validation is not None,
        "changes": [*map(asdict, changes(storage.content_of(base), new, sample, table))],
    }
