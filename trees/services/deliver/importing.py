"""Taking a model file into a team."""

from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.utils.translation import gettext as _

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.export import load_model
from trees.models import SavedModel, Team, User
from trees.services.kinds import APP_KINDS
from trees.services.library import revisions

MOST_MEGABYTES = 64


def import_model(*, team: Team, user: User, file: "File[Any]", name: str = "") -> SavedModel:
    """It has no table here. What is stored is the checked model, not the file as it came."""
    if file.size > MOST_MEGABYTES << 20:
        raise RulewoodError(_("A model file can be at most {size} MB.").format(size=MOST_MEGABYTES))
    content, filename = load_model(file.read()), PurePath(file.name or "model.json")
    with storage.Batch() as batch:
        summary = _("Imported from {file}").format(file=filename.name)
        return revisions.create(
            APP_KINDS[content.kind].imported(batch, content),
            user=user,
            name=name or filename.stem,
            summary=summary,
            team=team,
        )
