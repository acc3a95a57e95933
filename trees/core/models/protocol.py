"""What every kind of model is: decisions, and outputs that follow from them.

Scoring, the exports, Verify, drift and disclosure know only this, and never ask which kind they hold.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np

from trees.core.base.i18n import _, one_language
from trees.core.data.conditions import Condition, Conjunction, first_matches, merged
from trees.core.data.features import Feature
from trees.core.data.phrases import conjunction
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array, Table

Cell = str | int | float | bool
# Steps are tried in order. The last has no conditions. Each leads to a group or to further steps.
Steps = list[tuple[Conjunction, "int | Steps"]]
Fork = tuple[Conjunction, Sequence[Condition]]  # the way to a test, and what it chooses between
Purpose = Literal["prediction", "probability", "rule_id", "woe", "points", "reason", "other"]


class Decision:
    """A partition of all rows into groups, counted from 0: a tree's leaves, a set's rules, a column's bins.

    A row belongs to the first group whose conjunction it passes.
    """

    ends_in_default = False  # the last group has no conditions, and takes what the others leave

    if TYPE_CHECKING:  # each kind has these as fields or as properties

        @property
        def used_features(self) -> tuple[Feature, ...]: ...
        @property
        def counts(self) -> Counts: ...  # of the training rows
        @property
        def conjunctions(self) -> Sequence[Conjunction]: ...
        @property
        def outcomes(self) -> Sequence[str] | Sequence[float]: ...  # classes, words, numbers or bins' labels

    @property
    def title(self) -> str:
        """What it divides into named bins; empty for a list of rules."""
        return ""

    @cached_property
    def by_name(self) -> dict[str, Feature]:
        return {feature.name: feature for feature in self.used_features}

    @property
    def group_names(self) -> list[str]:
        """What an analyst called each group, if any has a name."""
        return []

    def assign(self, table: Table) -> Array:
        """Each row's group."""
        return first_matches(self.conjunctions[:-1], self.used_features, table)

    def conditions_of(self, group: int) -> Conjunction:
        return self.conjunctions[group]

    def is_default(self, group: int) -> bool:
        return self.ends_in_default and group == len(self.counts.rows) - 1

    def wordings(self) -> list[str]:
        """Each group's conditions in words, for this reader alone: a tree may have very many."""
        rules = enumerate(self.conjunctions)
        with one_language():
            return [
                _("otherwise") if self.is_default(i) else conjunction(rule, self.by_name) for i, rule in rules
            ]

    def classes(self, target: Target) -> Array:
        """The position of the class that each group is given, or else of its likeliest."""
        return target.vote(self.counts.sums)

    @property
    def tried_in_turn(self) -> list[Conjunction]:
        """The conjunctions, with none for the last group: it takes whatever is left."""
        return [*self.conjunctions[:-1], ()]

    def steps(self) -> Steps:
        """How a program finds the group."""
        return [(rule, group) for group, rule in enumerate(self.tried_in_turn)]

    def steps_to(self, group: int) -> Steps:
        """How a program tells one group (1) from the rest (0). It skips those that cannot overlap it."""
        *earlier, own = self.conjunctions[: group + 1]
        if group == len(self.conjunctions) - 1:
            own = ()
        rivals = (rule for rule in earlier if not any(both.is_empty for both in merged([*rule, *own])))
        return [*((rule, 0) for rule in rivals), (own, 1), ((), 0)]

    def forks(self) -> Iterable[Fork]:
        """Where rows part, and so where an export could go wrong."""
        return ((rule, [condition]) for rule in self.conjunctions for condition in rule)


@dataclass(frozen=True, eq=False)
class Lookup:
    """One cell for each group of a decision."""

    name: str
    decision: Decision
    cells: list[Cell]
    purpose: Purpose = "other"

    @property
    def terms(self) -> tuple["Lookup", ...]:
        return (self,)


@dataclass(frozen=True, eq=False)
class Sum:
    """The constant, to which each term is added in turn."""

    name: str
    terms: tuple[Lookup, ...]
    constant: int | float = 0
    purpose: Purpose = "other"

    def of_rows(self, groups: dict[Decision, Array]) -> Array:
        """From each row's group in each decision."""
        return np.asarray(sum((np.array(t.cells)[groups[t.decision]] for t in self.terms), self.constant))


@dataclass(frozen=True, eq=False)
class Logistic:
    """1 / (1 + exp(-(intercept + slope * total)))."""

    name: str
    total: Sum
    intercept: float
    slope: float
    purpose: Purpose = "probability"

    @property
    def terms(self) -> tuple[Lookup, ...]:
        return self.total.terms


@dataclass(frozen=True, eq=False)
class Reason:
    """The name of the term that comes at this place, from 0, when the highest cells come first.

    Of equal cells the earlier term's wins. Cells of 0 do not count, so a row may have a blank.
    """

    name: str
    terms: tuple[Lookup, ...]
    place: int
    purpose: Purpose = "reason"


Output = Lookup | Sum | Logistic | Reason


class Model:
    kind: ClassVar[str]  # its name in `kinds.KINDS`

    if TYPE_CHECKING:

        @property
        def target(self) -> Target: ...
        @property
        def features(self) -> tuple[Feature, ...]: ...  # all that it was offered
        @property
        def used_features(self) -> tuple[Feature, ...]: ...  # those that it needs in order to score

    def decisions(self) -> Sequence[Decision]:
        raise NotImplementedError

    def outputs(self) -> Sequence[Output]:
        """What it says of a row: the same in scores, SQL, Python and PMML."""
        raise NotImplementedError

    def trimmed(self) -> Self:
        """The same answers, without the names and categories of the columns that it never uses."""
        return self


def named_outputs(
    model: Model, columns: Iterable[str] = (), fit: Callable[[str], str] = str
) -> dict[str, Output]:
    """Under names apart from the model's own columns and from `columns`, once `fit` has had its say."""
    names = Names([*columns, model.target.name, *(feature.name for feature in model.features)])
    return {names.add(fit(output.name)): output for output in model.outputs()}


def rule_outputs(rules: Decision, target: Target, values: Array) -> list[Lookup]:
    """Of a list of rules, whose `values` are each rule's class probabilities."""
    answers: list[Cell] = [*rules.outcomes]
    if {*answers} <= {*target.classes}:
        natives = alike([*map(target.notation.native, target.classes)])
        native: dict[Cell, Cell] = dict(zip(target.classes, natives, strict=True))
        answers = [native[answer] for answer in answers]
    outputs = [Lookup("prediction", rules, alike(answers), "prediction")]
    for position, name in enumerate(target.classes):
        outputs.append(Lookup(f"probability_{name}", rules, values[:, position].tolist(), "probability"))
    outputs.append(Lookup("rule_id", rules, [*range(1, len(answers) + 1)], "rule_id"))
    if names := rules.group_names:
        outputs.append(Lookup("rule_name", rules, [name or str(i) for i, name in enumerate(names, 1)]))
    return outputs


class Names:
    """Column names that differ even for a database that ignores case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}

    def add(self, wanted: str) -> str:
        name, number = wanted, 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{wanted}_{number}"
        self._taken.add(name.casefold())
        return name


def alike(cells: list[Cell]) -> list[Cell]:
    """A column has one type, so its numbers are all floats unless all are 64-bit integers."""
    if any(isinstance(cell, float) or (isinstance(cell, int) and abs(cell) >= 2**63) for cell in cells):
        return [float(cell) for cell in cells]
    return cells
