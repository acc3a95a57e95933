"""A guided tree, a policy and a scorecard, each with its guide, beside LightGBM's default fit.

Run: python -m benchmarks.answers [ROWSxCOLUMNS ...]
The tables are unlike those that the guide and the searches were tuned on.
"""

import sys
from functools import partial

from lightgbm import LGBMClassifier

from benchmarks.tables import loans
from benchmarks.trees import timed
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.rulesets.policy import PolicyParams, find_policy
from trees.core.scorecard.fit import find_card
from trees.core.scorecard.params import CardParams
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.estimators import RulePolicy, Scorecard, TreeClassifier

SIZES = ["5000x20", "500000x20", "10000x500"]
REPEATS = 5
# The estimator, and the same as a worker runs it on a stored table, with one setting changed the second time.
KINDS = {
    "Guided tree": (
        partial(TreeClassifier, "guided"),
        learn,
        [TreeParams.of(algorithm="guided", max_leaf_nodes=leaves) for leaves in (24, 16)],
    ),
    "Policy": (RulePolicy, find_policy, [PolicyParams.of(budget=budget) for budget in (0.1, 0.15)]),
    "Scorecard": (Scorecard, find_card, [CardParams.of(max_columns=columns) for columns in (15, 8)]),
}


def first_and_second(frame, find, settings):
    sample = select(table_of(frame), Roles.of(target="bad")).sample
    return [timed(partial(find, sample, params), 1)[0] for params in settings]


def compare(size):
    frame = loans(*map(int, size.split("x")))
    X, y = frame.drop(columns="bad"), frame.bad
    coded = X.astype({name: "category" for name in X if X[name].dtype == "str"})
    theirs = timed(partial(LGBMClassifier(verbose=-1).fit, coded, y), REPEATS)[0]
    for name, (estimator, find, settings) in KINDS.items():
        ours = timed(partial(estimator().fit, coded, y), REPEATS)[0]
        gains = sorted(
            first / second for first, second in (first_and_second(frame, find, settings) for _ in range(3))
        )
        cells = size.replace("x", " x "), name, f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}x"
        yield f"| {' | '.join(cells)} | {gains[1]:.1f}x |"


def main():
    [*compare("600x5")]  # loads the kernels
    print("| Table | Answer | Ours, s | LightGBM, s | Ratio | A second, beside the first |")
    print("| --- " * 6 + "|")
    for size in sys.argv[1:] or SIZES:
        print(*compare(size), sep="\n", flush=True)


if __name__ == "__main__":
    main()
