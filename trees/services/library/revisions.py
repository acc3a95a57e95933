"""Storing models. Each change makes a new revision, and none is ever overwritten."""

from dataclasses import dataclass
from typing import Any

from django.core.files.base import ContentFile
from django.db import transaction

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.provenance import Provenance
from trees.core.export import as_file, export
from trees.core.models.protocol import Model
from trees.models import Revision, SavedModel, User
from trees.services.library import changes, names
from trees.storage import bounds


class Outdated(RulewoodError):
    """The change was made on a revision that is no longer the latest."""


@dataclass(frozen=True)
class Draft:
    """A revision's stored file and figures, before it has a place in a history."""

    kind: str
    file: str
    headline: str
    report: dict[str, Any]
    provenance: Provenance
    rows: dict[str, Any] | None = None  # its snapshot, second and setup, unless they stay as they are


def draft(
    batch: storage.Batch,
    content: Model,
    *,
    headline: str,
    report: dict[str, Any],
    provenance: Provenance = Provenance(),
) -> Draft:
    """Writes the file, so call it before the transaction that stores the revision."""
    text = as_file(export(content, "json"), "json")
    name = batch.save("models", ContentFile(text))
    storage.kept(name, lambda: (content, len(text)), lambda _: 2 * len(text))
    return Draft(content.kind, name, headline, report, provenance)


@transaction.atomic
def create(first: Draft, *, user: User | None, name: str, summary: str, **fields: Any) -> SavedModel:
    """A new model. `fields` are its team, and its snapshot, second and setup if it has rows."""
    if (snapshot := fields.get("snapshot")) and names.is_default(name):
        name = names.unique(name, first.kind, snapshot, fields["setup"])
    model = SavedModel.objects.create(kind=first.kind, name=name, created_by=user, **fields)
    _append(model, first, 1, user=user, summary=summary)
    return model


def revise(base: Revision, change: Draft, *, user: User | None, summary: str) -> Revision:
    """Add a revision made from `base`, which must still be the latest."""
    return _after(base, change, user=user, summary=summary, undo=base)


def restore(base: Revision, earlier: Revision, *, user: User) -> Revision:
    return revise(
        base,
        _again(earlier),
        user=user,
        summary=_("Restored revision {number}").format(number=earlier.number),
    )


def undo(base: Revision, *, user: User) -> Revision:
    if (earlier := base.undo) is None:
        raise RulewoodError(_("There is nothing to undo."))
    summary = _("Undo, back to revision {number}").format(number=earlier.number)
    return _after(base, _again(earlier), user=user, summary=summary, undo=earlier.undo, redo=base)


def redo(base: Revision, *, user: User) -> Revision:
    if (later := base.redo) is None:
        raise RulewoodError(_("There is nothing to redo."))
    summary = _("Redo, on to revision {number}").format(number=later.number)
    return _after(base, _again(later), user=user, summary=summary, undo=later.undo, redo=later.redo)


def check_latest(base: Revision, latest: Revision | None) -> None:
    if latest and latest.pk != base.pk:
        message = _(
            "{user} changed this model after you opened it ({summary}). Your change was not saved. "
            "Reload to see revision {number}, then try again."
        )
        raise Outdated(
            message.format(
                user=latest.created_by or _("Someone"), summary=latest.summary, number=latest.number
            )
        )


def _again(revision: Revision) -> Draft:
    bounds.check(bounds.of_model(revision))  # its report has figures for every node
    own = revision.headline, revision.report, revision.provenance, _rows_of(revision)
    return Draft(revision.model.kind, str(revision.file.name), *own)


def _rows_of(owner: SavedModel | Revision) -> dict[str, Any]:
    return {"snapshot_id": owner.snapshot_id, "second_id": owner.second_id, "setup": owner.setup}


@transaction.atomic
def _after(base: Revision, change: Draft, **fields: Any) -> Revision:
    model = SavedModel.objects.select_for_update().get(pk=base.model_id)
    check_latest(base, model.current)
    return _append(model, change, base.number + 1, **fields)


def _append(
    model: SavedModel, change: Draft, number: int, *, user: User | None, summary: str, **links: Any
) -> Revision:
    rows = change.rows or _rows_of(model)
    for field, value in rows.items():
        setattr(model, field, value)
    model.current = Revision.objects.create(
        model=model,
        number=number,
        file=change.file,
        report=change.report,
        shaped_by=change.provenance.to_json(),
        headline=change.headline,
        summary=summary,
        created_by=user,
        **rows,
        **links,
    )
    model.save(update_fields=["current", "updated_at", *rows])
    changes.record(model, summary, user=user)
    return model.current
