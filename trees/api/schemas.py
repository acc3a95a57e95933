"""What the API takes and gives. Settings are the core's own, so they are those of the forms and commands."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.urls import reverse
from ninja import Field, Schema
from pydantic import BaseModel, ConfigDict, StringConstraints

from trees.core.data.payoffs import LONGEST_OUTCOME
from trees.core.data.provenance import Provenance, Use
from trees.core.data.roles import Roles
from trees.core.ingest import ReadOptions
from trees.core.ingest.rows import Cell
from trees.core.models.kinds import KINDS
from trees.core.validation import Validation
from trees.models import Dataset, Job, SavedModel
from trees.models.library import NAME_LENGTH
from trees.services.guides.choices import GuideChoice

MOST_ROWS = 10_000
_NO_NULS = r"^[^\x00]*$"

Text = Annotated[str, StringConstraints(strip_whitespace=True, pattern=_NO_NULS)]
Name = Annotated[Text, Field(max_length=NAME_LENGTH)]
Outcome = Annotated[Text, Field(min_length=1, max_length=LONGEST_OUTCOME)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Making(Body):
    name: Name = ""


class Describing(Body):
    name: Name = Field("", description="By default, it stays.")
    description: str | None = Field(None, max_length=2000, pattern=_NO_NULS)

    def over(self, item: Dataset | SavedModel) -> dict[str, str]:
        description = item.description if self.description is None else self.description
        return {"name": self.name or item.name, "description": description}


class OnTable(Body):
    table: UUID


class Learning(Making):
    recommended: bool = Field(
        False, description="Start from the pages' settings, and lay `params` over them."
    )
    roles: Roles | None = Field(None, description="Laid over the roles that the table has.")
    validation: Validation = Field(default_factory=Validation.of)
    second: UUID | None = Field(None, description="Another of the team's tables, to validate on.")


class Guided(Learning):
    guide: GuideChoice | None = Field(None, description="A model file or a score column to follow.")


class Rows(Body):
    rows: list[dict[str, Cell]] = Field(min_length=1, max_length=MOST_ROWS)
    options: ReadOptions = Field(
        default_factory=ReadOptions.of, description="Answers to earlier `questions`."
    )


class JobOut(Schema):
    id: UUID
    title: str
    state: Job.State
    progress: float
    step: str
    error: str
    attempts: int
    table: UUID | None = Field(validation_alias="dataset_id")
    model: UUID | None = Field(validation_alias="model_id")
    file: str | None = Field(description="Where to download its result.")
    result: dict[str, Any]

    @staticmethod
    def resolve_file(job: Job) -> str | None:
        return reverse("api:job_file", args=[job.pk]) if job.has_download else None


class ItemOut(Schema):
    id: UUID
    name: str
    description: str
    updated_at: datetime


class ProvenanceOut(Schema):
    tested: bool = Field(description="Whether it has validation figures.")
    untouched: bool = Field(description="Whether those come from rows that had no part in it.")
    warning: str
    uses: list[Use] = Field(description="What shaped it, each with the rows that took part.")

    @staticmethod
    def resolve_uses(provenance: Provenance) -> list[Use]:
        return sorted(provenance.uses)


class ModelOut(ItemOut):
    kind: Literal[*KINDS]  # type: ignore[valid-type]
    table: UUID | None = Field(None, validation_alias="snapshot.dataset_id")
    headline: str = Field(validation_alias="current.headline")
    provenance: ProvenanceOut = Field(validation_alias="current.provenance")
    latest: int = Field(validation_alias="current.number")
    published: int | None = Field(None, validation_alias="published.number")


class RevisionOut(Schema):
    number: int
    summary: str
    headline: str
    table: UUID | None = Field(None, validation_alias="snapshot.dataset_id")
    version: int | None = Field(
        None, validation_alias="snapshot.version_number", description="Of that table."
    )
    provenance: ProvenanceOut
    created_by: str | None = Field(None, validation_alias="created_by.username")
    created_at: datetime


class MoneyOut(BaseModel):
    amount: float | None = Field(description="The weighted sum of the table's Amount.")
    event_amount: float | None
    amount_rate: float | None = Field(description="The events' share of the amount.")
    profit: float | None = Field(
        description="Of the outcomes that a rule set or a cut-off gives, if they have payoffs."
    )
    profits: dict[str, float] = Field(description="What each outcome would earn on these rows.")
