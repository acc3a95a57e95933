"""Appending rows to a table, and refitting a model."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.http.response import HttpResponseBase
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from trees import access
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision, read_options, table_in
from trees.api.schemas import Body, JobOut
from trees.core.ingest.appending import AppendOptions
from trees.http import Request, version_download
from trees.models import Role
from trees.services.refit import refitting
from trees.services.tables import appending, snapshots, versions

router = Router(tags=["Versions and refits"])


class VersionOut(Schema):
    number: int
    filename: str
    added: int = Field(description="The rows that its file added.")
    rows: int
    notes: list[str] = Field([], validation_alias="version.notes")
    created_at: datetime | None = Field(None, validation_alias="version.created_at")


class Refitting(Body):
    cuts: Literal["keep", "search"] = Field(
        "keep", description="Count the same cuts again, or search afresh."
    )
    table: UUID | None = Field(None, description="By default, the one that the revision was fitted to.")
    version: int | None = Field(None, ge=1, description="Of that table. By default, its latest.")


@router.get("/tables/{uuid:table}/versions", response=list[VersionOut])
def list_versions(request: Request, table: UUID) -> Any:
    """Version 1 is the table's first file."""
    return versions.lines_of(snapshots.current_of(access.dataset(request.user, table)))


@router.get("/tables/{uuid:table}/versions/{int:number}/file")
def version_file(request: Request, table: UUID, number: int) -> HttpResponseBase:
    """As it was uploaded."""
    return version_download(access.dataset(request.user, table), number)


@router.post("/tables/{uuid:table}/append", response={202: JobOut}, auth=writer)
def append_rows(request: Request, table: UUID, file: File[UploadedFile], options: Form[str] = "{}") -> Any:
    """When the job is done, its `result` has the new `version`, the `rows` added, and `notes`.

    `options` is JSON: those for reading a table, `blank_columns`, `renamed` and `repeats`.
    A job that fails with `result.questions` says which to give.
    """
    dataset, asked = access.dataset(request.user, table, Role.EDITOR), read_options(options, AppendOptions)
    return Status(202, appending.start_append(dataset, file, user=request.user, options=asked))


@router.post("/tables/{uuid:table}/versions/{int:number}/undo", response={202: JobOut}, auth=writer)
def undo_append(request: Request, table: UUID, number: int) -> Any:
    """Takes the latest version's rows out again. Models that were fitted on them keep them."""
    dataset = access.dataset(request.user, table, Role.EDITOR)
    return Status(202, appending.start_undo(dataset, number, user=request.user))


@router.post(f"{REVISION}/refit", response={202: JobOut}, auth=writer)
def refit(request: Request, model: UUID, revision: Named, asked: Refitting) -> Any:
    """Makes the next revision from the latest one.

    When the job is done, its `result` has that `revision`, and the `changes` in its figures.
    For the swap sets, ask that revision for `swap` with the earlier one as champion.
    """
    base = asked_revision(request, model, revision, Role.EDITOR)
    dataset = table_in(base.model.team, asked.table) if asked.table else None
    job = refitting.start_refit(base, dataset, version=asked.version, cuts=asked.cuts, user=request.user)
    return Status(202, job)
