"""A policy as a scikit-learn estimator. docs/rules.md explains each setting."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from trees.core.base.errors import RulewoodError, listed
from trees.core.data.frames import category_name
from trees.core.data.sample import Target
from trees.core.data.table import Array
from trees.core.export import export
from trees.core.grades import graded
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.policy import PolicyParams, find_policy
from trees.estimators import inputs


class RulePolicy(BaseEstimator):
    """The few rules that catch the most events within a share of the rows.

    Fitting sets `rules_` (each a tuple of Conditions), `rule_set_` and `notes_`.
    """

    def __init__(
        self,
        budget: float = 0.1,
        *,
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
        chosen = inputs.selection_of(table, y, sample_weight, event=self.event, **inputs.column_roles(self))
        target = chosen.sample.target
        found = find_policy(
            chosen.sample, params, scores=None if self.guide is None else self._scores(X, target)[chosen.rows]
        )
        flagged, other = "1", "0"
        if target.is_binary:
            flagged, other = target.classes if target.followed == 0 else target.classes[::-1]
        self.rules_, self.notes_ = found.rules, [*chosen.notes, *found.remarks(None)]
        self.rule_set_ = RuleSet.of(
            graded(found.training), found.rules, (*[flagged] * len(found.rules), other)
        )
        return self

    def predict(self, X: Any) -> Array:
        """1 where a rule fires, else 0."""
        check_is_fitted(self, "rule_set_")
        rules = self.rule_set_
        return (rules.assign(inputs.for_predicting(self, X, rules.used_features)) < len(rules.rules)).astype(
            int
        )

    def export(self, format: str = "text", **options: Any) -> Any:
        """With two classes, its prediction is the event where a rule fires and else the other class."""
        check_is_fitted(self, "rule_set_")
        return export(self.rule_set_, format, **options)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags

    def _scores(self, X: Any, target: Target) -> Array:
        if target.is_numeric:
            return np.asarray(self.guide.predict(X), float).reshape(-1, 1)
        known = [*map(category_name, self.guide.classes_)]
        if strangers := [name for name in target.classes if name not in known]:
            raise RulewoodError(f"The guide does not know the class {listed(strangers)}.")
        return np.asarray(self.guide.predict_proba(X))[:, [*map(known.index, target.classes)]]
