"""A table's Amount and payoffs, and outcomes for a tree's leaves."""

from typing import Any
from uuid import UUID

from ninja import Field, Router, Schema, Status

from trees import access
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision
from trees.api.schemas import Body, Making, ModelOut, Outcome
from trees.core.data.payoffs import Payoff
from trees.core.data.role_edits import with_target
from trees.core.data.roles import Roles
from trees.core.models.tree.model import Tree
from trees.http import Request
from trees.models import Dataset, Role
from trees.services.rules.leaf_outcomes import LeafOutcomes
from trees.services.tables import payoffs, snapshots
from trees.services.tables.profiles import TableProfile

router = Router(tags=["Money"])


class MoneyIn(Body):
    amount: str | None = Field(None, description="A column of numbers.")
    payoff: dict[str, Payoff] = Field({}, description="Each outcome's formulas.")
    target: str | None = Field(None, description="Becomes the table's. By default it stays, or is guessed.")
    event: str | None = Field(None, description="The class of `target` that is the event.")


class EarningOut(Schema):
    outcome: str
    on_events: float
    on_non_events: float
    profit: float
    per_row: float


class TotalsOut(Schema):
    rows: int
    event: str | None
    amount: float | None
    event_amount: float | None
    amount_rate: float | None
    outcomes: list[EarningOut] = Field(description="What each would earn if every row got it.")
    notes: list[str]


class TableMoney(Schema):
    target: str
    amount: str | None
    payoff: dict[str, Payoff]
    totals: TotalsOut | None


class OutcomesIn(Making):
    outcomes: dict[int, Outcome] = Field(
        {}, description="By rule number. Other leaves get their best payoff."
    )
    rest: Outcome | None = Field(None, description="What the other leaves get instead.")


@router.get("/tables/{uuid:table}/money", response=TableMoney)
def get_money(request: Request, table: UUID) -> dict[str, Any]:
    profile = _profile(access.dataset(request.user, table))
    return _described(profile, profile.roles)


@router.post("/tables/{uuid:table}/money", response=TableMoney, auth=writer)
def set_money(request: Request, table: UUID, asked: MoneyIn) -> dict[str, Any]:
    """Replaces the table's Amount and payoff table. Its existing models follow."""
    profile = _profile(access.dataset(request.user, table, Role.EDITOR))
    roles = profile.roles
    if asked.target and asked.target != roles.target:
        roles = with_target(roles, profile.outline[asked.target].name)
    roles = roles.replace(event=asked.event or roles.event, amount=asked.amount, payoff=asked.payoff)
    payoffs.save(profile, roles, user=request.user)
    return _described(profile, roles)


@router.post(f"{REVISION}/outcomes", response={201: ModelOut}, auth=writer)
def give_outcomes(request: Request, model: UUID, revision: Named, asked: OutcomesIn) -> Any:
    """Gives a tree's leaves outcomes, and answers with the rule set that this makes."""
    leaves = LeafOutcomes(asked_revision(request, model, revision, Role.EDITOR, [Tree.kind]))
    rest = dict.fromkeys(range(1, leaves.tree.n_leaves + 1), asked.rest) if asked.rest else {}
    return Status(201, leaves.start(rest | asked.outcomes, user=request.user, name=asked.name))


def _profile(dataset: Dataset) -> TableProfile:
    return TableProfile(dataset, snapshots.current_of(dataset))


def _described(profile: TableProfile, roles: Roles) -> dict[str, Any]:
    totals = payoffs.totals(profile, roles) if roles.amount or roles.payoff else None
    return {"target": roles.target, "amount": roles.amount, "payoff": roles.payoff, "totals": totals}
