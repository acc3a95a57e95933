"""A scorecard in a model file: its bins as a binning has them, and then their points."""

from dataclasses import asdict
from typing import Annotated, Literal, NotRequired

from pydantic import Field

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.models.bins import file as bins_file
from trees.core.models.files.parts import Part
from trees.core.models.files.reading import damaged, require
from trees.core.models.files.writing import Json, given
from trees.core.models.scorecard.model import Coefficient, Regression, Scale, Scorecard


class ScalePart(Part):
    base_points: float
    base_odds: float
    pdo: float


class CoefficientPart(Part):
    value: float
    error: Annotated[float, Field(gt=0)]
    vif: float | None


class TermPart(Part):
    name: str
    points: list[Annotated[int, Field(gt=-(2**31), lt=2**31)]]
    reason: NotRequired[Annotated[str, Field(min_length=1)]]
    typed: NotRequired[bool]
    coefficient: NotRequired[CoefficientPart]


class ScorecardFile(bins_file.WithBins):
    kind: Literal["scorecard"]
    scale: ScalePart
    terms: list[TermPart]
    intercept: NotRequired[CoefficientPart]
    penalised: NotRequired[bool]


def write(card: Scorecard) -> Json:
    def term(title: str) -> Json:
        coefficient = card.regression and asdict(card.regression.coefficients[title])
        more = given(reason=card.reasons.get(title), typed=title in card.typed, coefficient=coefficient)
        return {"name": title, "points": card.points[title], **more}

    scale = {name: float(getattr(card.scale, name)) for name in Scale.model_fields}
    own = {"scale": scale, "terms": (term(one.title) for one in card.terms)}
    if card.regression:
        own |= given(intercept=asdict(card.regression.intercept), penalised=card.regression.penalised)
    return bins_file.write(card.bins) | own


def read(file: ScorecardFile) -> Scorecard:
    bins, terms = bins_file.read(file), file["terms"]
    require(bins.target.is_binary, _("a scorecard needs two classes"))
    require(
        [(term["name"], len(term["points"])) for term in terms]
        == [(t.title, len(t.labels)) for t in bins.decisions()],
        _("the terms must follow the bins, with points for each bin"),
    )
    coefficients = {t["name"]: Coefficient(**t["coefficient"]) for t in terms if "coefficient" in t}
    require(
        len(coefficients) == (len(terms) if "intercept" in file else 0),
        _("a regression needs an intercept, and a coefficient for each term"),
    )
    regression = None
    if "intercept" in file:
        regression = Regression(Coefficient(**file["intercept"]), coefficients, file.get("penalised", False))
    points = {term["name"]: tuple(term["points"]) for term in terms}
    reasons = {term["name"]: term["reason"] for term in terms if "reason" in term}
    typed = frozenset(term["name"] for term in terms if term.get("typed"))
    try:
        return Scorecard(bins, points, Scale.of(**file["scale"]), reasons, typed, regression)
    except RulewoodError as error:
        raise damaged(str(error).rstrip(".。")) from None
