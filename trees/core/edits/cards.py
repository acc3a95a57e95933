"""Edits of a scorecard's points. Its bins are edited as a binning's are."""

from typing import Literal

from pydantic import Field

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.edits.action import Action, Fitted, position
from trees.core.models.protocol import Model
from trees.core.models.scorecard.model import MOST_POINTS, Scale, Scorecard
from trees.core.scorecard import edit


class _OfTerm(Action):
    kinds = (Scorecard.kind,)
    term: str


class Add(_OfTerm):
    """Add a column."""

    action: Literal["add"] = "add"

    def applied(self, to: Fitted) -> Model:
        if self.term in to.card.points:
            message = _("“{term}” cannot be added: it is on the card already, or was not among its columns.")
            raise RulewoodError(message.format(term=self.term))
        return to.with_bins(to.bins.with_term(edit.new_term(to.card, to.training, self.term)[0]))


class Points(_OfTerm):
    """Type a bin's points. That term's points then outlast refits."""

    action: Literal["points"] = "points"
    bin: int
    points: int = Field(ge=-MOST_POINTS, le=MOST_POINTS)

    def index(self, card: Scorecard) -> int:
        if self.term not in card.points:
            raise unknown("column", self.term, card.points)
        return position(self.bin, len(card.points[self.term]))

    def applied(self, to: Fitted) -> Model:
        return edit.type_points(to.card, self.term, self.index(to.card), self.points)


class FitPoints(_OfTerm):
    """Fit a term's typed points again."""

    action: Literal["fit_points"] = "fit_points"

    def applied(self, to: Fitted) -> Model:
        return edit.untype(to.card, self.term, to.training)


class Reason(_OfTerm):
    """Word the reason that a term gives. Empty text brings back its name."""

    action: Literal["reason"] = "reason"
    text: str

    def applied(self, to: Fitted) -> Model:
        return edit.reword(to.card, self.term, self.text)


class Rescale(Action):
    """Change the scale. What is not given stays."""

    kinds = (Scorecard.kind,)
    action: Literal["scale"] = "scale"
    base_points: float | None = None
    base_odds: float | None = None
    pdo: float | None = None

    def scale(self, card: Scorecard) -> Scale:
        return card.scale.replace(**self.model_dump(exclude={"action"}, exclude_none=True))

    def applied(self, to: Fitted) -> Model:
        return edit.rescaled(to.card, self.scale(to.card), to.training)
