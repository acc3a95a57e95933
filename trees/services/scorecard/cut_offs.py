"""A scorecard's cut-off: the one to offer, and putting one into a rule set."""

from dataclasses import dataclass

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.data.provenance import Act, Use
from trees.core.derive import recipe_of
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.rulesets.cut_off import points_column, up_to
from trees.core.rulesets.goal import USUAL_BUDGET
from trees.core.rulesets.written import Entry
from trees.core.scorecard.cut_off import most_profitable
from trees.core.scorecard.quality import Totals
from trees.models import Revision, SavedModel, User
from trees.services.library.provenance import borrowed
from trees.services.library.source import Source
from trees.services.money import Ledger
from trees.services.rules import rule_sets, set_edits
from trees.services.rules.rule_sets import Policy
from trees.services.rules.scores import scores_in
from trees.services.scorecard.card_reports import CardReport
from trees.services.swap import in_force


def usual_cut_off(revision: Revision) -> int | None:
    """The one that earns most, or else that declines as many rows as the policy in force, or else a tenth."""
    if (best := best_cut_off(revision)) is not None or (training := _training(revision)) is None:
        return best
    share = in_force.training_share(Source.of(revision)) if revision.snapshot else None
    return training.cut_off_for(share or USUAL_BUDGET)


def best_cut_off(revision: Revision) -> int | None:
    """By the training rows' profit. None without a payoff table."""
    if not ((training := _training(revision)) and (ledger := Ledger.of_model(revision))):
        return None
    return most_profitable(training, ledger.by_points(revision)[0], ledger.extremes)


def _training(revision: Revision) -> Totals | None:
    return CardReport.of(revision).samples(storage.content_of(revision, Scorecard)).get("training")


@dataclass(frozen=True)
class CutOff:
    """The rows with up to this many points get the outcome."""

    card: Revision
    points: int
    outcome: str

    def start(
        self, source: Source, *, user: User, default: str = "", by_hand: Act | None = None
    ) -> SavedModel:
        score, name = self._score(source), self.card.model.name
        policy = Policy((self._entry(score),), default or _("accept"), self._uses(source), by_hand, (score,))
        return rule_sets.create(policy, source, user=user, summary=_("Started from {name}").format(name=name))

    def add_to(self, model: SavedModel, *, user: User) -> SavedModel:
        assert model.current
        source = Source.of(model.current)
        score = self._score(source, scores_in(storage.content_of(model.current, RuleSet).features))
        set_edits.add(model.current, [self._entry(score)], user=user, uses=self._uses(source), scores=[score])
        return model

    def _entry(self, score: Feature) -> Entry:
        return (up_to(score.name, self.points),), self.outcome

    def _score(self, source: Source, present: tuple[Feature, ...] = ()) -> Feature:
        """The set's own column, if it has this very card already."""
        card, name = storage.content_of(self.card, Scorecard), self.card.model.name
        table = storage.table_of(source.snapshot)
        taken = [one.name for one in present] + (
            storage.table_of(source.second).names if source.second else []
        )
        made = points_column(card, table, title=name, taken=taken).feature
        recipe = recipe_of(made)
        if recipe and recipe.reads(source.roles.target):
            message = _("The scorecard reads “{column}”, which is this set’s target.")
            raise RulewoodError(message.format(column=source.roles.target))
        return next((one for one in present if recipe_of(one) == recipe), made)

    def _uses(self, source: Source) -> frozenset[Use]:
        origin = Source.of(self.card) if self.card.snapshot else None
        return frozenset(borrowed(self.card.provenance, origin, source))
