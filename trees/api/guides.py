"""LightGBM and XGBoost models as guides, and fidelity to them."""

from typing import Any
from uuid import UUID

from django.http import Http404
from ninja import Field, File, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from trees import access
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision
from trees.api.schemas import JobOut, ProvenanceOut
from trees.core.fidelity.report import Fidelity
from trees.core.guide.outside.inputs import Match
from trees.http import Request
from trees.models import Role
from trees.services.guides import fidelity, files, matching
from trees.services.guides.choices import Answers
from trees.services.guides.matching import Pairing

router = Router(tags=["Guides"])


class GuideOut(Schema):
    id: UUID
    name: str
    library: str
    objective: str
    trees: int
    nodes: int
    features: int


class FeatureOut(Schema):
    name: str
    match: Match | None = Field(description="While there is a question, this is a guess.")
    question: str


class PairingOut(Schema):
    ready: bool = Field(description="No question is left.")
    target: str
    features: list[FeatureOut]
    classes: list[str]


class FidelityOut(Schema):
    guide: str
    fidelity: Fidelity = Field(
        description="Each list of figures is of the training rows, then of validation."
    )
    notes: list[str]
    provenance: ProvenanceOut
    guide_warning: str


@router.get("/teams/{uuid:team}/guides", response=list[GuideOut])
@paginate
def list_guides(request: Request, team: UUID) -> Any:
    return access.team(request.user, team).guidefiles.all()


@router.post("/teams/{uuid:team}/guides", response={202: JobOut}, auth=writer)
def upload_guide(request: Request, team: UUID, file: File[UploadedFile]) -> Any:
    """A LightGBM or XGBoost file. When the job is done, its `result` has the `guide`."""
    own = access.team(request.user, team, Role.EDITOR)
    return Status(202, files.upload(team=own, user=request.user, file=file))


@router.post("/guides/{uuid:guide}/delete", response={204: None}, auth=writer)
def delete_guide(request: Request, guide: UUID) -> Any:
    """Refused while a model follows it."""
    files.delete(access.guide_file(request.user, guide, Role.EDITOR), user=request.user)
    return Status(204, None)


@router.get("/tables/{uuid:table}/guides/{uuid:guide}", response=PairingOut)
def get_matches(request: Request, table: UUID, guide: UUID) -> dict[str, Any]:
    """The column behind each feature that a tree tests, or a question."""
    return _described(_pairing(request, table, guide, Role.VIEWER))


@router.post("/tables/{uuid:table}/guides/{uuid:guide}", response=PairingOut, auth=writer)
def set_matches(request: Request, table: UUID, guide: UUID, answers: Answers) -> dict[str, Any]:
    """Saved with the table, over its earlier answers."""
    return _described(matching.save(_pairing(request, table, guide, Role.EDITOR), answers, user=request.user))


@router.get(f"{REVISION}/fidelity", response=FidelityOut)
def get_fidelity(request: Request, model: UUID, revision: Named) -> Any:
    """Of a tree, a rule set or a scorecard that follows a model file or a score column."""
    return fidelity.report_of(asked_revision(request, model, revision))


@router.get(f"{REVISION}/fidelity/rows", response=list[int])
@paginate
def list_segment_rows(
    request: Request, model: UUID, revision: Named, segment: int = 1, validation: bool = False
) -> Any:
    """The rows of one of the `disagreements`. Both are numbered from 1."""
    found = fidelity.rows_of(asked_revision(request, model, revision), segment, validation=validation)
    return (found[1] + 1).tolist()


def _pairing(request: Request, table: UUID, guide: UUID, need: Role) -> Pairing:
    dataset, file = access.dataset(request.user, table, need), access.guide_file(request.user, guide)
    if file.team != dataset.team:
        raise Http404
    return Pairing.of(file, dataset)


def _described(pairing: Pairing) -> dict[str, Any]:
    return {
        "ready": not pairing.questions,
        "target": pairing.roles.target,
        "features": [{"name": name, **vars(one)} for name, one in pairing.proposals.items()],
        "classes": pairing.answers.classes,
    }
