"""Scorecards: building one from a binning, and its points and quality."""

from typing import Any
from uuid import UUID

from ninja import Field, Router, Schema, Status

from trees import access, storage
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision, rules_in, table_in
from trees.api.schemas import Body, JobOut, Making, ModelOut, MoneyOut, Outcome, ProvenanceOut
from trees.core.models.bins.model import BinSet, Term, shown_labels
from trees.core.models.files.parts import ConditionPart
from trees.core.models.files.writing import condition_part
from trees.core.models.scorecard.model import Scale, Scorecard
from trees.core.scorecard.classic import Action
from trees.core.scorecard.money import MoneyByPoints
from trees.core.scorecard.params import ClassicParams
from trees.core.scorecard.quality import CUT_OFFS, Totals
from trees.http import Request
from trees.models import Role
from trees.services.library.source import Source
from trees.services.money import Ledger
from trees.services.rules import set_rows
from trees.services.scorecard import building
from trees.services.scorecard.card_reports import CardReport
from trees.services.scorecard.cut_offs import CutOff

router = Router(tags=["Scorecards"])


class CoefficientOut(Schema):
    value: float
    error: float = Field(description="The standard error.")
    p_value: float
    vif: float | None


class BinOut(Schema):
    label: str
    conditions: list[ConditionPart] = Field(description="A row is in its term's first bin that it passes.")
    points: int
    rows: int = Field(description="Of the training rows.")


class TermOut(Schema):
    name: str
    columns: list[str]
    reason: str
    typed: bool = Field(description="Whether its points were typed, and so outlast a refit.")
    coefficient: CoefficientOut | None
    wrong_sign: bool
    bins: list[BinOut]


class StepOut(Schema):
    term: str
    action: Action
    p_value: float | None


class CardOut(Schema):
    event: str
    scale: Scale
    terms: list[TermOut]
    intercept: CoefficientOut | None = Field(description="Only a card from a binning has a regression.")
    selection: list[StepOut]


class GroupOut(Schema):
    rows: int
    weight: float
    coverage: float | None = Field(description="Its share of the sample's weight.")
    rate: float | None = Field(description="Of the event.")
    caught: float | None = Field(description="Its share of the sample's events.")


class BandOut(GroupOut):
    above: int | None
    up_to: int | None
    expected: float | None = Field(description="The mean of the card's probabilities of the event.")
    money: MoneyOut | None = None


class CutOffOut(Schema):
    cut_off: int = Field(description="Totals up to and including this are declined.")
    approved: GroupOut
    declined: GroupOut
    money: MoneyOut | None = Field(None, description="Of the approved rows, except that `profit` is of all.")


class ClassicBuilding(Making):
    params: ClassicParams = Field(default_factory=ClassicParams.of)


class CutOffIn(Body):
    cut_off: int = Field(
        ge=-(10**9), le=10**9, description="Totals up to and including this get the outcome."
    )
    outcome: Outcome = "decline"
    default: Outcome = Field("accept", description="Of a new set.")
    table: UUID | None = Field(None, description="For a new set. By default, the card's own.")
    into: UUID | None = Field(None, description="A rule set of the same team, whose last rule this becomes.")


class SampleOut(Schema):
    rows: int
    auc: float | None
    gini: float | None
    ks: float | None
    bands: list[BandOut]
    calibration: list[BandOut] = Field(description="Bands of about a tenth of the weight each.")
    cut_offs: list[CutOffOut]


class QualityOut(Schema):
    provenance: ProvenanceOut
    training: SampleOut | None = Field(None, description="An imported card has none.")
    validation: SampleOut | None = None


@router.post(f"{REVISION}/scorecard", response={202: JobOut}, auth=writer)
def build_classic_card(request: Request, model: UUID, revision: Named, asked: ClassicBuilding) -> Any:
    """A regression on a binning's WoE. When the job is done, its `model` is the scorecard."""
    binning = asked_revision(request, model, revision, Role.EDITOR, [BinSet.kind])
    return Status(202, building.start_classic(binning, asked.params, user=request.user, name=asked.name))


@router.post(f"{REVISION}/cut-off", response={201: ModelOut}, auth=writer)
def use_card(request: Request, model: UUID, revision: Named, asked: CutOffIn) -> Any:
    """Adds a rule on a scorecard's points to a rule set, or starts one with it. Answers with that set."""
    card, user = asked_revision(request, model, revision, Role.EDITOR, [Scorecard.kind]), request.user
    rule = CutOff(card, asked.cut_off, asked.outcome)
    if asked.into:
        into = rule.add_to(rules_in(card.model.team, asked.into), user=user)
        return Status(201, access.model(user, into.pk))
    dataset = table_in(card.model.team, asked.table) if asked.table else None
    source = set_rows.source_on(dataset, storage.content_of(card).target) if dataset else Source.of(card)
    return Status(201, rule.start(source, user=user, default=asked.default))


@router.get(f"{REVISION}/card", response=CardOut)
def get_card(request: Request, model: UUID, revision: Named) -> dict[str, Any]:
    """A scorecard's terms, with the points of each bin."""
    found = asked_revision(request, model, revision, kinds=[Scorecard.kind])
    card = storage.content_of(found, Scorecard)
    return {
        "event": card.target.followed_class,
        "scale": card.scale,
        "terms": [_term(card, term) for term in card.terms],
        "intercept": card.regression and card.regression.intercept,
        "selection": CardReport.of(found).steps,
    }


@router.get(f"{REVISION}/quality", response=QualityOut)
def get_card_quality(request: Request, model: UUID, revision: Named) -> dict[str, Any]:
    """What a scorecard's Quality tab shows."""
    found = asked_revision(request, model, revision, kinds=[Scorecard.kind])
    samples = CardReport.of(found).samples(storage.content_of(found, Scorecard))
    measured = {name: _sample(totals, samples["training"]) for name, totals in samples.items()}
    if ledger := Ledger.of_model(found):
        for sample, money in zip(measured.values(), ledger.by_points(found), strict=False):
            if money:
                _add_money(sample, money, ledger.extremes)
    return {"provenance": found.provenance, **measured}


def _add_money(sample: dict[str, Any], money: MoneyByPoints, outcomes: tuple[str, str] | None) -> None:
    for bands in (sample["bands"], sample["calibration"]):
        sums = money.bands([band["up_to"] for band in bands[:-1]])
        for i, band in enumerate(bands):
            band["money"] = sums.at(i)
    effects = money.cut_offs([one["cut_off"] for one in sample["cut_offs"]], outcomes)
    for cut_off, effect in zip(sample["cut_offs"], effects, strict=True):
        cut_off["money"] = effect


def _term(card: Scorecard, term: Term) -> dict[str, Any]:
    bins = zip(shown_labels(term), term.conjunctions, card.points[term.title], term.counts.rows, strict=True)
    return {
        "name": term.title,
        "columns": [*term.by_name],
        "reason": card.reason(term.title),
        "typed": term.title in card.typed,
        "coefficient": card.regression and card.regression.coefficients[term.title],
        "wrong_sign": card.has_wrong_sign(term),
        "bins": [
            {"label": label, "conditions": [*map(condition_part, rule)], "points": points, "rows": rows}
            for label, rule, points, rows in bins
        ],
    }


def _sample(totals: Totals, training: Totals) -> dict[str, Any]:
    return totals.figures | {
        "rows": totals.counts.rows.sum(),
        "bands": totals.bands(training.band_edges()).rows(),
        "calibration": totals.calibration().rows(),
        "cut_offs": totals.bands(training.edges(CUT_OFFS)).cut_offs(),
    }
