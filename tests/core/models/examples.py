"""A model of every kind on one small table, and one that is no kind of ours but keeps to the protocol."""

from dataclasses import dataclass

import numpy as np

from tests.core.export.models import sample_of
from trees.core.binning import BinParams, fit_bins
from trees.core.data.conditions import Condition
from trees.core.data.sample import Target
from trees.core.models.protocol import Logistic, Lookup, Model, Sum
from trees.core.models.rules.model import RuleSet
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams

CELLS = {
    "age": [20, 22, 25, 31, 38, 44, 52, 60, None, 35, 27, 49],
    "town": ["Bern", "Lyon", "Lyon", "Bern", "北京", "北京", "Bern", None, "Lyon", "Bern", "Bern", "Lyon"],
    "unused": ["secret"] * 12,
    "y": ["bad", "bad", "bad", "good", "good", "bad", "good", "good", "bad", "good", "good", "good"],
}
SAMPLE = sample_of(CELLS)
YOUNG, IN_LYON = Condition.of("age", (-np.inf, 26)), Condition.of("town", include=["Lyon"])


def bins():
    return fit_bins(sample_of(CELLS, ignore=["unused"]), BinParams(cuts={"age": (26, 45)}))


EXAMPLES = {
    "tree": lambda: learn(SAMPLE, TreeParams(prune="none")).tree,
    "rules": lambda: RuleSet.of(SAMPLE, [[YOUNG, IN_LYON], [YOUNG]], ("decline", "review", "accept")),
    "bins": bins,
}


@dataclass(frozen=True, eq=False)
class Points(Model):
    """100, less 10 for each age bin above the first, plus 7 for the young in Lyon."""

    kind = "points"
    target: Target = SAMPLE.target
    features = used_features = tuple(SAMPLE.table[name].feature for name in ("age", "town"))
    parts = bins().binnings[0], RuleSet.of(SAMPLE, [[YOUNG, IN_LYON]])

    def decisions(self):
        return self.parts

    def outputs(self):
        terms = Lookup("age_points", self.parts[0], [0, -10, -20, -30]), Lookup("rule", self.parts[1], [7, 0])
        total = Sum("points", terms, 100)
        return [terms[0], total, Logistic("risk", total, 9.0, -0.1, "other")]
