"""Counting a batch of rows that has been read, storing it, and removing it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from hashlib import sha256

import numpy as np
from django.db import transaction
from django.utils import timezone

from trees import storage
from trees.core.base.errors import RulewoodError, listed
from trees.core.base.formatting import DAY
from trees.core.base.i18n import _
from trees.core.data.features import Feature, Kind
from trees.core.data.table import Column, Table
from trees.core.derive import to_be_read
from trees.core.ingest import ReadOptions, ScoringInput
from trees.core.monitor import Baseline, Tally, tally_of
from trees.core.monitor.dating import date_columns, dates_in
from trees.core.monitor.layout import layout_of
from trees.core.monitor.overlap import span_of
from trees.core.monitor.periods import day_of
from trees.core.monitor.tally import KNOWN, ROWS
from trees.models import Job, MonitorBatch, MonitorCount, Revision, SavedModel, User
from trees.services.library import changes
from trees.services.library.trash import removing_files
from trees.services.monitor import baselines
from trees.services.tables import populations, snapshots

Origin = MonitorBatch.Origin


@dataclass(frozen=True, eq=False)
class Counted:
    """A batch and its count, before they are stored."""

    batch: MonitorBatch
    count: MonitorCount
    baseline: Baseline


@dataclass(frozen=True)
class Dating:
    """What the analyst says of a batch's dates. Without `by`, the date column is looked for."""

    by: str = ""
    outcomes_until: date | None = None

    @property
    def arguments(self) -> dict[str, str | None]:
        """For a job."""
        return {
            "by": self.by,
            "outcomes_until": self.outcomes_until.isoformat() if self.outcomes_until else None,
        }


def draft(job: Job, revision: Revision, origin: Origin) -> MonitorBatch:
    """Of a job that reads a file or a table."""
    asked = job.arguments
    return MonitorBatch(
        team=job.team,
        created_by=job.created_by,
        created_at=timezone.now(),
        model=revision.model,
        name=asked["name"],
        origin=origin,
        dataset=job.dataset,
        options=asked["options"],
        by=asked.get("by", ""),
        outcomes_until=date.fromisoformat(until) if (until := asked.get("outcomes_until")) else None,
    )


def of_scored(job: Job, revision: Revision, reading: ScoringInput) -> Counted | None:
    """Nothing that goes wrong here is a reason to withhold the scores."""
    batch, dates = draft(job, revision, Origin.SCORED), None
    try:
        dates = dates_for(batch, revision, reading) if reading.table.n_rows else None
    except RulewoodError as error:
        batch.notes = [str(error)]
    with suppress(RulewoodError):
        return of_rows(batch, revision, reading, dates)
    return None


def dates_for(batch: MonitorBatch, revision: Revision, reading: ScoringInput) -> Column | None:
    """From the column that the batch names, or else the one that dated earlier rows, or else the only one."""
    own = date_features(revision)
    tested = [one.name for one in to_be_read(storage.content_of(revision).used_features, lambda name: False)]
    names = [batch.by] if batch.by else date_columns(reading, usual_dates(revision), tested)
    if len(names) > 1:
        message = _("Say which column dates the rows. It could be {names}.")
        raise RulewoodError(message.format(names=listed(names)))
    if not names:
        return None
    notation = own[names[0]].notation if names[0] in own else None
    return dates_in(reading, names[0], ReadOptions.of(**batch.options), notation)


def date_features(revision: Revision) -> dict[str, Feature]:
    """Of the table that it was fitted to."""
    columns = snapshots.outline(revision.snapshot) if revision.snapshot else ()
    return {column.name: column.feature for column in columns if column.kind is Kind.DATE}


def usual_dates(revision: Revision) -> list[str]:
    """The column that dated the latest batch, and the one that chose the validation rows."""
    latest = revision.model.batches.exclude(by="").values_list("by", flat=True).first()
    split_by = revision.setup.get("roles", {}).get("split_by")
    return [*filter(None, [latest, split_by if split_by in date_features(revision) else None])]


def of_rows(batch: MonitorBatch, revision: Revision, reading: ScoringInput, dates: Column | None) -> Counted:
    model, weight = storage.content_of(revision), revision.setup.get("roles", {}).get("weight")
    kept, notes = populations.rows_in(reading.table, revision)
    batch.by, batch.notes = dates.name if dates else "", [*batch.notes, *notes]
    if weight and weight not in reading.table and model.target.name in reading.table:
        batch.notes.append(_("It has no column “{name}”, so each row has the weight 1.").format(name=weight))
    if revision.snapshot and batch.dataset_id == revision.snapshot.dataset_id:
        batch.notes.append(_("This is the model’s own table. Its training rows flatter the model."))
    if dates is None:
        dates = Column("", Kind.DATE, np.full(reading.table.n_rows, batch.created_at.timestamp() // 1))
    table = reading.table if len(kept) == reading.table.n_rows else reading.table.take(kept)
    dates = dates.take(kept)
    tally = tally_of(model, table, dates, weight)
    if not len(tally.days):
        raise RulewoodError(_("There are no rows with a date to count."))
    used = table.select(feature.name for feature in model.used_features)
    return of_tally(batch, revision, tally, span_of(dates.amounts), _digest(used))


def of_tally(
    batch: MonitorBatch, revision: Revision, tally: Tally, span: tuple[int, int], digest: str
) -> Counted:
    layout = layout_of(storage.content_of(revision))
    whole = tally.whole(layout.size)[layout.facets[0].cells].sum(axis=0)
    final = tally.known_until(day_of(batch.outcomes_until) if batch.outcomes_until else None)
    count = MonitorCount(
        revision=revision,
        key=layout.key,
        tally=final.to_json(),
        rows=int(whole[ROWS]),
        known=int(whole[KNOWN]),
        first=span[0],
        last=span[1],
        digest=digest,
    )
    return Counted(batch, count, baselines.baseline_of(revision))


@transaction.atomic
def store(counted: Counted) -> MonitorBatch:
    """Rows that are there already stay one batch, which takes any outcomes that came with them this time."""
    batch, count = counted.batch, counted.count
    SavedModel.objects.select_for_update().filter(pk=batch.model_id).first()  # one at a time
    baselines.keep(count.revision, counted.baseline)
    twin = _twin(batch, count)
    if twin and not _is_better(batch, count, twin):
        _remove_files([batch.file.name], but=twin.batch)
        return twin.batch
    if twin:
        _take_place(batch, count, twin)
    batch.save()
    count.batch = batch
    count.save()
    if batch.origin != Origin.SCORED:
        changes.record(
            batch.model, _("Added {name} to the monitor").format(name=batch.name), user=batch.created_by
        )
    return batch


@transaction.atomic
def store_recount(counted: Counted) -> None:
    if MonitorBatch.objects.select_for_update().filter(pk=counted.batch.pk).first():
        baselines.keep(counted.count.revision, counted.baseline)
        counted.batch.counts.filter(key=counted.count.key).delete()
        counted.count.batch = counted.batch
        counted.count.save()


@transaction.atomic
def remove(batch: MonitorBatch, *, user: User) -> None:
    """From every revision's history, with its file. Batches that it stood in for count again."""
    changes.record(batch.model, _("Removed {name} from the monitor").format(name=batch.name), user=user)
    with removing_files():
        batch.delete()


def set_adds(batch: MonitorBatch, adds: bool) -> None:
    batch.adds = adds
    batch.save(update_fields=["adds"])


def _twin(batch: MonitorBatch, count: MonitorCount) -> MonitorCount | None:
    """The same values with other dates in the same column are other rows: a portfolio, a month later."""
    alike = MonitorCount.objects.filter(batch__model=batch.model_id, key=count.key, digest=count.digest)
    for other in alike.select_related("batch").defer("tally"):
        if (
            not batch.by
            or batch.by != other.batch.by
            or (count.first, count.last) == (other.first, other.last)
        ):
            return other
    return None


def _is_better(batch: MonitorBatch, count: MonitorCount, twin: MonitorCount) -> bool:
    if batch.origin == Origin.SCORED:
        return count.known > twin.known and bool(batch.by or not twin.batch.by)
    return bool(count.known or not twin.known)


def _take_place(batch: MonitorBatch, count: MonitorCount, twin: MonitorCount) -> None:
    earlier = twin.batch
    batch.pk, batch.adds, batch._state.adding = earlier.pk, batch.adds or earlier.adds, False
    if not batch.by:  # its rows keep the day when they first came
        tally = Tally.from_json(count.tally)
        count.tally = replace(tally, days=np.full(len(tally.days), twin.first // DAY)).to_json()
        count.first, count.last, batch.created_at = twin.first, twin.first, earlier.created_at
    _remove_files([earlier.file.name], but=batch)
    twin.delete()


def _remove_files(names: list[str | None], but: MonitorBatch) -> None:
    transaction.on_commit(lambda: storage.remove(name for name in names if name and name != but.file.name))


def _digest(table: Table) -> str:
    found = sha256(str(table.n_rows).encode())
    for column in table:
        found.update(np.ascontiguousarray(column.values).tobytes() + "\0".join(column.categories).encode())
    return found.hexdigest()
