"""Taking a LightGBM or XGBoost file into a team, and deleting it."""

from functools import partial
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _
from trees.core.base.libraries import START_BYTES, layout_of
from trees.core.base.progress import Progress
from trees.core.guide.outside.files import check_file, read_ensemble
from trees.models import Dataset, GuideFile, Job, SavedModel, Team, User
from trees.models.library import NAME_LENGTH
from trees.services import jobs
from trees.services.library import changes, trash
from trees.storage import bounds


def is_ensemble(file: "File[Any]") -> bool:
    """For where a table or a model of ours is expected."""
    return layout_of(_start_of(file)) is not None


def upload(*, team: Team, user: User, file: "File[Any]", dataset: Dataset | None = None) -> Job:
    """The job leads on to this table, or else asks for one."""
    check_file(_start_of(file), file.size)
    name = PurePath(file.name or "model").name[-NAME_LENGTH:]
    with storage.Batch() as batch:
        return jobs.submit(
            "guide_file",
            team=team,
            user=user,
            title=_("Reading {name}").format(name=name),
            cells=bounds.of_json(file.size) // 10,
            arguments={"name": name, "table": dataset and str(dataset.pk)},
            file=batch.save("uploads", file),
            back_url=reverse("guides", args=[dataset.pk]) if dataset else "",
        )


def run_upload(job: Job, progress: Progress) -> None:
    progress(0.1, _("Checking the model"))
    upload, table = str(job.file.name), job.arguments["table"]
    with job.file.open("rb") as file:
        ensemble = read_ensemble(file.read())
    with storage.Batch() as batch:
        stored = batch.save("models", ContentFile(ensemble.to_bytes()))
        with jobs.finishing(job):
            guide = GuideFile.objects.create(
                team=job.team,
                created_by=job.created_by,
                name=job.arguments["name"],
                file=stored,
                library=ensemble.header.library,
                objective=ensemble.header.objective,
                trees=len(ensemble.roots),
                nodes=len(ensemble.nodes.input),
                features=len(ensemble.used),
            )
            changes.record(job.team, _("Added the guide {name}").format(name=guide.name), user=job.created_by)
            job.file, job.result = "", {"guide": str(guide.pk)}
            job.result_url = reverse("guide", args=[table, guide.pk]) if table else guide.get_absolute_url()
            transaction.on_commit(partial(storage.remove, [upload]))


@transaction.atomic
def delete(guide: GuideFile, *, user: User) -> None:
    """Its models would no longer be edited or refitted as they were made."""
    following = SavedModel.objects.filter(team=guide.team, revisions__setup__guide__file=str(guide.pk))
    if names := [*following.values_list("name", flat=True).order_by("name").distinct()]:
        message = _("These models follow this guide: {names}. Delete them first, also from the trash.")
        raise RulewoodError(message.format(names=listed(names)))
    changes.record(guide.team, _("Deleted the guide {name}").format(name=guide.name), user=user)
    with trash.removing_files():
        guide.delete()


def _start_of(file: "File[Any]") -> bytes:
    start = file.read(START_BYTES)
    file.seek(0)
    return start
