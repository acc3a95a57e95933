"""A model's history on new rows."""

from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from trees import access
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision, read_options, table_in
from trees.api.schemas import JobOut
from trees.core.base.errors import RulewoodError
from trees.core.ingest import ReadOptions
from trees.core.monitor import PeriodKind
from trees.core.monitor.output import as_json
from trees.core.monitor.query import Counting
from trees.http import Request, download
from trees.models import MonitorBatch, Role
from trees.services.monitor import adding, batches, history, querying

router = Router(tags=["Monitoring"])

_BATCH = "/models/{uuid:model}/monitor/batches/{uuid:batch}"


class BatchIn(Schema):
    table: UUID | None = Field(None, description="One of the team's tables, in place of a file.")
    by: str = Field("", max_length=300, description="The date column. By default it is looked for.")
    outcomes_until: date | None = Field(None, description="The outcomes of later rows are not final.")
    adds: bool = Field(
        False, description="These are other rows than those of earlier batches on the same days."
    )
    options: str = Field("{}", description="JSON, as for reading a table.")


class BatchChange(Schema):
    adds: bool


class BatchOut(Schema):
    id: UUID
    name: str
    origin: str
    by: str | None
    outcomes_until: date | None
    adds: bool
    created_at: datetime
    notes: list[str]
    first: date | None = Field(
        description="This and the next three are null if the revision has not counted it."
    )
    last: date | None
    rows: int | None
    known: int | None = Field(description="The rows with an outcome.")
    counted_rows: int = Field(description="Less those of the days for which another batch stands.")


class QueryIn(Schema):
    by: str
    dialect: str = "sqlite"
    table: str = "data"
    each: str = Field("day", description="`day`, `month`, or `code` if the column holds 20240315 or 202403.")
    outcomes: bool = Field(True, description="Whether the table has the target.")
    weighted: bool = Field(True, description="Whether it has the model's weight.")


@router.get(f"{REVISION}/monitor", response=dict[str, Any])
def watch(request: Request, model: UUID, revision: Named, period: PeriodKind = "month") -> Any:
    """The verdict, the alerts and the Monitor tab's figures, as `rulewood monitor --json` gives them."""
    found = asked_revision(request, model, revision)
    return {"revision": found.number, **as_json(history(found).watch(period))}


@router.get(f"{REVISION}/monitor/batches", response=list[BatchOut])
@paginate
def list_batches(request: Request, model: UUID, revision: Named) -> Any:
    """All of the model's, the latest first."""
    return [
        vars(one.batch)
        | {"by": one.batch.by or None, "counted_rows": one.rows}
        | dict(zip(("first", "last"), one.count.days if one.count else (None, None), strict=True))
        | {name: getattr(one.count, name, None) for name in ("rows", "known")}
        for one in history(asked_revision(request, model, revision)).entries
    ]


@router.post(f"{REVISION}/monitor/batches", response={202: JobOut}, auth=writer)
def add_batch(
    request: Request,
    model: UUID,
    revision: Named,
    asked: Form[BatchIn],
    file: File[UploadedFile] = None,  # type: ignore[assignment]
) -> Any:
    """New rows, or the result of the counting query. The finished job's `result.batch` is the batch's id."""
    found = asked_revision(request, model, revision, Role.EDITOR)
    if (file is None) == (asked.table is None):
        raise RulewoodError(_("Choose either a file or a table."))
    rows = table_in(found.model.team, asked.table) if asked.table else file
    how = asked.dict(exclude={"table", "options"})
    return Status(
        202,
        adding.add(found, rows, user=request.user, options=read_options(asked.options, ReadOptions), **how),
    )


@router.post(f"{REVISION}/monitor/recount", response={202: JobOut}, auth=writer)
def recount(request: Request, model: UUID, revision: Named) -> Any:
    """Counts the batches of other revisions with this one, as far as their rows are still here."""
    return Status(
        202, adding.recount(asked_revision(request, model, revision, Role.EDITOR), user=request.user)
    )


@router.get(f"{REVISION}/monitor/query")
def counting_query(request: Request, model: UUID, revision: Named, asked: Query[QueryIn]) -> HttpResponseBase:
    """The SQL that counts a warehouse's rows. Add its result as a batch."""
    found, how = asked_revision(request, model, revision), Counting.of(**asked.dict(exclude={"weighted"}))
    text = querying.query_of(found, how, weighted=asked.weighted)
    return download(text.encode(), f"{found.model.name}.sql", "application/sql")


@router.post(_BATCH, response={204: None}, auth=writer)
def change_batch(request: Request, model: UUID, batch: UUID, asked: BatchChange) -> Any:
    batches.set_adds(_batch(request, model, batch), asked.adds)
    return Status(204, None)


@router.post(f"{_BATCH}/remove", response={204: None}, auth=writer)
def remove_batch(request: Request, model: UUID, batch: UUID) -> Any:
    batches.remove(_batch(request, model, batch), user=request.user)
    return Status(204, None)


def _batch(request: Request, model: UUID, batch: UUID) -> MonitorBatch:
    return get_object_or_404(access.model(request.user, model, Role.EDITOR).batches, pk=batch)
