"""One-click scorecards beside optbinning's: seconds, and AUC on unseen rows.

Run: python -m benchmarks.scorecards [FOLDER] [--rows 100000].
FOLDER holds the tables of `benchmarks.accuracy`.
"""

import argparse
import warnings
from pathlib import Path
from time import perf_counter

import numpy as np
import optbinning
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from benchmarks.accuracy import TARGETS, auc, table
from benchmarks.binning import HELD_OUT_ROWS, MAX_BINS, MIN_SHARE, make_rows
from trees.estimators import Scorecard


def ours(X, y):
    card = Scorecard().fit(X, y)
    return card, len(card.scorecard_.used_features), np.count_nonzero(card.table_.rows)


def theirs(X, y):
    process = optbinning.BinningProcess(
        list(X),
        categorical_variables=list(X.select_dtypes(exclude="number")),
        max_n_bins=MAX_BINS,
        min_bin_size=MIN_SHARE,
        selection_criteria={"iv": {"min": 0.02}},
    )
    scale = {
        "scaling_method": "pdo_odds",
        "scaling_method_params": {"pdo": 20, "odds": 50, "scorecard_points": 600},
    }
    card = optbinning.Scorecard(process, LogisticRegression(), **scale).fit(X, y)
    bins = card.table("detailed")
    return card, bins.Variable.nunique(), np.count_nonzero(bins.Count)


def compared(fitting, unseen):
    figures = {}
    for name, fit in (("Rulewood", ours), ("optbinning", theirs)):
        start = perf_counter()
        card, columns, bins = fit(*fitting)
        own = {"seconds": perf_counter() - start, "AUC": auc(card, *unseen), "columns": columns, "bins": bins}
        figures |= {(figure, name): value for figure, value in own.items()}
    return pd.Series(figures)


def on_tables(folder, seed):
    means = {}
    for name in TARGETS:
        X, y = table(folder, name)
        X = X.astype(dict.fromkeys(X.select_dtypes("str"), object))
        folds = StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y)
        runs = [compared((X.iloc[train], y[train]), (X.iloc[test], y[test])) for train, test in folds]
        means[name] = pd.DataFrame(runs).mean()
    return pd.DataFrame(means).assign(mean=lambda frame: frame.mean(axis=1)).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--seed", type=int, default=1, help="For the folds.")
    options, unseen = parser.parse_args(), make_rows(HELD_OUT_ROWS, seed=1)
    warnings.simplefilter("ignore")
    compared(make_rows(5_000, seed=0), unseen)  # imports and compiling
    timed = pd.DataFrame(
        {
            rows: pd.DataFrame([compared(make_rows(rows, seed), unseen) for seed in (2, 3, 4)]).median()
            for rows in options.rows
        }
    ).T
    print(timed.assign(ratio=timed.seconds.optbinning / timed.seconds.Rulewood).round(3).to_string())
    if options.folder:
        print(on_tables(options.folder, options.seed).round(3).to_string())


if __name__ == "__main__":
    main()
