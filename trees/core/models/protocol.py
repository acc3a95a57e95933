"""What a model says about a row, and under which names: the same in scores, SQL, Python and PMML.

A model makes one or more decisions. Each puts a row in a group (a rule or a bin, counted from 0),
and each result column has one value for every group.
"""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from trees.core.data.table import Array
from trees.core.models.bins.model import Binning, BinSet
from trees.core.models.rules.model import RuleSet
from trees.core.models.tree.model import Tree

Model = Tree | BinSet | RuleSet
Cell = str | int | float | bool


@dataclass(frozen=True)
class Decision:
    source: Tree | RuleSet | Binning
    results: dict[str, list[Cell]]


def decisions(model: Model, columns: Iterable[str] = (), fit: Callable[[str], str] = str) -> list[Decision]:
    """Results are named apart from the model's own columns and from `columns`, once `fit` has had its say."""
    features = model.used_features if isinstance(model, BinSet) else model.features
    names = Names([*columns, model.target.name, *(feature.name for feature in features)])
    if isinstance(model, BinSet):
        found = [(binning, _bin_results(binning)) for binning in model.binnings]
        return [Decision(b, {names.add(fit(name)): cells for name, cells in r.items()}) for b, r in found]
    return [Decision(model, {names.add(fit(name)): cells for name, cells in _rule_results(model).items()})]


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


def positions(model: Tree | RuleSet) -> Array:
    """Where each rule's figures are in the model's arrays, in the order of the rule numbers."""
    if isinstance(model, RuleSet):
        return np.arange(len(model.outcomes))
    leaves = np.flatnonzero(model.shape.is_leaf)
    return leaves[np.argsort(model.rule_ids[leaves])]


def outcomes(model: Tree | RuleSet) -> list[str] | list[float]:
    """Each rule's answer: a class or another word as text, or a number."""
    if isinstance(model, RuleSet):
        return list(model.outcomes)  # type: ignore[return-value]
    answers = model.answers[positions(model)].tolist()
    return answers if model.target.is_numeric else [model.target.classes[int(a)] for a in answers]


def rule_names(model: Tree | RuleSet) -> list[str]:
    """Once any leaf has a name, every rule's: its leaf's, or else its number."""
    if isinstance(model, RuleSet) or not model.names:
        return []
    return [model.names.get(node, str(i)) for i, node in enumerate(positions(model).tolist(), 1)]


def alike(cells: list[Cell]) -> list[Cell]:
    """A column has one type, so its numbers are all floats unless all are 64-bit integers."""
    if any(isinstance(cell, float) or (isinstance(cell, int) and abs(cell) >= 2**63) for cell in cells):
        return [float(cell) for cell in cells]
    return cells


def one_line(text: str) -> str:
    """Text with its line breaks and other control characters spelled out, as in \\n."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if _is_control(c) else c for c in text)


def _is_control(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or character in "\ufffe\uffff"


def _rule_results(model: Tree | RuleSet) -> dict[str, list[Cell]]:
    target, values = model.target, model.values[positions(model)]
    answers: list[Cell] = [*outcomes(model)]
    if {*answers} <= {*target.classes}:
        natives = alike([*map(target.notation.native, target.classes)])
        native: dict[Cell, Cell] = dict(zip(target.classes, natives, strict=True))
        answers = [native[answer] for answer in answers]
    shares = {f"probability_{name}": values[:, i].tolist() for i, name in enumerate(target.classes)}
    results = {"prediction": alike(answers), **shares, "rule_id": list(range(1, len(values) + 1))}
    return results | {"rule_name": [*names]} if (names := rule_names(model)) else results


def _bin_results(binning: Binning) -> dict[str, list[Cell]]:
    name = binning.feature.name
    woe = {} if binning.woe is None else {f"{name}_woe": binning.woe.tolist()}
    return {f"{name}_bin": [*binning.labels], **woe}
