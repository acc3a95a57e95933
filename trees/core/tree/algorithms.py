"""The ways to grow a tree. Nothing else tests an algorithm's name."""

from dataclasses import dataclass
from typing import Literal

from trees.core.base.i18n import gettext_noop

Criterion = Literal["gini", "entropy", "gain_ratio", "error"]
Pruning = Literal["auto", "none", "cost_complexity", "pessimistic", "reduced_error", "depth_cv"]


@dataclass(frozen=True)
class Algorithm:
    title: str
    about: str
    criterion: Criterion
    pruning: Pruning
    multiway: bool = False  # a branch for each category; such a tree needs a target of classes
    grouping: bool = False  # C5.0's: categories may share one of those branches
    by_tests: bool = False  # CHAID's: significance tests merge categories and choose columns
    quinlan: bool = False  # C4.5's corrections, fractional rows and collapsing
    guided: bool = False  # grown on a guide's scores instead of the answers
    min_leaf: int | None = None  # None to let the table decide
    max_depth: int | None = None
    max_leaves: int | None = None
    cost: int = 1  # in fits of CART, roughly
    why_bare: str = gettext_noop("The tree has no split: none met the limits and held up under pruning.")
    instead: str | None = None  # the algorithm to offer when it finds no split


ALGORITHMS = {
    "cart": Algorithm(
        gettext_noop("CART"),
        gettext_noop("Two-way splits, pruned by cross-validation. It suits rare events and numbers."),
        criterion="gini",
        pruning="cost_complexity",
    ),
    "c45": Algorithm(
        gettext_noop("C4.5"),
        gettext_noop("A branch for each category, chosen by gain ratio. It follows Weka’s J48."),
        criterion="gain_ratio",
        pruning="pessimistic",
        multiway=True,
        quinlan=True,
        min_leaf=2,
        why_bare=gettext_noop(
            "C4.5 kept no split. It keeps one only if it clearly lowers the number of wrong answers, "
            "which seldom happens with few rows or a rare class. CART judges rates instead, and may "
            "find segments."
        ),
        instead="cart",
    ),
    "c50": Algorithm(
        gettext_noop("C5.0"),
        gettext_noop(
            "C4.5’s successor. It groups categories that behave alike, and prunes the tree as a whole."
        ),
        criterion="gain_ratio",
        pruning="pessimistic",
        multiway=True,
        grouping=True,
        quinlan=True,
        min_leaf=2,
        why_bare=gettext_noop(
            "C5.0 kept no split. It keeps one only if it clearly lowers the number of wrong answers, "
            "which seldom happens with few rows or a rare class. Give that class a misclassification cost, "
            "or try CART, which judges rates."
        ),
        instead="cart",
    ),
    "chaid": Algorithm(
        gettext_noop("CHAID"),
        gettext_noop("Multiway splits into groups that differ significantly, as in SPSS. Three levels deep."),
        criterion="gini",
        pruning="none",
        by_tests=True,
        max_depth=3,
        why_bare=gettext_noop(
            "CHAID found no significant split. With few rows even a large difference can be chance. "
            "Split details has each column’s p-value; raise “Significance level for splitting” to see more."
        ),
        instead="cart",
    ),
    "id3": Algorithm(
        gettext_noop("ID3"),
        gettext_noop("A branch for each category, chosen by information gain. The textbook tree, unpruned."),
        criterion="entropy",
        pruning="none",
        multiway=True,
    ),
    "guided": Algorithm(
        gettext_noop("Guided"),
        gettext_noop(
            "A small tree with round cuts, steered by a more accurate model. It holds best on new rows."
        ),
        criterion="entropy",
        pruning="none",
        guided=True,
        why_bare=gettext_noop(
            "The tree has no split: no column foretells unseen rows clearly better than chance."
        ),
        max_leaves=24,
        cost=20,
    ),
}
