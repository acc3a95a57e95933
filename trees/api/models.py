"""Models, their revisions, and their rules or bins."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any
from uuid import UUID

from django.utils.translation import get_language
from ninja import Field, File, Router, Status, UploadedFile
from ninja.pagination import paginate
from pydantic import BaseModel

from trees import access, storage
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision
from trees.api.schemas import Describing, JobOut, ModelOut, MoneyOut, RevisionOut
from trees.core.data.sample import Counts, Target
from trees.core.models.files.parts import ConditionPart
from trees.core.models.files.writing import condition_part
from trees.core.models.protocol import Lookup
from trees.http import Request
from trees.models import Job, Revision, Role, SavedModel
from trees.services.deliver import importing
from trees.services.kinds import APP_KINDS
from trees.services.library import items
from trees.services.money import Ledger, fingerprint

router = Router(tags=["Models"])

_BYTES_A_RULE = 2_000


class RuleOut(BaseModel):
    id: int = Field(description="A rule's `rule_id`, or a bin's number within its column.")
    term: str | None = Field(None, description="The column or cross that a bin belongs to.")
    text: str
    conditions: list[ConditionPart]
    outcome: str | float = Field(description="A rule's answer, or a bin's label.")
    rows: int
    weight: float
    rates: dict[str, float] = Field(description="Each class's share of the training rows, or their `mean`.")
    validation_rows: int | None = None
    validation_rates: dict[str, float] = {}
    woe: float | None = None
    money: MoneyOut | None = Field(
        None, description="Of the training rows, if there is an Amount or a payoff."
    )
    validation_money: MoneyOut | None = None


@router.get("/teams/{uuid:team}/models", response=list[ModelOut])
@paginate
def list_models(request: Request, team: UUID, q: str = "") -> Any:
    return items.matching(access.models(access.team(request.user, team)), q)


@router.post("/teams/{uuid:team}/models", response={201: ModelOut, 202: JobOut}, auth=writer)
def import_model(request: Request, team: UUID, file: File[UploadedFile]) -> Any:
    """A model file, as the export `json` and the commands write it. For a large one, wait for the job."""
    own = access.team(request.user, team, Role.EDITOR)
    made = importing.import_model(team=own, user=request.user, file=file)
    return Status(202 if isinstance(made, Job) else 201, made)


@router.post("/models/{uuid:model}/describe", response=ModelOut, auth=writer)
def describe_model(request: Request, model: UUID, asked: Describing) -> SavedModel:
    found = access.model(request.user, model, Role.EDITOR)
    items.describe(found, user=request.user, **asked.over(found))
    return found


@router.get("/models/{uuid:model}", response=ModelOut)
def get_model(request: Request, model: UUID) -> SavedModel:
    return access.model(request.user, model)


@router.get("/models/{uuid:model}/revisions", response=list[RevisionOut])
@paginate
def list_revisions(request: Request, model: UUID) -> Any:
    listed = access.model(request.user, model).revisions.select_related("created_by", "snapshot__version")
    return listed.defer("report", "snapshot__report")


@router.get(f"{REVISION}/rules", response=list[RuleOut])
@paginate
def list_rules(request: Request, model: UUID, revision: Named) -> Any:
    """A tree's or a rule set's rules, or a binning's bins, with their training figures."""
    found = asked_revision(request, model, revision)
    key = "api rules", found.file.name, get_language(), fingerprint(found)
    return storage.kept(key, lambda: [*_rules(found)], lambda all: _BYTES_A_RULE * len(all))


def _rules(revision: Revision) -> Iterator[RuleOut]:
    model, ledger = storage.content_of(revision), Ledger.of_model(revision)
    woes = {
        one.decision: one.cells for one in model.outputs() if isinstance(one, Lookup) and one.purpose == "woe"
    }
    held_out = APP_KINDS[model.kind].validation(model, revision.report)
    for position, (decision, tested) in enumerate(zip_longest(model.decisions(), held_out)):
        sums, counts = ledger.by_decision(revision, position) if ledger else [], decision.counts
        rates, tested_rates = (_rates(one, model.target) if one else [] for one in (counts, tested))
        for group, text in enumerate(decision.wordings()):
            outcome = decision.outcomes[group] if decision.ends_in_default else None
            money = (MoneyOut(**own.at(group, outcome)) if own else None for own in sums)
            yield RuleOut(
                id=group + 1,
                term=decision.title or None,
                text=text,
                conditions=[*map(condition_part, decision.conjunctions[group])],
                outcome=decision.outcomes[group],
                rows=int(counts.rows[group]),
                weight=counts.weight[group],
                rates=rates[group],
                validation_rows=int(tested.rows[group]) if tested else None,
                validation_rates=tested_rates[group] if tested else {},
                woe=woes[decision][group] if decision in woes else None,
                money=next(money, None),
                validation_money=next(money, None),
            )


def _rates(counts: Counts, target: Target) -> list[dict[str, float]]:
    """A group without rows has none."""
    groups = zip(counts.rates(target).tolist(), counts.weight, strict=True)
    return [
        dict(zip(target.classes or ["mean"], own, strict=True)) if weight else {} for own, weight in groups
    ]
