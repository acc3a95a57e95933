"""Changing a model by hand, and moving through its history. Each change makes a revision."""

from typing import Annotated, Any
from uuid import UUID

from ninja import Field, Query, Router, Schema, Status
from pydantic import RootModel

from trees import access
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision
from trees.api.schemas import JobOut, RevisionOut
from trees.core.data.rounding import USUAL_SHARE, Move
from trees.core.edits import AnyAction
from trees.http import Request
from trees.models import Role
from trees.services import edits, rounding
from trees.services.bins import crosses
from trees.services.bins.bin_edits import KINDS_WITH_BINS
from trees.services.library import revisions

router = Router(tags=["Edits"])


class Edit(RootModel[Annotated[AnyAction, Field(discriminator="action")]]):
    """Rules, bins and branches are numbered from 1, and a tree's nodes from 0."""


class MoveOut(Schema):
    column: str = Field(validation_alias="feature.name")
    old: str
    new: str
    rows: int = Field(description="The training rows that cross it.")

    @staticmethod
    def resolve_old(move: Move) -> str:
        return move.feature.show_cut(move.old)

    @staticmethod
    def resolve_new(move: Move) -> str:
        return move.feature.show_cut(move.new)


class EffectOut(Schema):
    rows: int
    moved: int = Field(description="The rows that get another rule or bin.")
    before: dict[str, float | None] = Field(
        description="A tree's `auc` or `r2`; a set's `coverage` and `caught`; a card's `auc` and `ks`."
    )
    after: dict[str, float | None]


class RoundingOut(Schema):
    moves: list[MoveOut]
    training: EffectOut
    validation: EffectOut | None


class PairOut(Schema):
    first: str
    second: str
    adds: float = Field(
        description="The share of the target's entropy or variance that takes both to explain."
    )


@router.post(f"{REVISION}/edits", response={200: RevisionOut, 201: RevisionOut, 202: JobOut}, auth=writer)
def edit(request: Request, model: UUID, revision: Named, asked: Edit) -> Any:
    """Makes the next revision. If nothing changes the answer is 200, and `regrow` starts a job.

    Name the revision by its number to get 409 if someone has changed the model since.
    """
    base = asked_revision(request, model, revision, Role.EDITOR)
    if job := edits.apply(base, asked.root, user=request.user):
        return Status(202, job)
    latest = access.model(request.user, model).latest
    return Status(200 if latest == base else 201, latest)


@router.post(f"{REVISION}/undo", response={201: RevisionOut}, auth=writer)
def undo(request: Request, model: UUID, revision: Named) -> Any:
    return Status(
        201, revisions.undo(asked_revision(request, model, revision, Role.EDITOR), user=request.user)
    )


@router.post(f"{REVISION}/redo", response={201: RevisionOut}, auth=writer)
def redo(request: Request, model: UUID, revision: Named) -> Any:
    return Status(
        201, revisions.redo(asked_revision(request, model, revision, Role.EDITOR), user=request.user)
    )


@router.post(f"{REVISION}/restore", response={201: RevisionOut}, auth=writer)
def restore(request: Request, model: UUID, revision: Named) -> Any:
    """Makes a copy of this revision the latest."""
    earlier = asked_revision(request, model, revision, Role.EDITOR)
    return Status(201, revisions.restore(earlier.model.latest, earlier, user=request.user))


@router.get(f"{REVISION}/rounding", response=RoundingOut)
def preview_rounding(
    request: Request, model: UUID, revision: Named, share: Query[float] = USUAL_SHARE
) -> Any:
    """What the edit `round` would do."""
    return rounding.preview(asked_revision(request, model, revision), share)


@router.get(f"{REVISION}/pairs", response=list[PairOut])
def suggest_crosses(request: Request, model: UUID, revision: Named) -> Any:
    """For the edit `cross`: the pairs of columns that say most beyond the sum of their own effects."""
    return crosses.suggested(asked_revision(request, model, revision, kinds=KINDS_WITH_BINS))
