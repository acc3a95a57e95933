"""scikit-learn's ensembles, as yardsticks for any tree."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from sklearn import ensemble
from threadpoolctl import ThreadpoolController

from trees.core.base.progress import Progress, silent
from trees.core.base.threads import thread_count
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.core.guide.rows import thinned

Scorer = Callable[[Table], Array]  # each row's class probabilities, or its number as one column

_ROUNDS = 100
_CELLS_A_STEP = 20_000_000  # times rounds, between two reports of progress
_MOST_CATEGORIES = 250  # the booster takes no more; rarer ones count as blank


def booster(sample: Sample, seed: int, progress: Progress = silent) -> Scorer:
    """Gradient boosting, held back more on small tables, where its defaults overfit."""
    numeric, small = sample.target.is_numeric, len(sample) < 2_000
    model = (ensemble.HistGradientBoostingRegressor if numeric else ensemble.HistGradientBoostingClassifier)(
        learning_rate=0.05 if small else 0.1,
        max_leaf_nodes=5 if small else 16,
        min_samples_leaf=int(np.clip(len(sample) // 25, 1, 20)),
        max_features=0.4,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=seed,
    )
    return _fitted(model, "max_iter", sample, progress)


def forest(sample: Sample, seed: int, progress: Progress = silent) -> Scorer:
    kind = ensemble.RandomForestRegressor if sample.target.is_numeric else ensemble.RandomForestClassifier
    model = kind(min_samples_leaf=3, max_features="sqrt", n_jobs=-1, random_state=seed)
    return _fitted(model, "n_estimators", sample, progress)


def _fitted(model: Any, rounds: str, sample: Sample, progress: Progress) -> Scorer:
    """`rounds` names the setting for their number. A few are added at a time, so it can be cancelled."""
    sample = thinned(sample, 0)[0]
    n_classes = len(sample.target.classes)
    encode, categorical = _encoder(sample)
    if not categorical or len(np.unique(sample.y)) == 1:
        rates = sample.total.rates(sample.target)
        return lambda table: np.repeat(rates, table.n_rows, axis=0)
    if "categorical_features" in model.get_params():
        model.set_params(categorical_features=categorical)
    X, weight = encode(sample.table), None if (sample.weights == 1).all() else sample.weight
    step = max(2, _CELLS_A_STEP // ((X.size + 20_000) * max(1, n_classes - 1)))
    # OpenMP's threads spin while they wait, which on a small table can cost many times the work.
    threads = thread_count(len(sample) * len(categorical) // 4)
    with thread_pools().limit(limits=threads, user_api="openmp"):
        for done in range(0, _ROUNDS, step):
            progress(done / _ROUNDS, "")
            model.set_params(warm_start=True, **{rounds: min(done + step, _ROUNDS)})
            model.fit(X, sample.y, sample_weight=weight)

    @thread_pools().wrap(limits=threads, user_api="openmp")
    def score(table: Table) -> Array:
        if not n_classes:
            return model.predict(encode(table))[:, None]
        scores = np.zeros((table.n_rows, n_classes))
        scores[:, model.classes_.astype(int)] = model.predict_proba(encode(table))
        return scores

    return score


thread_pools = cache(ThreadpoolController)


def _encoder(sample: Sample) -> tuple[Callable[[Table], Array], list[bool]]:
    """Turns a table into numbers. Categories are numbered by their mean answer, which suits a forest."""
    columns = [column for column in sample.table if not column.blank.all()]
    numbering: dict[str, Array] = {}
    for column in columns:
        if not column.kind.ordered:
            known, (common, rows) = ~column.blank, column.commonest(_MOST_CATEGORIES)
            means = np.bincount(column.values[known], sample.y[known])[common] / rows
            numbering[column.name] = np.full(len(column.categories) + 1, np.nan)
            numbering[column.name][common[np.argsort(means, kind="stable")]] = np.arange(len(means))

    def encode(table: Table) -> Array:
        matrix = np.empty((table.n_rows, len(columns)), order="F")
        for i, column in enumerate(columns):
            values = table[column.name].coded_as(column.feature)
            if column.name in numbering:
                values = numbering[column.name][np.nan_to_num(values, nan=-1).astype(np.intp)]
            matrix[:, i] = values
        return matrix

    return encode, [column.name in numbering for column in columns]
