"""Taking a model file into a team."""

from functools import partial
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.db import transaction

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.export import load_model
from trees.models import Job, SavedModel, Team, User
from trees.services import jobs
from trees.services.kinds import APP_KINDS
from trees.services.library import revisions
from trees.storage import bounds

MOST_MEGABYTES = 64


def import_model(*, team: Team, user: User, file: "File[Any]", name: str = "") -> SavedModel | Job:
    """It has no table here. What is stored is the checked model, not the file as it came."""
    if file.size > MOST_MEGABYTES << 20:
        raise RulewoodError(_("A model file can be at most {size} MB.").format(size=MOST_MEGABYTES))
    filename = PurePath(file.name or "model.json")
    names = {"name": name or filename.stem, "summary": _("Imported from {file}").format(file=filename.name)}
    with storage.Batch() as batch:
        if bounds.is_small(cost := bounds.of_json(file.size)):
            return revisions.create(_draft(batch, file.read()), user=user, team=team, **names)
        title, stored = _("Importing {file}").format(file=filename.name), batch.save("uploads", file)
        return jobs.submit(
            "import", team=team, user=user, title=title, cells=cost, arguments=names, file=stored
        )


def run_import(job: Job, progress: Progress) -> None:
    progress(0.1, _("Checking the model"))
    upload = str(job.file.name)
    with job.file.open("rb") as file:
        text = file.read()
    with storage.Batch() as batch:
        first = _draft(batch, text)
        with jobs.finishing(job):
            job.model = revisions.create(first, user=job.created_by, team=job.team, **job.arguments)
            job.file, job.result_url = "", job.model.get_absolute_url()
            transaction.on_commit(partial(storage.remove, [upload]))


def _draft(batch: storage.Batch, text: bytes) -> revisions.Draft:
    content = load_model(text)
    return APP_KINDS[content.kind].imported(batch, content)
