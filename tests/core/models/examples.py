"""A model of every kind on one small table, and one that is no kind of ours but keeps to the protocol."""

from dataclasses import dataclass, replace

import numpy as np

from tests.core.export.models import sample_of
from trees.core.binning import BinParams, fit_bins
from trees.core.data.conditions import Condition
from trees.core.data.sample import Target
from trees.core.models.bins.cross import Cross
from trees.core.models.protocol import Logistic, Lookup, Model, Sum
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scale, Scorecard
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


def scorecard():
    """Ages of up to 26, up to 45, above and blank; any town; and the young in Lyon."""
    own = bins()
    cross = Cross.of("age × town", own.features, ((YOUNG, IN_LYON), ()), SAMPLE)
    towns = tuple(200 - 7 * i for i in range(len(own.binnings[1].labels)))
    points = {"age": (150, 180, 187, 173), "town": towns, "age × town": (160, 174)}
    return Scorecard(replace(own, crosses=(cross,)), points, Scale(), {"age": "It's your age, 年龄"})


EXAMPLES = {
    "tree": lambda: learn(SAMPLE, TreeParams(prune="none")).tree,
    "rules": lambda: RuleSet.of(SAMPLE, [[YOUNG, IN_LYON], [YOUNG]], ("decline", "review", "accept")),
    "bins": bins,
    "scorecard": scorecard,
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
