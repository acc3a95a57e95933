"""Finding a table's unusual rows, and reading what was found."""

from typing import Any
from uuid import UUID

from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from trees import access
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision
from trees.api.schemas import JobOut, Making, ProvenanceOut
from trees.core.fidelity.report import Fidelity
from trees.core.unusual.groups import Group, listed_rows
from trees.core.unusual.params import UnusualParams
from trees.http import Request
from trees.models import Role
from trees.services.rules import unusual

router = Router(tags=["Unusual rows"])


class Searching(Making):
    params: UnusualParams = Field(default_factory=UnusualParams.of)
    ignore: list[str] | None = Field(None, description="Columns to leave out. By default, the table's.")
    include: list[str] | None = Field(None, description="Identifier or text columns to use all the same.")


class UnusualOut(Schema):
    rows: int
    flagged: int = Field(description="By the forest. That is no observed outcome.")
    taken: int = Field(description="By the rules.")
    described: int = Field(description="Flagged and taken.")
    groups: list[Group]
    fidelity: Fidelity = Field(description="To the flag, which also stands where it says `observed`.")
    provenance: ProvenanceOut


class UnusualRow(Schema):
    row: int = Field(description="Its number in the table, from 1.")
    forest_score: float
    forest_clue: str = Field(description="The columns in which a flagged row stands out most.")


@router.post("/tables/{uuid:table}/unusual", response={202: JobOut}, auth=writer)
def find_unusual(request: Request, table: UUID, asked: Searching) -> Any:
    """When the job is done, its `model` is the rule set, or null if `result.flagged` is 0."""
    dataset = access.dataset(request.user, table, Role.EDITOR)
    roles = asked.model_dump(include={"ignore", "include"}, exclude_none=True)
    return Status(202, unusual.start(dataset, asked.params, user=request.user, name=asked.name, **roles))


@router.get(f"{REVISION}/unusual", response=UnusualOut)
def get_unusual(request: Request, model: UUID, revision: Named) -> dict[str, Any]:
    """Each rule's size and how its rows differ from the rest, and the rules' fidelity to the forest."""
    found = asked_revision(request, model, revision)
    return vars(unusual.summary(found)) | {
        "fidelity": unusual.fidelity(found),
        "provenance": found.provenance,
    }


@router.get(f"{REVISION}/unusual/rows", response=list[UnusualRow])
@paginate
def list_unusual_rows(request: Request, model: UUID, revision: Named, of: str = "flagged") -> Any:
    """The most unusual first. `of` is a rule's number, `flagged`, `missed` (by the rules) or `extra`."""
    return listed_rows(*unusual.rows_of(asked_revision(request, model, revision), of))
