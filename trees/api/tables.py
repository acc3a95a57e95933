"""Teams and their tables."""

from typing import Any, Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, File, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from trees import access
from trees.api.auth import writer
from trees.api.learning import roles_over
from trees.api.schemas import Body, Describing, ItemOut, JobOut
from trees.core.base.errors import RulewoodError
from trees.core.data.population import MAX_EXCLUSIONS, Exclusion
from trees.core.data.role_edits import with_population, with_target
from trees.core.data.roles import Roles
from trees.core.derive import Calculated, Step
from trees.core.derive.formulas import Arithmetic, DatePart, Missing
from trees.core.derive.steps import Binned, Extract, Group
from trees.core.explore.waterfall import Line, Waterfall
from trees.core.ingest import ColumnReport, ReadOptions, Report
from trees.core.models.bins.apply import BinOutput
from trees.http import Request
from trees.models import Dataset, Job, Role
from trees.services.library import items
from trees.services.tables import deriving, payoffs, populations, snapshots, uploads
from trees.services.tables.profiles import TableProfile
from trees.services.tables.roles import change_roles
from trees.storage import bounds

router = Router(tags=["Tables"])


class NamedColumn(Body):
    name: str = Field(max_length=100, pattern=r"^\s*[^\s\x00][^\x00]*$")


class BinnedBy(Body):
    kind: Literal["binned"]
    column: str
    model: UUID = Field(description="A binning of the team, as it now is.")
    output: BinOutput = "label"


class Deriving(NamedColumn):
    formula: str = ""
    step: Extract | Group | Arithmetic | Missing | DatePart | BinnedBy | None = Field(
        None, discriminator="kind", description="Instead of a formula."
    )


class Population(Body):
    target: str | None = Field(None, description="By default, the table's.")
    exclusions: list[Exclusion] = Field([], max_length=MAX_EXCLUSIONS)
    event_when: str | None = Field(None, description=Roles.model_fields["event_when"].description)
    non_event_when: str | None = Field(None, description=Roles.model_fields["non_event_when"].description)


class PopulationOut(Schema):
    lines: list[Line]
    notes: list[str] = Field(description="Likely slips, such as a category that no row has.")
    problem: str = Field(description="Why nothing can be fitted on it, if so.")


class TeamOut(Schema):
    id: UUID
    name: str


class TableOut(ItemOut):
    rows: int | None = Field(None, validation_alias="current.rows")


class TableDetail(TableOut):
    version: int | None = Field(None, validation_alias="current.version_number")
    roles: dict[str, Any]
    columns: list[ColumnReport]
    notes: list[str]
    options: dict[str, Any] = Field(description="How it was last asked to be read.")
    questions: list[dict[str, Any]] = Field(description="What must be settled before it can be read.")
    job: UUID | None = Field(description="The job that is reading it.")

    @staticmethod
    def resolve_columns(dataset: Dataset) -> list[dict[str, Any]]:
        return dataset.current.report["columns"] if dataset.current else []

    @staticmethod
    def resolve_notes(dataset: Dataset) -> list[str]:
        return Report.model_validate(dataset.current.report).notes if dataset.current else []

    @staticmethod
    def resolve_job(dataset: Dataset) -> UUID | None:
        return dataset.jobs.filter(kind="read", state__in=Job.UNFINISHED).values_list("pk", flat=True).first()


@router.get("/teams", response=list[TeamOut])
@paginate
def list_teams(request: Request) -> Any:
    return access.teams(request.user)


@router.get("/teams/{uuid:team}/tables", response=list[TableOut])
@paginate
def list_tables(request: Request, team: UUID, q: str = "") -> Any:
    return items.matching(access.datasets(access.team(request.user, team)), q)


@router.post("/teams/{uuid:team}/tables", response={201: TableDetail}, auth=writer)
def upload(request: Request, team: UUID, file: File[UploadedFile]) -> Any:
    """A small file is read at once. For a large one, wait for the `job`."""
    added = uploads.upload(team=access.team(request.user, team, Role.EDITOR), user=request.user, file=file)
    return Status(201, added.dataset if isinstance(added, Job) else added)


@router.get("/tables/{uuid:table}", response=TableDetail)
def get_table(request: Request, table: UUID) -> Dataset:
    return _detailed(request, table)


@router.post("/tables/{uuid:table}/read", response=TableDetail, auth=writer)
def read_again(request: Request, table: UUID, options: ReadOptions) -> Dataset:
    """Read the original file with these options, which is also how its `questions` are settled."""
    dataset = _detailed(request, table, Role.EDITOR)
    uploads.read(dataset, user=request.user, options=options)
    return dataset


@router.post("/tables/{uuid:table}/describe", response=TableOut, auth=writer)
def describe_table(request: Request, table: UUID, asked: Describing) -> Dataset:
    dataset = access.dataset(request.user, table, Role.EDITOR)
    items.describe(dataset, user=request.user, **asked.over(dataset))
    return dataset


@router.post("/tables/{uuid:table}/roles", response={200: TableDetail, 202: JobOut}, auth=writer)
def set_roles(request: Request, table: UUID, asked: Roles) -> Any:
    """Laid over those that it has. New models start from them. A job may derive its columns again."""
    dataset = _detailed(request, table, Role.EDITOR)
    roles, profile = roles_over(dataset, asked), TableProfile(dataset, snapshots.current_of(dataset))
    payoffs.totals(profile, roles)  # roles that no fit could use do not become the table's
    change_roles(dataset, roles, user=request.user)
    job = deriving.follow_codes(dataset, user=request.user)
    return Status(202, job) if job else dataset


@router.post("/tables/{uuid:table}/derive", response={201: TableDetail, 202: JobOut}, auth=writer)
def derive_column(request: Request, table: UUID, asked: Deriving) -> Any:
    """Add a column that a formula or a step computes. For a large table, wait for the job."""
    dataset = _detailed(request, table, Role.EDITOR)
    step = _step(dataset, asked)
    job = deriving.add(
        dataset, " ".join(asked.name.split()), step, user=request.user, limits=uploads.limits()
    )
    return Status(202, job) if job else Status(201, dataset)


@router.post("/tables/{uuid:table}/derive/remove", response={200: TableDetail, 202: JobOut}, auth=writer)
def remove_derived_column(request: Request, table: UUID, asked: NamedColumn) -> Any:
    """Models that use it go on computing it."""
    dataset = _detailed(request, table, Role.EDITOR)
    job = deriving.remove(dataset, asked.name, user=request.user)
    return Status(202, job) if job else dataset


@router.get("/tables/{uuid:table}/population", response=PopulationOut)
def get_population(request: Request, table: UUID) -> Waterfall:
    """The waterfall from all rows to those that new models are fitted on."""
    dataset = access.dataset(request.user, table)
    return populations.waterfall_of(snapshots.current_of(dataset), roles_over(dataset, None))


@router.post("/tables/{uuid:table}/population", response=PopulationOut, auth=writer)
def set_population(request: Request, table: UUID, asked: Population) -> Waterfall:
    """Replace the table's exclusions and its target's mapping."""
    dataset = access.dataset(request.user, table, Role.EDITOR)
    roles = Roles.of(**dataset.roles) if dataset.roles else None
    if not (target := asked.target or (roles and roles.target)):
        raise RulewoodError(_("This table has no target yet. Name one in target."))
    roles = with_target(roles, target) if roles else Roles.of(target=target)
    roles = with_population(roles, asked.exclusions, asked.event_when, asked.non_event_when)
    populations.change(dataset, roles, user=request.user)
    return get_population(request, table)


def _detailed(request: Request, table: UUID, need: Role = Role.VIEWER) -> Dataset:
    """For an answer that describes every column."""
    dataset = access.dataset(request.user, table, need)
    bounds.check(bounds.of_columns(dataset.current.columns if dataset.current else 0))
    return dataset


def _step(dataset: Dataset, asked: Deriving) -> Step:
    if bool(asked.formula) == bool(step := asked.step):
        raise RulewoodError(_("Give either a formula or a step."))
    if isinstance(step, BinnedBy):
        model = get_object_or_404(access.models(dataset.team), pk=step.model, kind="bins")
        return Binned.of(
            column=step.column, output=step.output, **deriving.binning_fields(model, step.column)
        )
    return step or Calculated(formula=asked.formula)
