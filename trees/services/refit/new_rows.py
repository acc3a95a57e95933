"""From the files that a model's monitor holds to versions of its table."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.urls import reverse

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.models import Job, MonitorBatch, Revision, Snapshot, User
from trees.services.library.source import Source
from trees.services.tables import appending, versions


@dataclass(frozen=True)
class Offer:
    batch: MonitorBatch
    doubt: str  # why it may be better left out


def offers(revision: Revision) -> list[Offer]:
    """The files that its table does not have yet, the earliest rows first."""
    dataset = revision.snapshot.dataset if revision.snapshot else None
    if dataset is None or dataset.trashed_at or (latest := dataset.current) is None:
        return []
    names, found = {line.filename for line in versions.lines_of(latest)}, []
    waiting = revision.model.batches.exclude(file="").exclude(pk__in=_appended(latest))
    for batch in waiting.order_by("created_at"):
        if count := batch.counts.defer("tally").first():
            found.append((count.first, Offer(batch, _doubt(batch, count.known, count.days[1], names))))
    return [offer for _first, offer in sorted(found, key=lambda pair: pair[0])]


def append(revision: Revision, chosen: Iterable[str], *, user: User) -> Job:
    """One after another, each as a version. The last job ends at the model's Refit tab."""
    wanted = {*chosen}
    batches = [str(one.batch.pk) for one in offers(revision) if str(one.batch.pk) in wanted]
    dataset, then = Source.of(revision).snapshot.dataset, reverse("refit", args=[revision.model_id])
    if (job := appending.start_batches(dataset, batches, user=user, then=then)) is None:
        raise RulewoodError(_("Tick at least one file to append."))
    return job


def fitted_on(revision: Revision) -> list[MonitorBatch]:
    """The batches whose rows are in the revision's own table."""
    if revision.snapshot is None or not revision.snapshot.added:
        return []
    found = revision.model.batches.in_bulk(appended := _appended(revision.snapshot))
    return [found[pk] for pk in appended if pk in found]


def _appended(snapshot: Snapshot) -> list[UUID]:
    return [version.batch for version in versions.chain_of(snapshot) if version.batch]


def _doubt(batch: MonitorBatch, known: int, last: date, names: set[str]) -> str:
    if not known:
        return _("It has no outcomes yet.")
    if batch.outcomes_until and batch.outcomes_until < last:
        return _("Its latest outcomes are not final, and a refit would take them as they are.")
    return _("The table has a file of this name.") if batch.name in names else ""
