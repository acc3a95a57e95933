"""What a model gives away about the rows that it learned from."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from trees.core.base.i18n import _
from trees.core.data.phrases import conjunction
from trees.core.data.table import Feature, Kind
from trees.core.derive import recipe_of
from trees.core.derive.steps import Binned, Group
from trees.core.engine.tree_structure import LEAF
from trees.core.export import load_model
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Model, positions
from trees.core.models.sheets import conjunctions
from trees.core.models.tree.model import Tree

TINY = 10  # fewer rows than this may point at people


@dataclass(frozen=True)
class Disclosure:
    values: dict[str, list[str]]  # for the target and each column, every cell's text that the model holds
    tiny: list[tuple[str, int]]  # each tiny leaf, rule or bin in words, with its rows
    recipes: dict[str, str] = field(default_factory=dict)  # how each derived column is made

    def add(self, column: str, texts: Iterable[str]) -> None:
        self.values[column] = [*filter(None, dict.fromkeys([*self.values.get(column, ()), *texts]))]


def trimmed(model: Model) -> Model:
    """The same answers, without the names and categories of the columns that it never uses."""
    if isinstance(model, BinSet):
        return model
    if not isinstance(model, Tree):
        return replace(model, features=model.used_features)
    old, inner = model.shape.feature, ~model.shape.is_leaf
    new = np.where(inner, np.searchsorted(np.unique(old[inner]), old), LEAF).astype(old.dtype)
    return replace(model, features=model.used_features, shape=model.shape._replace(feature=new))


def disclosure(model: Model) -> Disclosure:
    """Of the model once it is trimmed."""
    found, target = Disclosure({}, _tiny(model)), model.target
    kind = Kind.NUMBER if target.is_numeric else Kind.CATEGORY
    answers = Feature(target.name, kind, target.classes, notation=target.notation)
    for feature in (answers, *model.used_features):
        _add_column(found, feature)
    found.tiny.sort(key=lambda group: group[1])
    return found


def _add_column(found: Disclosure, feature: Feature) -> None:
    """A derived column brings its recipe, and with that the columns that it is made from."""
    found.add(
        feature.name, [*feature.categories, *map(feature.show, feature.special), *feature.notation.spellings]
    )
    if (recipe := recipe_of(feature)) is None:
        return
    found.recipes[feature.name] = recipe.describe()
    for source in recipe.sources:
        _add_column(found, source)
    if isinstance(step := recipe.step, Group):
        found.add(step.column, step.groups)
        found.add(feature.name, [*step.groups.values(), step.others])
    elif isinstance(step, Binned):
        inner = disclosure(load_model(json.dumps(step.bins)))
        found.tiny.extend(inner.tiny)
        found.recipes.update(inner.recipes)
        for name, texts in inner.values.items():
            found.add(name, texts)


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
