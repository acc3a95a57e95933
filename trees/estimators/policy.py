"""A policy as a scikit-learn estimator. docs/reference/rules.md has the settings."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from trees.core.data.payoffs import Payoff
from trees.core.data.table import Array
from trees.core.grades import graded
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.policy import FoundPolicy, PolicyParams, find_policy
from trees.estimators import inputs
from trees.estimators.guides import Guided


class RulePolicy(Guided):
    """The few rules that catch the most events or amount, or earn most, within a budget.

    `amount` names a column of X. `payoff` maps each outcome to what it earns on an event and on a non-event:
    two numbers or formulas. Without a `budget` or a `max_rate`, the budget is 10%, or for profit none.

    Fitting sets `rules_` (each a tuple of Conditions), `rule_set_`, `notes_`, and `figures_` on its rows.
    An export predicts in the words of its outcomes, if it was given any, a purpose or a payoff table. Or
    else, with two classes, it gives the event where a rule fires and the other class elsewhere.
    """

    _model_name = "rule_set_"

    def __init__(
        self,
        budget: float | None = None,
        *,
        aim: str | None = None,
        amount: str | None = None,
        payoff: Mapping[str, Any] | None = None,
        budget_in: str = "rows",
        max_rate: float | None = None,
        spend_all: bool = False,
        purpose: str | None = None,
        then: str | None = None,
        otherwise: str | None = None,
        max_rules: int = 8,
        max_conditions: int = 4,
        guide: Any = None,
        event: Any = None,
        special: Mapping[str, Iterable[float]] | None = None,
        ordered: Mapping[str, Iterable[Any]] | None = None,
        direction: Mapping[str, str] | None = None,
        random_state: int = 0,
    ) -> None:
        self.budget = budget
        self.aim = aim
        self.amount = amount
        self.payoff = payoff
        self.budget_in = budget_in
        self.max_rate = max_rate
        self.spend_all = spend_all
        self.purpose = purpose
        self.then = then
        self.otherwise = otherwise
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.guide = guide
        self.event = event
        self.special = special
        self.ordered = ordered
        self.direction = direction
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        params = PolicyParams.of(**{name: getattr(self, name) for name in PolicyParams.model_fields})
        table = inputs.for_fitting(self, X)
        chosen = inputs.selection_of(table, y, sample_weight, event=self.event, **self._roles())
        chosen = self._guided(chosen, table, X, y)
        found = find_policy(chosen.sample, params)
        self.rules_, self.notes_ = found.rules, [*chosen.notes, *found.remarks(None)]
        self.rule_set_ = RuleSet.of(graded(found.training), found.rules, self._outcomes(found))
        self.figures_ = found.figures(found.training)
        return self

    def predict(self, X: Any) -> Array:
        """1 where a rule fires, else 0."""
        check_is_fitted(self, "rule_set_")
        rules = self.rule_set_
        return (rules.assign(inputs.for_predicting(self, X, rules.used_features)) < len(rules.rules)).astype(
            int
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _roles(self) -> dict[str, Any]:
        payoff = {
            outcome: dict(zip(Payoff.model_fields, map(str, sides), strict=False))
            if _is_pair(sides)
            else sides
            for outcome, sides in (self.payoff or {}).items()
        }
        return inputs.column_roles(self) | {"amount": self.amount, "payoff": payoff}

    def _outcomes(self, found: FoundPolicy) -> tuple[str, ...]:
        if self.payoff or self.purpose or self.then or self.otherwise:
            return found.outcomes
        target, flagged, other = found.training.target, "1", "0"
        if target.is_binary:
            flagged, other = target.classes if target.followed == 0 else target.classes[::-1]
        return *[flagged] * len(found.rules), other


def _is_pair(sides: Any) -> bool:
    return isinstance(sides, tuple | list) and len(sides) == 2
