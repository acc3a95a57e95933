"""Columns two at a time: correlations and cross-tables."""

from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement

import numpy as np

from trees.core.data.table import Array, Table
from trees.core.explore.groups import Bar, Groups, Outcome, figures_of, groups_of, total_of
from trees.core.stats.histogram import centred_ranks

MOST_ROWS = 100_000  # that a correlation is computed on; its standard error is then about 0.003
_DECILES = 10
_MOST_CATEGORIES = 50


@dataclass(frozen=True)
class CrossTable:
    """`cells` has a row for each label in `down`, then one of totals; likewise its columns, for `across`."""

    down: list[str]
    across: list[str]
    cells: list[list[Bar]]


def cross_table(down: Groups, across: Groups, outcome: Outcome | None) -> CrossTable:
    height, width = len(down.labels), len(across.labels)
    inner = figures_of(down.codes * width + across.codes, height * width, outcome)
    totals = figures_of(down.codes, height, outcome)
    cells = [[*inner[i * width : (i + 1) * width], totals[i]] for i in range(height)]
    last = [*figures_of(across.codes, width, outcome), total_of(len(down.codes), outcome)]
    return CrossTable(down.labels, across.labels, [*cells, last])


def correlations(table: Table, measure: str) -> Array:
    """By "pearson", "spearman" or "cramer". NaN where a pair has too few rows or a constant column."""
    if table.n_rows > MOST_ROWS:
        table = table.take(np.sort(np.random.default_rng(0).choice(table.n_rows, MOST_ROWS, replace=False)))
    if measure == "cramer":
        return _cramer(table)
    import pandas as pd  # slow to import, and nothing else on these pages needs it

    frame = pd.DataFrame({column.name: column.amounts for column in table})
    if measure == "pearson":
        return frame.corr().to_numpy()
    return _spearman(
        frame.rank(method="dense").fillna(0).to_numpy(np.intp).T, frame.rank().corr().to_numpy(copy=True)
    )


def _spearman(codes: Array, found: Array) -> Array:
    """`found` ranked each column once. A pair whose blanks (code 0) differ is ranked on its shared rows."""
    known = codes > 0
    for i, j in combinations(range(len(codes)), 2):
        if (known[i] != known[j]).any():
            both = np.flatnonzero(known[i] & known[j])
            one, other = (centred_ranks(codes[k, both]) for k in (i, j))
            found[i, j] = found[j, i] = one @ other / (np.sqrt((one @ one) * (other @ other)) or np.nan)
    return found


def _cramer(table: Table) -> Array:
    groups = [
        groups_of(column, _DECILES if column.kind.ordered else _MOST_CATEGORIES, equal_counts=True)
        for column in table
    ]
    found = np.full((len(groups), len(groups)), np.nan)
    for (i, one), (j, other) in combinations_with_replacement(enumerate(groups), 2):
        width = len(other.labels)
        counts = np.bincount(one.codes * width + other.codes, minlength=len(one.labels) * width).reshape(
            -1, width
        )
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        if min(counts.shape) > 1:
            phi_squared = (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
            found[i, j] = found[j, i] = np.sqrt(max(0.0, phi_squared) / (min(counts.shape) - 1))
    return found
