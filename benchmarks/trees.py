"""Trees beside their peers, in one run on all cores. Each case also checks that the answers agree.

Run: python -m benchmarks.trees [CASE ...] [--rows N] [--repeats N]
"""

import argparse
import re
import shutil
import subprocess
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks import tables
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.engine.sorting import SortedTable
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.warm import warm_up
from trees.estimators import TreeClassifier, TreeRegressor

WEKA = Path("/usr/share/java/weka.jar")
_LONG = 5  # seconds; a run that takes longer varies too little to need repeating


def timed(work, repeats):
    """The median seconds, and the last result."""
    seconds = []
    while len(seconds) < repeats and max(seconds, default=0) < _LONG:
        start = perf_counter()
        result = work()
        seconds.append(perf_counter() - start)
    return median(seconds), result


def error(model, X, y):
    wrong = model.predict(X) - y
    return float(np.mean(wrong**2 if y.dtype.kind == "f" else wrong != 0))


def report(work, peer, ours, theirs, check):
    print(f"| {work} | {peer} | {ours:.4g} | {theirs:.4g} | {theirs / ours:.1f}x | {check} |", flush=True)


def agreement(ours, theirs, X, y, X_theirs=None):
    """Ties can be broken either way, which may change a few of a deep tree's leaves."""
    leaves = ours.get_n_leaves(), theirs.get_n_leaves()
    errors = error(ours, X, y), error(theirs, X if X_theirs is None else X_theirs, y)
    if leaves[0] == leaves[1] and np.isclose(*errors, rtol=1e-9):
        return "same leaves and error"
    if not (errors[0] <= errors[1] * 1.02 and np.isclose(*leaves, rtol=0.1)):
        raise AssertionError(f"The trees differ: {leaves} leaves, errors {errors}")
    return "{:,} and {:,} leaves; errors {:.5f} and {:.5f}".format(*leaves, *errors)


def against_scikit_learn(work, X, y, repeats, weight=None, **options):
    kinds = (
        (TreeRegressor, DecisionTreeRegressor)
        if y.dtype.kind == "f"
        else (TreeClassifier, DecisionTreeClassifier)
    )
    options = {"max_depth": 8} | options
    ours, tree = timed(lambda: kinds[0](prune="none", **options).fit(X, y, weight), repeats)
    theirs, peer = timed(lambda: kinds[1](random_state=0, **options).fit(X, y, weight), repeats)
    report(work, "scikit-learn", ours, theirs, agreement(tree, peer, X, y))
    return ours, theirs, tree, peer


def two_classes(n_rows, **options):
    X, score = tables.numeric(n_rows, **options)
    return X, (score > 0).astype(int)


def cart(n_rows, repeats):
    import lightgbm

    X, y = two_classes(n_rows)
    ours, theirs, tree, peer = against_scikit_learn("CART from a DataFrame, depth 8", X, y, repeats)

    options = {
        "objective": "l2",
        "max_depth": 8,
        "num_leaves": 256,
        "learning_rate": 1,
        "min_data_in_leaf": 1,
    }
    seconds, booster = timed(
        lambda: lightgbm.train(options | {"verbose": -1}, lightgbm.Dataset(X, y), 1), repeats
    )
    check = f"errors {error(tree, X, y):.5f} and {np.mean((booster.predict(X) > 0.5) != y):.5f}"
    report("The same", "LightGBM, one tree", ours, seconds, check)

    sample = select(table_of(X.assign(y=y)), Roles(target="y")).sample
    SortedTable.kept(sample.table)
    seconds, learned = timed(lambda: learn(sample, TreeParams(prune="none", max_depth=8)), repeats)
    assert learned.tree.n_leaves == tree.get_n_leaves()
    report("The same, already uploaded and sorted", "scikit-learn", seconds, theirs, "same leaves")

    (ours, mine), (theirs, its) = (timed(partial(model.predict, X), repeats) for model in (tree, peer))
    report(
        "Scoring from a DataFrame",
        "scikit-learn",
        ours,
        theirs,
        f"{np.mean(mine == its):.3%} of answers equal",
    )


def default(n_rows, repeats):
    X, y = two_classes(n_rows)
    (one, _), (ours, tree) = (
        timed(partial(TreeClassifier(**options).fit, X, y), repeats)
        for options in ({"prune": "none", "max_depth": 8}, {})
    )
    report("The first case", "the default fit, with five folds", one, ours, f"{tree.get_n_leaves():,} leaves")


def memory(n_rows, repeats):
    print(f"| Peak memory of that fit | the input | | | {cost(n_rows, 1)[1]:.2f}x | |")


def growth(n_rows, repeats):
    (seconds, _), (tenfold, peak) = cost(n_rows, repeats), cost(10 * n_rows, 1)
    check = f"n log n gives {10 * np.log(10 * n_rows) / np.log(n_rows):.1f}x; memory {peak:.2f}x the input"
    report("The first case", "itself, on ten times the rows", seconds, tenfold, check)


def cost(n_rows, repeats):
    """The first case's seconds, and its peak memory above the input's as a share of that."""
    X, y = two_classes(n_rows)
    fit = partial(TreeClassifier(prune="none", max_depth=8).fit, X, y)
    tracemalloc.start()
    fit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return timed(fit, repeats)[0], peak / X.memory_usage().sum()


def variants(n_rows, repeats):
    X, score = tables.numeric(n_rows, seed=1)
    y, tenths = (score > 0).astype(int), np.digitize(score, np.quantile(score, np.arange(1, 10) / 10))
    against_scikit_learn("Fully grown", X, y, repeats, max_depth=None)
    against_scikit_learn("Entropy", X, y, repeats, criterion="entropy")
    against_scikit_learn("10 classes", X, tenths, repeats)
    against_scikit_learn("Regression", X, score, repeats)
    against_scikit_learn("Weights", X, y, repeats, np.random.default_rng(0).uniform(0.1, 2, n_rows))
    against_scikit_learn("20% blanks", *two_classes(n_rows, blanks=0.2), repeats)
    against_scikit_learn(f"{n_rows // 100:,} x 1,000", *two_classes(n_rows // 100, n_columns=1000), repeats)


def categories(n_rows, repeats):
    for size in (32_561, n_rows):
        X, y = tables.census(size)
        y = y.astype(int)
        ours, tree = timed(partial(TreeClassifier(prune="none", max_depth=8).fit, X, y), repeats)
        theirs, peer = timed(
            lambda X=X, y=y: DecisionTreeClassifier(max_depth=8).fit(pd.get_dummies(X), y), repeats
        )
        check = agreement(tree, peer, X, y, pd.get_dummies(X))
        report(f"Category columns, {size:,} rows", "scikit-learn, one-hot", ours, theirs, check)


def c45(n_rows, repeats):
    if not (WEKA.exists() and shutil.which("java")):
        print("| Pruned C4.5 | J48 | | | | not run: install Debian's weka |")
        return
    for blanks in (0, 0.05):
        X, y = two_classes(n_rows // 10, blanks=blanks)
        X = X.round(3)  # J48 does not cut between values closer than 0.00001
        ours, tree = timed(partial(TreeClassifier("c45").fit, X, y), repeats)
        with tempfile.TemporaryDirectory() as folder:
            X.assign(y=np.where(y, "b", "a")).to_csv(path := Path(folder, "t.csv"), index=False, na_rep="?")
            command = ["java", "-Xmx4g", "-cp", WEKA, "weka.classifiers.trees.J48", "-no-cv", "-t", path]
            said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        theirs, leaves = (
            re.search(rf"{key}\s*:\s*([\d.]+)", said)[1] for key in ("build model", "Number of Leaves")
        )
        assert np.isclose(tree.get_n_leaves(), int(leaves), rtol=0.01)
        check = f"{tree.get_n_leaves():,} and {int(leaves):,} leaves"
        report(f"Pruned C4.5, {len(X):,} rows, {blanks:.0%} blanks", "J48", ours, float(theirs), check)


def depths(n_rows, repeats):
    X, y = two_classes(3 * n_rows // 100)
    ours, tree = timed(
        partial(TreeClassifier(prune="depth_cv", max_depth=12, cv=KFold(10)).fit, X, y), repeats
    )
    search = GridSearchCV(
        DecisionTreeClassifier(random_state=0), {"max_depth": range(1, 13)}, cv=KFold(10), n_jobs=-1
    )
    theirs, _ = timed(partial(search.fit, X, y), repeats)
    # Ties among the few rows of a deep node can be broken either way.
    np.testing.assert_allclose(
        tree.pruning_curve_.validation, search.cv_results_["mean_test_score"], atol=4e-3
    )
    check = f"depths {tree.get_depth()} and {search.best_params_['max_depth']}"
    report(f"Depth 1 to 12 by 10 folds, {len(X):,} rows", "GridSearchCV", ours, theirs, check)


def small(n_rows, repeats):
    against_scikit_learn("900 rows, fully grown, warm", *two_classes(900), 20 * repeats, max_depth=None)


CASES = {
    case.__name__: case for case in (cart, default, memory, variants, categories, c45, depths, small, growth)
}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args(arguments)
    print(f"Compiling or loading the kernels took {timed(warm_up, 1)[0]:.1f} s, which is left out below.\n")
    print(f"| Work ({options.rows:,} x 20 unless stated) | Beside | Ours, s | Theirs, s | Ratio | Check |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name in options.cases or CASES:
        CASES[name](options.rows, options.repeats)


if __name__ == "__main__":
    main()
