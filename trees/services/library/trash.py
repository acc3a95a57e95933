"""Deleting in two steps: to the trash, from which things come back whole, and then for good."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from trees import storage
from trees.core.base.i18n import _
from trees.models import Dataset, Job, Revision, SavedModel, Team, User
from trees.services import jobs
from trees.services.library import changes, source


def models_using(datasets: Iterable[Dataset]) -> QuerySet[SavedModel]:
    """Those that were fitted to these tables, or validated on them."""
    return SavedModel.objects.filter(Q(snapshot__dataset__in=datasets) | Q(second__dataset__in=datasets))


def left_behind(
    datasets: list[Dataset], models: list[SavedModel]
) -> tuple[list[SavedModel], list[SavedModel]]:
    """Were these deleted: the other models that lose all their rows, and those that lose a second table."""
    staying = models_using(datasets).exclude(pk__in=[model.pk for model in models])
    fitted = Q(snapshot__dataset__in=datasets)
    return [*staying.filter(fitted)], [*staying.exclude(fitted)]


@transaction.atomic
def put(item: Dataset | SavedModel, *, user: User, with_models: bool = False) -> None:
    """A table's models go on working, rows and all, unless they go with it."""
    now, going = timezone.now(), [item]
    if with_models and isinstance(item, Dataset):
        going += models_using([item]).filter(trashed_at=None)
    for one in going:
        one.trashed_at = now
        one.save(update_fields=["trashed_at"])
        changes.record(one, _("Moved to the trash"), user=user)
        for job in one.jobs.filter(state__in=Job.UNFINISHED):
            jobs.cancel(job)


@transaction.atomic
def restore(item: Dataset | SavedModel, *, user: User) -> None:
    """A table brings back the models that went with it."""
    if item.trashed_at is None:
        return
    along = models_using([item]).filter(trashed_at=item.trashed_at) if isinstance(item, Dataset) else ()
    for one in (item, *along):
        one.trashed_at = None
        one.save(update_fields=["trashed_at"])
        changes.record(one, _("Restored from the trash"), user=user)


@transaction.atomic
def empty(team: Team, ids: Iterable[Any], *, user: User) -> None:
    """Delete these for good, if they are still in the trash. Models that stay lose only those rows."""
    chosen = Q(team=team, pk__in=list(ids), trashed_at__isnull=False)
    datasets = list(Dataset.objects.filter(chosen).select_for_update())
    models = list(SavedModel.objects.filter(chosen).select_for_update())
    orphans, unvalidated = left_behind(datasets, models)
    for model in orphans:
        model.snapshot = model.second = None
        model.save(update_fields=["snapshot", "second"])
        changes.record(model, _("Its table was deleted for good"), user=user)
    for model in unvalidated:
        source.drop_second(model)
        changes.record(model, _("Its validation table was deleted for good"), user=user)
    Revision.objects.filter(snapshot__dataset__in=datasets).update(snapshot=None, second=None)
    for revision in Revision.objects.filter(second__dataset__in=datasets).defer("report"):
        source.drop_second(revision)
    with removing_files():
        # What jobs made from the rows goes with the rows. A model's job without a table worked on the
        # model's own rows, unless it scored an upload.
        on_own_rows = Q(model__in=orphans, dataset=None) & ~Q(kind="score")
        team.jobs.filter(Q(dataset__in=datasets) | Q(model__in=models) | on_own_rows).delete()
        going: list[Dataset | SavedModel] = [*models, *datasets]
        for item in going:
            changes.record(item, _("Deleted for good"), user=user)
            item.delete()


@contextmanager
def removing_files() -> Iterator[None]:
    """Once the transaction is through, remove the files whose last row was deleted in this block."""
    before = storage.names_in_use()
    yield
    transaction.on_commit(partial(storage.remove, before - storage.names_in_use()))
