"""What all actions have in common, and the one that suits several kinds of model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data.rounding import USUAL_SHARE
from trees.core.data.sample import Sample
from trees.core.explore.proposals import with_proposed_orders
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Model
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.tree.model import Tree
from trees.core.refit.keeping import knowing
from trees.core.rulesets.rounding import rounded_rules
from trees.core.rulesets.written import Written
from trees.core.scorecard import edit
from trees.core.scorecard.rounding import rounded_bins
from trees.core.tree.edit import TreeEditor
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams
from trees.core.tree.plan import recommended_for
from trees.core.tree.report import learner_of
from trees.core.tree.rounding import rounded_tree
from trees.core.validation import Parts

Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00]*$")]
Cell = str | int | float


@dataclass(frozen=True)
class Fitted:
    """A model from a file, beside the rows that it learned from."""

    model: Model
    parts: Parts
    params: TreeParams | None = None  # a tree's, which its file does not hold

    @property
    def training(self) -> Sample:
        return self.parts.training

    @cached_property
    def grown_on(self) -> Sample:
        """A tree's settings may hold rows back to prune on, or drop those with blanks."""
        rows = self._learner.rows if self.params else None
        return self.training if rows is None else self.training.take(rows)

    @property
    def _settings(self) -> TreeParams:
        return self.params or recommended_for(len(self.training))

    @cached_property
    def _learner(self) -> Learner:
        return learner_of(self.parts, self._settings)

    @cached_property
    def editor(self) -> TreeEditor:
        assert isinstance(self.model, Tree)
        learner = self._learner
        if len(learner.sample.table.names) < len(self.model.features):  # its fit kept what this one left out
            learner = learner_of(self.parts, self._settings.replace(many_values="keep"))
        return TreeEditor.of(self.model, knowing(learner, self.model.features))

    @property
    def rules(self) -> RuleSet:
        assert isinstance(self.model, RuleSet)
        return self.model

    @property
    def card(self) -> Scorecard:
        assert isinstance(self.model, Scorecard)
        return self.model

    @property
    def bins(self) -> BinSet:
        return self.model if isinstance(self.model, BinSet) else self.card.bins

    def with_rules(self, rules: Written) -> RuleSet:
        return rules.on(with_proposed_orders(self.training))

    def with_bins(self, bins: BinSet) -> Model:
        """A scorecard's points follow its new bins."""
        if isinstance(self.model, BinSet):
            return bins
        if edit.has_groups_of(self.card, bins):
            return replace(self.card, bins=bins)
        return edit.refit(self.card, bins, self.training)


class Action(Settings):
    """Rules, bins and branches are numbered from 1, and a tree's nodes from 0, its root."""

    kinds: ClassVar[tuple[str, ...]]
    action: str

    def check_suits(self, kind: str) -> None:
        if kind not in self.kinds:
            message = _("“{action}” is for a model of the kind {kinds}, and this one’s is {kind}.")
            raise RulewoodError(message.format(action=self.action, kinds=" / ".join(self.kinds), kind=kind))

    def applied(self, to: Fitted) -> Model:
        raise NotImplementedError


class Round(Action):
    """Move every cut to a round number."""

    kinds = (Tree.kind, RuleSet.kind, Scorecard.kind)
    action: Literal["round"] = "round"
    share: float = Field(
        USUAL_SHARE, description="Of the rows on a cut's smaller side, the most that may cross it."
    )

    def applied(self, to: Fitted) -> Model:
        if isinstance(to.model, Tree):
            return rounded_tree(to.editor, self.share)[0].tree
        if isinstance(to.model, RuleSet):
            rules = rounded_rules(to.rules, to.training.table, self.share)[0]
            return RuleSet.of(with_proposed_orders(to.training), rules, to.rules.outcomes)
        return to.with_bins(rounded_bins(to.bins, to.training, self.share)[0])


def position(number: int, count: int) -> int:
    """Of a bin, from its number."""
    if not 1 <= number <= count:
        message = _("There is no bin {number}: this term’s bins are numbered from 1 to {count}.")
        raise RulewoodError(message.format(number=number, count=count))
    return number - 1
