"""What a model gives away about the rows that it learned from."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from trees.core.data.features import Feature
from trees.core.derive import Points, recipe_of
from trees.core.derive.steps import Binned, Group
from trees.core.models.protocol import Decision, Model

TINY = 10  # fewer rows than this may point at people


@dataclass(frozen=True)
class Disclosure:
    values: dict[str, list[str]]  # for the target and each column, every cell's text that the model holds
    tiny: list[tuple[str, int]]  # each tiny leaf, rule or bin in words, with its rows
    recipes: dict[str, str] = field(default_factory=dict)  # how each derived column is made

    def add(self, column: str, texts: Iterable[str]) -> None:
        self.values[column] = [*filter(None, dict.fromkeys([*self.values.get(column, ()), *texts]))]


def disclosure(model: Model) -> Disclosure:
    """Of the model once it is trimmed."""
    found = Disclosure({}, [group for decision in model.decisions() for group in _tiny(decision)])
    for feature in (model.target.feature, *model.used_features):
        _add_column(found, feature)
    found.tiny.sort(key=lambda group: group[1])
    return found


def _add_column(found: Disclosure, feature: Feature) -> None:
    """A derived column brings its recipe, and with that the columns that it is made from."""
    written = [*feature.notation.spellings, *feature.notation.order]
    found.add(feature.name, [*feature.categories, *map(feature.show, feature.special), *written])
    if (recipe := recipe_of(feature)) is None:
        return
    found.recipes[feature.name] = recipe.describe()
    for source in recipe.sources:
        _add_column(found, source)
    if isinstance(step := recipe.step, Group):
        found.add(step.column, step.groups)
        found.add(feature.name, [*step.groups.values(), step.others])
    elif isinstance(step, Binned | Points):
        inner = disclosure(step.binset if isinstance(step, Binned) else step.model)
        found.tiny.extend(inner.tiny)
        found.recipes.update(inner.recipes)
        for name, texts in inner.values.items():
            found.add(name, texts)


def _tiny(decision: Decision) -> list[tuple[str, int]]:
    title, rows = decision.title, decision.counts.rows.tolist()
    names = [f"{title}: {label}" for label in decision.outcomes] if title else decision.wordings()
    return [(name, int(count)) for name, count in zip(names, rows, strict=True) if 0 < count < TINY]
