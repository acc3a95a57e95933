"""What a model gives away about the rows that it learned from."""

from dataclasses import dataclass, replace

import numpy as np

from trees.core.bins import BinSet
from trees.core.export.results import Model, positions
from trees.core.export.sheets import conjunctions
from trees.core.i18n import _
from trees.core.phrases import conjunction
from trees.core.shape import LEAF
from trees.core.table import Notation
from trees.core.tree import Tree

TINY = 10  # fewer rows than this may point at people


@dataclass(frozen=True)
class Disclosure:
    values: dict[str, list[str]]  # for the target and each column, every cell's text that the model holds
    tiny: list[tuple[str, int]]  # each tiny leaf, rule or bin in words, with its rows


def trimmed(model: Model) -> Model:
    """The same answers, without the names and categories of the columns that it was offered but never uses."""
    if isinstance(model, BinSet):
        return model
    if not isinstance(model, Tree):
        return replace(model, features=model.used_features)
    old, inner = model.shape.feature, ~model.shape.is_leaf
    new = np.where(inner, np.searchsorted(np.unique(old[inner]), old), LEAF).astype(old.dtype)
    return replace(model, features=model.used_features, shape=model.shape._replace(feature=new))


def disclosure(model: Model) -> Disclosure:
    """Of the model once it is trimmed."""
    target = model.target
    values = {target.name: _texts(target.classes, target.notation)}
    for feature in model.used_features:
        values[feature.name] = _texts(
            (*feature.categories, *map(feature.show, feature.special)), feature.notation
        )
    return Disclosure(values, sorted(_tiny(model), key=lambda group: group[1]))


def _texts(values: tuple[str, ...], notation: Notation) -> list[str]:
    return [text for text in dict.fromkeys([*values, *notation.spellings]) if text]


def _tiny(model: Model) -> list[tuple[str, int]]:
    if isinstance(model, BinSet):
        return [
            (f"{binning.feature.name}: {label}", int(rows))
            for binning in model.binnings
            for label, rows in zip(binning.labels, binning.counts.rows, strict=True)
            if 0 < rows < TINY
        ]
    features, rules = {feature.name: feature for feature in model.features}, conjunctions(model)
    return [
        (conjunction(rules[place], features) if place < len(rules) else _("otherwise"), int(rows))
        for place, rows in enumerate(model.counts.rows[positions(model)])
        if 0 < rows < TINY
    ]
