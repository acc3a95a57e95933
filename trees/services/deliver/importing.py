"""Taking a model file into a team."""

from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.utils.translation import gettext as _

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.export import load_model
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Model
from trees.core.models.tree.model import Tree
from trees.models import SavedModel, Team
from trees.services.bins import bin_reports
from trees.services.library import revisions
from trees.services.rules import rule_sets
from trees.services.tree import fitting

MOST_MEGABYTES = 64


def import_model(*, team: Team, user: Any, file: "File[Any]", name: str = "") -> SavedModel:
    """It has no table here. What is stored is the checked model, not the file as it came."""
    if file.size > MOST_MEGABYTES << 20:
        raise RulewoodError(_("A model file can be at most {size} MB.").format(size=MOST_MEGABYTES))
    content, filename = load_model(file.read()), PurePath(file.name or "model.json")
    with storage.Batch() as batch:
        summary = _("Imported from {file}").format(file=filename.name)
        return revisions.create(
            _draft(batch, content), user=user, name=name or filename.stem, summary=summary, team=team
        )


def _draft(batch: storage.Batch, content: Model) -> revisions.Draft:
    if isinstance(content, BinSet):
        return bin_reports.BinReport().draft(batch, content)
    if isinstance(content, Tree):
        return revisions.draft(batch, content, headline=fitting.size_of(content), report={})
    return rule_sets.draft_of(batch, content, {})
