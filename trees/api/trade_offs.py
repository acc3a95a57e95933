"""A trade-off curve's points, and building the policy at one of them."""

from typing import Any
from uuid import UUID

from ninja import Field, Router, Schema, Status

from trees import access
from trees.api.auth import writer
from trees.api.schemas import Making, ModelOut, ProvenanceOut
from trees.core.rulesets.goal import PolicyParams
from trees.core.rulesets.yardsticks import Figures
from trees.http import Request
from trees.models import Role
from trees.services.rules import trade_offs
from trees.services.rules.trade_offs import Curve

router = Router(tags=["Jobs"])


class Measured(Schema):
    training: Figures
    validation: Figures | None = None


class PointOut(Measured):
    number: int
    params: PolicyParams
    rules: int


class InForceMark(Measured):
    title: str


class CurveOut(Schema):
    outcome: str = Field(description="Of the rows that a rule takes.")
    otherwise: str
    provenance: ProvenanceOut
    points: list[PointOut]
    without_rules: Measured
    in_force: InForceMark | None


class Choosing(Making):
    point: int = Field(description="Its number.")


@router.get("/jobs/{uuid:job}/trade-off", response=CurveOut)
def get_trade_off(request: Request, job: UUID) -> dict[str, Any]:
    curve = Curve.of(access.job(request.user, job))
    champion = curve.in_force
    return {
        "outcome": curve.goal.outcome,
        "otherwise": curve.goal.otherwise,
        "provenance": curve.provenance,
        "points": [*map(_by_sample, curve.points)],
        "without_rules": _by_sample({"figures": curve.without_rules}),
        "in_force": champion and _by_sample(champion),
    }


@router.post("/jobs/{uuid:job}/trade-off/choose", response={201: ModelOut}, auth=writer)
def choose_point(request: Request, job: UUID, asked: Choosing) -> Any:
    """Keeps that point's rules as a rule set, whose validation rows then count as seen."""
    curve = Curve.of(access.job(request.user, job, Role.EDITOR))
    return Status(201, trade_offs.keep(curve, asked.point, user=request.user, name=asked.name))


def _by_sample(line: dict[str, Any]) -> dict[str, Any]:
    return line | dict(zip(Measured.model_fields, line["figures"], strict=False))
