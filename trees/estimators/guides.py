"""An estimator's `guide`: a fitted model, a LightGBM or XGBoost file, a column of X, or each row's score."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from trees.core.base.errors import RulewoodError, listed
from trees.core.data.frames import category_name
from trees.core.data.outside import Outside, Scorer, Swaps
from trees.core.data.roles import Roles, with_codes
from trees.core.data.sample import Target
from trees.core.data.selection import Selection
from trees.core.data.table import Array, Table
from trees.core.fidelity.report import BesideGuide, Fidelity
from trees.core.guide.outside.files import read_ensemble
from trees.core.guide.outside.matching import proposed, settled
from trees.core.guide.outside.model import OutsideModel
from trees.estimators import inputs
from trees.estimators.base import Exportable

_METHODS = "predict_proba", "decision_function", "inplace_predict", "predict"


class Guided(Exportable):
    """For an estimator that has a `guide`."""

    guide: Any
    special: Any

    def fidelity(self, X: Any, y: Any, guide: Any = None) -> Fidelity:
        """How closely it follows its guide on these rows. A guide of scores must be given again."""
        model = self._model()
        guide = getattr(self, "guide_", None) if guide is None else guide
        if guide is None:
            raise RulewoodError("Fidelity needs a `guide`.")
        scratch = clone(self)
        table = inputs.for_fitting(scratch, X)
        chosen = inputs.selection_of(table, y, like=model.target, **inputs.column_roles(self))
        scratch.guide = guide
        return BesideGuide(model, scratch._guided(chosen, table, X, y).sample).fidelity()

    def _guided(self, chosen: Selection, table: Table, X: Any, y: Any) -> Selection:
        """Sets `guide_`. Cloning unfits a guide, so one that is not fitted learns from the same rows."""
        self.guide_ = self.guide
        if self.guide is None:
            return chosen
        if _is_unfitted(self.guide):
            self.guide_ = clone(self.guide).fit(
                _cells(X, chosen.rows), inputs.answers_of(y).iloc[chosen.rows]
            )
        model = _outside_model(self.guide_, X, table, chosen.sample.target)
        [sample] = model.guided((chosen.sample, with_codes(table, self.special or {}), chosen.rows))
        assert sample.outside
        return replace(chosen, sample=sample, notes=[*chosen.notes, *sample.outside.notes()])


def _is_unfitted(guide: Any) -> bool:
    try:
        if isinstance(guide, BaseEstimator) and hasattr(guide, "fit"):
            check_is_fitted(guide)
    except NotFittedError:
        return True
    return False


def _outside_model(guide: Any, X: Any, table: Table, target: Target) -> OutsideModel:
    if isinstance(guide, str) and (guide in table or not Path(guide).is_file()):
        return OutsideModel.of_column(guide)
    if isinstance(guide, str | PathLike):
        ensemble = read_ensemble(Path(guide).read_bytes())
        matches = settled(proposed(ensemble, table, Roles.of(target=target.name), {}))
        return OutsideModel.of_ensemble(Path(guide).name, ensemble, matches)
    method = next((name for name in _METHODS if hasattr(guide, name)), None)
    if method is None and not callable(guide):
        scores = _given_scores(guide, table.n_rows)
        return OutsideModel(
            "scores", lambda _table: Outside.of(scores).score, scores.shape[1], scores.shape[1] > 1
        )
    score = _scorer(guide, getattr(guide, method) if method else guide, X, table.names)
    n_outputs = score(np.arange(min(2, table.n_rows)), {}).shape[1]
    if method == "predict_proba" and target.is_numeric and n_outputs == 2:
        return OutsideModel("guide", lambda _table: lambda *rows: score(*rows)[:, 1:], takes_swaps=True)
    model = OutsideModel("guide", lambda _table: score, n_outputs, n_outputs > 1, takes_swaps=True)
    if n_outputs == 1 or target.is_numeric or not hasattr(guide, "classes_"):
        return model
    return _by_class(
        model, score, [*map(category_name, guide.classes_)], target, method == "decision_function"
    )


def _by_class(
    model: OutsideModel, score: Scorer, known: list[str], target: Target, is_raw: bool
) -> OutsideModel:
    """XGBoost knows classes only as 0, 1 and so on, and then the rows say which is which."""
    strangers = [name for name in target.classes if name not in known]
    is_numbered = known == [*map(str, range(len(target.classes)))]
    if strangers and not is_numbered:
        raise RulewoodError(f"The guide does not know the class {listed(strangers)}.")
    kept = [*range(len(known))] if strangers else [*map(known.index, target.classes)]

    def of_classes(rows: Array, swaps: Swaps) -> Array:
        scores = score(rows, swaps)[:, kept]
        return np.exp(scores - scores.max(axis=1, keepdims=True)) if is_raw else scores

    classes = () if strangers else target.classes
    return replace(model, scorer=lambda _table: of_classes, n_outputs=len(kept), classes=classes)


def _given_scores(guide: Any, n_rows: int) -> Array:
    try:
        scores = np.asarray(guide, float)
    except (TypeError, ValueError):
        scores = np.empty(0)
    if scores.ndim not in (1, 2) or len(scores) != n_rows:
        raise RulewoodError(
            f"`guide` must be a fitted model, a model file, a column of X, or {n_rows:,} scores."
        )
    return scores.reshape(n_rows, -1)


def _scorer(guide: Any, predict: Any, X: Any, names: list[str]) -> Scorer:
    """The guide gets rows of the user's own X, in the columns that it was fitted on."""
    own = [*getattr(guide, "feature_names_in_", ())]
    is_part = isinstance(X, pd.DataFrame) and own and {*own} <= {*X.columns}

    def score(rows: Array, swaps: Swaps) -> Array:
        cells = _cells(X, rows, {names.index(name): donors for name, donors in swaps.items()})
        return np.asarray(predict(cells[own] if is_part else cells), float).reshape(len(rows), -1)

    return score


def _cells(X: Any, rows: Array, swaps: dict[int, Array] | None = None) -> Any:
    X = X.to_pandas() if hasattr(X, "to_pandas") else X
    if not isinstance(X, pd.DataFrame):
        whole = pd.DataFrame(X).to_numpy() if isinstance(X, list) else np.asarray(X)
        cells = whole[rows]
        for place, donors in (swaps or {}).items():
            cells[:, place] = whole[donors, place]
        return cells
    frame = X.iloc[rows].reset_index(drop=True)
    for place, donors in (swaps or {}).items():
        frame.isetitem(place, X.iloc[donors, place].reset_index(drop=True))  # type: ignore[arg-type]
    return frame
