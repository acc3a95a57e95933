"""Crosses: two columns binned together, in a binning or a scorecard."""

from typing import Any
from uuid import UUID

from django.http import Http404
from ninja import Field, Router, Schema, Status

from trees.api.auth import writer
from trees.api.models import REVISION, Named, asked_revision
from trees.api.schemas import Crossing, RevisionOut
from trees.http import Request
from trees.models import Revision, Role
from trees.services.bins import crosses
from trees.services.bins.bin_edits import KINDS_WITH_BINS

router = Router(tags=["Crosses"])


class PairOut(Schema):
    first: str
    second: str
    adds: float = Field(
        description="The share of the target's entropy or variance that takes both to explain."
    )


@router.get(f"{REVISION}/pairs", response=list[PairOut])
def suggest_crosses(request: Request, model: UUID, revision: Named) -> Any:
    """The pairs of columns that say most beyond the sum of their own effects, and are not yet crossed."""
    return crosses.suggested(_with_bins(request, model, revision, Role.VIEWER))


@router.post(f"{REVISION}/crosses", response={201: RevisionOut}, auth=writer)
def add_cross(request: Request, model: UUID, revision: Named, asked: Crossing) -> Any:
    """Makes a revision with one more term from the latest one. A scorecard's points are fitted again."""
    found = _with_bins(request, model, revision, Role.EDITOR)
    return Status(201, crosses.add(found, asked.first, asked.second, asked.params, user=request.user))


def _with_bins(request: Request, model: UUID, revision: str, need: Role) -> Revision:
    found = asked_revision(request, model, revision, need)
    if found.model.kind not in KINDS_WITH_BINS:
        raise Http404
    return found
