"""scikit-learn's X, y and sample_weight as the core's types."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from trees.core.base.errors import RulewoodError, listed
from trees.core.data.features import Feature, Kind
from trees.core.data.frames import category_name, column_of, table_like, table_of, unmixed
from trees.core.data.roles import Roles
from trees.core.data.sample import Target
from trees.core.data.selection import Selection, select
from trees.core.data.table import Array, Column, Table


def for_fitting(estimator: BaseEstimator, X: Any) -> Table:
    """Read X, and set `n_features_in_` and `feature_names_in_`. Unnamed columns are x0, x1 and so on."""
    frame = _frame(X)
    estimator.n_features_in_ = frame.shape[1]
    estimator._labels = [*map(str, frame.columns)]
    if _has_names(frame):
        estimator.feature_names_in_ = np.asarray(estimator._labels, object)
    elif hasattr(estimator, "feature_names_in_"):
        del estimator.feature_names_in_
    if frame.empty:
        raise RulewoodError(f"X needs at least one row and one column, but has shape {frame.shape}.")
    return table_of(frame.set_axis(column_names(estimator), axis=1))


def for_predicting(estimator: BaseEstimator, X: Any, features: Iterable[Feature]) -> Table:
    """A fitted model's columns: by label, whatever its type, unless either side has only positions."""
    frame, names = _frame(X), column_names(estimator)
    fitted, given = getattr(estimator, "_labels", names), [*map(str, frame.columns)]
    if _are_positions(given) or (_are_positions(fitted) and sorted(given) != sorted(fitted)):
        if frame.shape[1] != estimator.n_features_in_:
            raise RulewoodError(
                f"X has {frame.shape[1]} features, but {type(estimator).__name__} is expecting "
                f"{estimator.n_features_in_} features as input."
            )
        if sorted(given) != sorted(fitted):
            given = fitted
    if not hasattr(estimator, "feature_names_in_") and (missing := [n for n in fitted if n not in given]):
        raise RulewoodError(f"The model needs columns that are not there: {listed(missing)}.")
    own = dict(zip(fitted, names, strict=True))
    return table_like(frame.set_axis([own.get(label, label) for label in given], axis=1), features)


def column_names(estimator: BaseEstimator) -> list[str]:
    return list(getattr(estimator, "feature_names_in_", [f"x{i}" for i in range(estimator.n_features_in_)]))


def labels_in(estimator: BaseEstimator, frame: pd.DataFrame) -> list[Any]:
    """The frame's own labels for the fitted columns, in the order of the fit."""
    labels, fitted = {str(label): label for label in frame.columns}, getattr(estimator, "_labels", [""])
    return [labels[name] for name in fitted] if labels.keys() >= {*fitted} else [*frame.columns]


def answers_of(y: Any) -> "pd.Series[Any]":
    if y is None:
        raise RulewoodError("Fitting requires y to be passed, but the target y is None.")
    if not isinstance(y, pd.Series):
        # A list of text with NaN in it must not be turned into an array of text.
        y = pd.Series(column_or_1d(np.array(y, object) if isinstance(y, list) else y, warn=True))
    return unmixed(y.astype(object) if isinstance(y.dtype, pd.CategoricalDtype) else y).infer_objects()


def selection_of(
    table: Table,
    y: Any,
    sample_weight: Any = None,
    *,
    task: str = "auto",
    event: Any = None,
    special: Mapping[str, Iterable[float]] | None = None,
    ordered: Mapping[str, Iterable[Any]] | None = None,
    direction: Mapping[str, str] | None = None,
    amount: str | None = None,
    payoff: Mapping[str, Any] | None = None,
    like: Target | None = None,
) -> Selection:
    """Rows with a blank answer or a weight of zero are left out."""
    answers = answers_of(y)
    check_consistent_length(range(table.n_rows), answers)
    name = _free_name(answers.name if isinstance(answers.name, str) else "y", table)
    columns, weight = [*table, column_of(name, answers, Kind.NUMBER if task == "regression" else None)], None
    if sample_weight is not None:
        weights = np.asarray(sample_weight, float)
        if weights.shape != (table.n_rows,) or np.isinf(weights).any():
            raise RulewoodError(f"sample_weight must be {table.n_rows} finite numbers, one for each row.")
        weight = _free_name("sample_weight", Table.of(columns))
        columns.append(Column(weight, Kind.NUMBER, weights))
    event = None if event is None else category_name(event)
    orders = {name: [*map(category_name, order)] for name, order in (ordered or {}).items()}
    roles = Roles.of(
        target=name,
        task=task,
        event=event,
        weight=weight,
        special=special or {},
        ordered=orders,
        direction=direction or {},
        amount=amount,
        payoff=payoff or {},
    )
    return select(Table.of(columns), roles, like)


def classes_of(y: Any, chosen: Selection) -> Array:
    """The target's classes as `y` has them."""
    examples = np.empty(len(chosen.sample.target.classes), np.intp)
    examples[chosen.sample.y.astype(np.intp)] = chosen.rows
    return answers_of(y).iloc[examples].infer_objects().to_numpy()


def column_roles(estimator: BaseEstimator) -> dict[str, Any]:
    """The settings that `selection_of` takes for single columns."""
    return {name: getattr(estimator, name) for name in ("special", "ordered", "direction")}


def _frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    # A list that mixes text and numbers would otherwise become all text.
    cells = np.array(X, object) if isinstance(X, list) else X
    return pd.DataFrame(check_array(cells, dtype=None, ensure_all_finite=False), copy=False)


def _has_names(frame: pd.DataFrame) -> bool:
    return any(isinstance(name, str) for name in frame.columns)


def _are_positions(labels: list[str]) -> bool:
    return labels == [*map(str, range(len(labels)))]


def _free_name(name: str, table: Table) -> str:
    while name in table:
        name += "_"
    return name
