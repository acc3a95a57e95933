"""A tree's leaves or a set's rules as segments, and the list of the rows in the best of them."""

from typing import Any
from uuid import UUID

from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from trees import storage
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision, table_in
from trees.api.schemas import JobOut
from trees.core.rulesets.segments import Segments
from trees.http import Request
from trees.models import Role
from trees.services.deliver.segments import start_list
from trees.services.kinds import APP_KINDS
from trees.services.library.source import Source

router = Router(tags=["Exports and scores"])

_KINDS = ("tree", "rules")


class SegmentOut(Schema):
    id: int
    text: str
    above_average: bool
    training: dict[str, Any]
    validation: dict[str, Any] | None


class ListIn(Schema):
    ids: list[int] = Field([], description="By default, those above average.")
    answer: str | None = Field(None, description="The class whose rate ranks them. By default, the event.")
    max_rows: int | None = Field(None, description="List only so many, from the top segment down.")


@router.get(f"{REVISION}/segments", response=list[SegmentOut])
@paginate
def list_segments(request: Request, model: UUID, revision: Named, answer: str | None = None) -> Any:
    """From the highest rate of the event, or of the class `answer`."""
    found = asked_revision(request, model, revision, kinds=_KINDS)
    segments = Segments.of(content := storage.content_of(found), answer)
    counts = next(iter(APP_KINDS[content.kind].validation(content, found.report)), None)
    tested = segments.figures(counts) if counts else None
    return [
        {
            "id": i + 1,
            "text": segments.wording(i + 1),
            "above_average": i + 1 in segments.above_average,
            "training": segments.training.at(i),
            "validation": tested.at(i) if tested else None,
        }
        for i in range(len(segments.groups))
    ]


@router.post(f"{REVISION}/list", response={202: JobOut}, auth=writer)
def make_list(
    request: Request,
    model: UUID,
    revision: Named,
    asked: Form[ListIn],
    file: File[UploadedFile] = None,  # type: ignore[assignment]
) -> Any:
    """The finished job's `file` has the rows in these segments: a file's, or else the model's own table's."""
    found = asked_revision(request, model, revision, Role.EDITOR, _KINDS)
    numbers = asked.ids or Segments.of(storage.content_of(found), asked.answer).above_average
    rows = file or table_in(found.model.team, Source.of(found).snapshot.dataset_id)
    job = start_list(found, rows, numbers, answer=asked.answer, max_rows=asked.max_rows, user=request.user)
    return Status(202, job)
