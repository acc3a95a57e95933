"""Taking a model to production: exports, Verify, the report, and scoring."""

from typing import Any, Literal
from uuid import UUID

from django.http.response import HttpResponseBase
from django.utils.translation import gettext as _
from ninja import Field, File, Form, Query, Router, Status, UploadedFile
from pydantic import BaseModel

from trees import storage
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision, read_options, table_in
from trees.api.schemas import JobOut, Rows
from trees.core.base.errors import RulewoodError
from trees.core.export import DERIVED, FORMATS
from trees.core.ingest import ReadOptions
from trees.core.ingest.rows import Cell, read_rows
from trees.core.scoring import score
from trees.core.verify.on_database import check_format
from trees.http import Request, export_download
from trees.models import Role
from trees.services.deliver import exports, scoring, verifying
from trees.services.report import asking

router = Router(tags=["Exports and scores"])


class Scores(BaseModel):
    revision: int
    results: list[dict[str, Cell]]
    new_categories: dict[str, int] = Field(
        description="By column, the rows with a category new to the model."
    )
    unreadable: dict[str, int] = Field(description="By column, the cells that had to be taken as blank.")


@router.get(
    f"{REVISION}/export/{{format}}",
    description=f"The formats are {', '.join(FORMATS)}. With `check`, sql and sas hold test cases with their "
    "answers, and give those that differ on your database. A check that has several parts says so.",
)
def export(
    request: Request,
    model: UUID,
    revision: Named,
    format: str,
    dialect: str | None = None,
    table: str | None = None,
    derived: str | None = None,
    depth: int | None = None,
    check: bool = False,
    part: int | None = None,
) -> HttpResponseBase:
    found = asked_revision(request, model, revision)
    if check:
        check_format(format)
    wanted = exports.Export.of(
        found, format, dialect=dialect, table=table, derived=derived, depth=depth, check=check, part=part
    )
    return export_download(request, wanted.asked(request.user), wanted.name, format)


@router.post(f"{REVISION}/score", response=Scores)
def score_rows(request: Request, model: UUID, revision: Named, asked: Rows) -> Scores:
    """Answers at once, in the order of the rows, and stores nothing. A read-only token is enough."""
    found = asked_revision(request, model, revision)
    content = storage.content_of(found)
    reading = read_rows(asked.rows, content.used_features, asked.options)
    scored = score(content, reading.table)
    return Scores(
        revision=found.number,
        results=scored.results.to_pylist(),
        new_categories=scored.new_categories,
        unreadable=reading.unreadable,
    )


@router.post(f"{REVISION}/score-file", response={202: JobOut}, auth=writer)
def score_file(
    request: Request,
    model: UUID,
    revision: Named,
    file: File[UploadedFile] = None,  # type: ignore[assignment]
    table: Form[UUID] = None,  # type: ignore[assignment]
    options: Form[str] = "{}",
) -> Any:
    """Scores a file, or one of the team's tables. The finished job's `file` has its columns and the results.

    `options` is JSON, as for reading a table. A job that fails with `result.questions` says which to give.
    """
    found, user = asked_revision(request, model, revision, Role.EDITOR), request.user
    if (file is None) == (table is None):
        raise RulewoodError(_("Choose either a file or a table."))
    if table:
        return Status(202, scoring.score_table(found, table_in(found.model.team, table), user=user))
    return Status(202, scoring.score_file(found, file, user=user, options=read_options(options, ReadOptions)))


@router.post(f"{REVISION}/verify", response={202: JobOut}, auth=writer)
def verify(
    request: Request,
    model: UUID,
    revision: Named,
    derived: Literal[*DERIVED] = "compute",  # type: ignore[valid-type]
) -> Any:
    """Runs the SQL and the Python on the table's own file and on made-up rows, and compares every row.

    The finished job's `result.ok` says whether all agree, and its `file` has the made-up rows.
    """
    found = asked_revision(request, model, revision, Role.EDITOR)
    return Status(202, verifying.start_verify(found, user=request.user, derived=derived))


@router.post(f"{REVISION}/report", response={202: JobOut}, auth=writer)
def write_report(request: Request, model: UUID, revision: Named, asked: Query[asking.ReportOptions]) -> Any:
    """When the job is done, its `file` is the report. While nothing changes, asking again gives that job."""
    found = asked_revision(request, model, revision)
    return Status(202, asking.asked(found, asked, user=request.user))
