"""Decision trees as scikit-learn estimators. docs/reference/trees.md has the settings."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import Bunch, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from trees.core.data.folds import Fold
from trees.core.data.frames import category_name
from trees.core.data.selection import Selection
from trees.core.data.table import Array, Table
from trees.core.tree.fit import folds_within, learn, pruning_path
from trees.core.tree.params import TreeParams
from trees.core.tree.soft_cuts import SoftCuts
from trees.estimators import inputs
from trees.estimators.guides import Guided


class _Tree(Guided):
    _model_name = "tree_"
    cv: Any
    random_state: Any
    soft_cuts: bool

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, validation: tuple[Any, Any] | None = None
    ) -> Self:
        """`validation` is (X, y) to prune on; otherwise rows are held back when pruning needs some."""
        params, table = self._params(), inputs.for_fitting(self, X)
        chosen = self._guided(self._select(table, y, sample_weight), table, X, y)
        pruning_rows = None
        if validation is not None:
            rows = inputs.for_predicting(self, validation[0], [column.feature for column in table])
            pruning_rows = inputs.selection_of(rows, validation[1], like=chosen.sample.target).sample
        learned = learn(
            chosen.sample,
            params,
            pruning_rows=pruning_rows,
            folds=self._folds(X, chosen, table),
            one_off=True,
        )
        self.tree_, self.pruning_curve_ = learned.tree, learned.curve
        self.notes_ = [*chosen.notes, *learned.notes]
        self.soft_cuts_, self._leaning = None, learned.leaning
        if self.soft_cuts:
            grown_on = chosen.sample if learned.rows is None else chosen.sample.take(learned.rows)
            self.soft_cuts_ = SoftCuts.of(self.tree_, grown_on)
        return self

    def apply(self, X: Any) -> Array:
        """The node of `tree_` at which each row ends."""
        check_is_fitted(self, "tree_")
        return self.tree_.leaves_of(inputs.for_predicting(self, X, self.tree_.used_features))

    def get_n_leaves(self) -> int:
        check_is_fitted(self, "tree_")
        return self.tree_.n_leaves

    def get_depth(self) -> int:
        check_is_fitted(self, "tree_")
        return self.tree_.depth

    @property
    def feature_importances_(self) -> Array:
        check_is_fitted(self, "tree_")
        return self.tree_.importances

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The distinct `ccp_alphas` of the unpruned tree, with the `impurities` and `n_leaves` at each."""
        scratch = clone(self)
        scratch.guide, table = self.guide, inputs.for_fitting(scratch, X)
        sample = scratch._guided(scratch._select(table, y, sample_weight), table, X, y).sample
        path = pruning_path(sample, self._params())
        return Bunch(ccp_alphas=path.alphas, impurities=path.impurities, n_leaves=path.leaves)

    def _select(self, table: Table, y: Any, sample_weight: Any) -> Selection:
        return inputs.selection_of(table, y, sample_weight, task="regression", **inputs.column_roles(self))

    def _values(self, X: Any) -> Array:
        check_is_fitted(self, "tree_")
        if self.soft_cuts_:
            return self.soft_cuts_.blend(inputs.for_predicting(self, X, self.tree_.used_features))
        return self.tree_.values[self.apply(X)]

    def _params(self) -> TreeParams:
        values = {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name in TreeParams.model_fields
        }
        if not isinstance(self.cv, Integral):
            del values["cv"]
        if values["criterion"] == "squared_error" and not is_classifier(self):
            del values["criterion"]
        if self.random_state is None:
            del values["random_state"]
        elif not isinstance(self.random_state, Integral):
            values["random_state"] = check_random_state(self.random_state).randint(2**31)
        if isinstance(values.get("class_weight"), Mapping):
            values["class_weight"] = {category_name(k): v for k, v in values["class_weight"].items()}
        if isinstance(values.get("costs"), Mapping):
            values["costs"] = {_mistake(pair): cost for pair, cost in values["costs"].items()}
        params = TreeParams.of(**values)
        params.check_used()
        return params

    def _folds(self, X: Any, chosen: Selection, table: Table) -> list[Fold] | None:
        if self.cv is None or isinstance(self.cv, Integral):
            return None
        rows, y = np.arange(table.n_rows), np.full(table.n_rows, -1.0)
        y[chosen.rows] = chosen.sample.y
        splits = check_cv(self.cv, y, classifier=is_classifier(self)).split(X, y)
        return folds_within([(np.isin(rows, rows[train]), rows[test]) for train, test in splits], chosen.rows)


class TreeClassifier(ClassifierMixin, _Tree):
    """ID3, C4.5, C5.0, CART, CHAID or a guided tree, for a target of classes."""

    def __init__(
        self,
        algorithm: str = "cart",
        *,
        guide: Any = None,
        criterion: str | None = None,
        prune: str = "auto",
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_leaf: float | None = None,
        min_samples_split: float | None = None,
        cv: Any = 5,
        min_gain: float = 0.0,
        validate_splits: bool = False,
        splitter: str = "best",
        missing: str = "native",
        ccp_alpha: float | None = None,
        cv_rule: str = "best",
        prune_ties: bool = False,
        pruning_share: float = 0.3,
        many_values: str = "auto",
        special: Mapping[str, Iterable[float]] | None = None,
        ordered: Mapping[str, Iterable[Any]] | None = None,
        direction: Mapping[str, str] | None = None,
        random_state: Any = 0,
        alpha_split: float = 0.05,
        alpha_merge: float = 0.05,
        bonferroni: bool = True,
        intervals: int = 10,
        event: Any = None,
        class_weight: str | Mapping[Any, float] | None = None,
        scoring: str | None = None,
        confidence: float = 0.25,
        subtree_raising: bool = True,
        global_pruning: bool = True,
        winnow: bool = False,
        costs: Mapping[Any, float] | None = None,
        soft_cuts: bool = False,
    ) -> None:
        _keep(self, locals())

    def predict(self, X: Any) -> Array:
        check_is_fitted(self, "tree_")
        if self.soft_cuts_:
            return self.classes_[self._leaning.answers(self._values(X))]
        nodes = self.apply(X)
        return self.classes_[self.tree_.answers][nodes]

    def predict_proba(self, X: Any) -> Array:
        return self._values(X)

    def _select(self, table: Table, y: Any, sample_weight: Any) -> Selection:
        answers, event = inputs.answers_of(y), self.get_params(deep=False)["event"]
        chosen = inputs.selection_of(
            table, answers, sample_weight, task="classification", event=event, **inputs.column_roles(self)
        )
        self.classes_ = inputs.classes_of(answers, chosen)
        if self.classes_.dtype.kind == "f":
            check_classification_targets(self.classes_)
        return chosen


class TreeRegressor(RegressorMixin, _Tree):
    """CART, CHAID or a guided tree, for a numeric target."""

    def __init__(
        self,
        algorithm: str = "cart",
        *,
        guide: Any = None,
        criterion: str | None = None,
        prune: str = "auto",
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_leaf: float | None = None,
        min_samples_split: float | None = None,
        cv: Any = 5,
        min_gain: float = 0.0,
        validate_splits: bool = False,
        splitter: str = "best",
        missing: str = "native",
        ccp_alpha: float | None = None,
        cv_rule: str = "best",
        prune_ties: bool = False,
        pruning_share: float = 0.3,
        many_values: str = "auto",
        special: Mapping[str, Iterable[float]] | None = None,
        ordered: Mapping[str, Iterable[Any]] | None = None,
        direction: Mapping[str, str] | None = None,
        random_state: Any = 0,
        alpha_split: float = 0.05,
        alpha_merge: float = 0.05,
        bonferroni: bool = True,
        intervals: int = 10,
        soft_cuts: bool = False,
    ) -> None:
        _keep(self, locals())

    def predict(self, X: Any) -> Array:
        return self._values(X)[:, 0]


def _mistake(pair: Any) -> Any:
    """(actual, predicted) as the settings name it."""
    return ":".join(map(category_name, pair)) if isinstance(pair, tuple) else pair


def _keep(estimator: _Tree, arguments: dict[str, Any]) -> None:
    """scikit-learn reads the settings from each signature, and wants them stored untouched."""
    estimator.__dict__.update({name: value for name, value in arguments.items() if name != "self"})
