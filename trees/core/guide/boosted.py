"""The guide's other half, which finds steps and interactions."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.guide.coarse import BLANK, CoarseColumn

_MOST_ROUNDS = 300
_MOST_TREES = 1_500  # a round grows one for each of many classes
_TREES_A_STEP = 300  # between two reports of progress


def fit_boosted(
    columns: Sequence[CoarseColumn], codes: Array, rows: Sample, test: Array, seed: int, progress: Progress
) -> Callable[[Array], Array]:
    """Gives [row, output] for codes. It stops when the `test` rows, which it does not see, gain no more."""
    n_classes, train = len(rows.target.classes), np.setdiff1d(np.arange(len(rows)), test)
    if n_classes:
        test = test[np.isin(rows.y[test], rows.y[train])]
    model = (HistGradientBoostingClassifier if n_classes else HistGradientBoostingRegressor)(
        learning_rate=0.12,
        max_leaf_nodes=6 if len(train) < 2_000 else 14,
        min_samples_leaf=int(np.clip(len(train) // 40, 1, 20)),
        max_features=0.45 if len(columns) > 4 else 1.0,
        l2_regularization=2.0,
        categorical_features=[not column.in_order for column in columns],
        early_stopping=True,
        warm_start=True,
        random_state=seed,
    )
    X, y, weight = _numbers(codes), rows.y, rows.weights
    unseen = {"X_val": X[test], "y_val": y[test], "sample_weight_val": weight[test]}
    trees = n_classes if n_classes > 2 else 1
    most, step = min(_MOST_ROUNDS, max(3, _MOST_TREES // trees)), max(1, _TREES_A_STEP // trees)
    for rounds in range(step, most + step, step):
        progress((rounds - step) / most, _("Fitting the guide"))
        model.set_params(max_iter=min(rounds, most)).fit(X[train], y[train], weight[train], **unseen)
        if model.n_iter_ < rounds:
            break
    raw = model.decision_function if n_classes else model.predict
    return lambda codes: raw(_numbers(codes)).reshape(len(codes), -1)


def _numbers(codes: Array) -> Array:
    return np.where(codes == BLANK, np.nan, codes)
