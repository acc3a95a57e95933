"""C5.0's boosting as a scikit-learn classifier, to score with or to give as a `guide`."""

from numbers import Integral
from typing import Any, Self

from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from trees.core.base.errors import RulewoodError
from trees.core.data.table import Array
from trees.core.tree.boosting import TRIALS, Committee, boosted
from trees.estimators import inputs
from trees.estimators.base import Estimator

_MOST_TRIALS = 100


class BoostedC50(ClassifierMixin, Estimator):
    """Up to `trials` C5.0 trees that vote."""

    classes_: Array
    committee_: Committee

    def __init__(self, trials: int = TRIALS) -> None:
        self.trials = trials

    def fit(self, X: Any, y: Any) -> Self:
        if not (isinstance(self.trials, Integral) and 1 <= self.trials <= _MOST_TRIALS):
            raise RulewoodError(
                f"trials must be a whole number from 1 to {_MOST_TRIALS}, not {self.trials!r}."
            )
        table, answers = inputs.for_fitting(self, X), inputs.answers_of(y)
        chosen = inputs.selection_of(table, answers, task="classification")
        self.classes_ = inputs.classes_of(answers, chosen)
        if self.classes_.dtype.kind == "f":
            check_classification_targets(self.classes_)
        self.committee_ = boosted(chosen.sample, 0, trials=self.trials)
        return self

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self, "committee_")
        return self.committee_(inputs.for_predicting(self, X, self.committee_.trees[0].features))

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
