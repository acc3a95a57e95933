"""Rules for unusual rows, in scikit-learn's manner. docs/reference/rules.md has the settings."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from trees.core.data.frames import category_name
from trees.core.data.roles import Roles
from trees.core.data.table import Array
from trees.core.unusual.groups import fidelity_of
from trees.core.unusual.params import UnusualParams
from trees.estimators import inputs
from trees.estimators.base import Exportable


class UnusualRules(Exportable):
    """A few short rules for the rows that an isolation forest flags. It needs no target.

    Fitting sets `rules_`, `rule_set_`, `summary_` (whose `groups` have each rule's size and differences),
    `fidelity_` and `notes_`, and for the fitted rows the forest's `scores_` and `flags_`.
    """

    _model_name = "rule_set_"

    def __init__(
        self,
        most_flagged: float = 0.05,
        *,
        max_rules: int = 10,
        include: Iterable[str] = (),
        special: Mapping[str, Iterable[float]] | None = None,
        ordered: Mapping[str, Iterable[Any]] | None = None,
        random_state: int = 0,
    ) -> None:
        self.most_flagged = most_flagged
        self.max_rules = max_rules
        self.include = include
        self.special = special
        self.ordered = ordered
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """`y` is ignored."""
        from trees.core.unusual.finding import find_unusual

        params = UnusualParams.of(**{name: getattr(self, name) for name in UnusualParams.model_fields})
        orders = {name: [*map(category_name, order)] for name, order in (self.ordered or {}).items()}
        roles = Roles.of(target="", include=self.include, special=self.special or {}, ordered=orders)
        found = find_unusual(inputs.for_fitting(self, X), roles, params)
        self.rules_, self.rule_set_, self.notes_ = [*found.rules], found.rule_set, found.notes
        self.scores_, self.flags_, self.summary_ = found.scores, found.flags, found.summary()
        self.fidelity_ = fidelity_of(found.rule_set, found.parts) if found.rules else None
        return self

    def predict(self, X: Any) -> Array:
        """1 where a rule fires, else 0."""
        return (self.apply(X) <= len(self.rules_)).astype(int)

    def apply(self, X: Any) -> Array:
        """Each row's rule, from 1. Those in no rule get the number after the last."""
        check_is_fitted(self, "rule_set_")
        return self.rule_set_.assign(inputs.for_predicting(self, X, self.rule_set_.used_features)) + 1
