"""Simplified rules beside the pruned C4.5 tree that they come from, under cross-validation.

Run: python -m benchmarks.rules FOLDER, where FOLDER holds the tables at any depth.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from trees.core.data.roles import Roles
from trees.core.evaluation.metrics import Predictions, quality
from trees.core.ingest import read_table
from trees.core.models.tree.model import rules_of
from trees.core.rulesets.simplify import simplify
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation, divide

TARGETS = {
    "adult": "income",
    "breast-cancer": "Class",
    "contact-lenses": "contact-lenses",
    "credit-g": "class",
    "diabetes": "class",
    "glass": "Type",
    "hmeq": "BAD",
    "iris": "class",
    "labor": "class",
    "soybean": "class",
    "vote": "Class",
}


def results(path, seed=0):
    """One line a fold. Leaves without rows are not counted against the tree."""
    how = Validation.of(validation="kfold", folds=10, split_seed=seed)
    for train, test in divide(read_table(path).table, Roles.of(target=TARGETS[path.stem]), how).trials():
        tree = learn(train, TreeParams.of(algorithm="c45")).tree
        leaves = [rule.conditions for rule in rules_of(tree) if tree.counts.rows[rule.node]]
        start = time.perf_counter()
        rules = simplify(tree, train).rules
        seconds = time.perf_counter() - start
        answers = np.array([train.target.classes.index(outcome) for outcome in rules.outcomes])
        yield {
            "table": path.stem,
            "tree rules": len(leaves),
            "tree conditions": sum(map(len, leaves)),
            "tree accuracy": 100 * quality(Predictions.of_tree(tree, test)).figures["accuracy"],
            "rules": len(rules.rules),
            "conditions": sum(map(len, rules.rules)),
            "accuracy": 100 * np.mean(answers[rules.assign(test.table)] == test.y),
            "seconds": seconds,
        }


def main():
    paths = [next(Path(sys.argv[1]).rglob(f"{name}.csv")) for name in TARGETS]
    folds = pd.DataFrame(line for path in paths for line in results(path))
    table = folds.groupby("table").mean()
    mean = table.loc["mean"] = table.mean()
    print(table.round(2).to_string())
    share, gain = mean["conditions"] / mean["tree conditions"], mean["accuracy"] - mean["tree accuracy"]
    print(f"Conditions: {share:.1%} of the trees'. Mean accuracy: {gain:+.2f} points.")
    sys.exit(not (share <= 0.5 and gain >= -1))


if __name__ == "__main__":
    main()
