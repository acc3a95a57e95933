"""Making a derived column, and making it again from other rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Self

import numpy as np
import pyarrow as pa
from pydantic import Field, model_validator

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data.features import Feature, Kind, Notation
from trees.core.data.formula import Formula
from trees.core.data.formula.scope import source_of
from trees.core.data.table import Column, Table
from trees.core.derive.step import Computation, Step
from trees.core.derive.steps import AnyStep, relabelled

MAX_STEPS = 30  # in one column, with those of the derived columns that it is made from
BLANK_AT_CODES = ("arithmetic", "formula")  # the kinds of step that special codes change


class Recipe(Settings):
    step: AnyStep = Field(discriminator="kind")
    sources: tuple[Feature, ...]  # mostly without their categories, which may be a million names

    @model_validator(mode="after")
    def _sound(self) -> Self:
        names = {source.name for source in self.sources}
        if names != {*self.step.inputs} or self.step.features not in ((), self.sources):
            raise RulewoodError(_("A recipe must list the columns that it reads."))
        return self

    def steps(self) -> Iterator[Step]:
        """Its own, and those of its sources."""
        yield self.step
        for recipe in filter(None, map(recipe_of, self.sources)):
            yield from recipe.steps()

    @property
    def formula(self) -> Formula | None:
        """Of its sources, so that it is read the same way whatever rows it is computed on."""
        return self.step.parsed(self.sources)

    def compute(self, inputs: Table) -> Column:
        if not (formula := self.formula):
            return self.step.compute(inputs)
        return formula.evaluate(Table.of(replace(column, special=()) for column in inputs))  # it has its own

    def exported(self, engine: str) -> Computation | None:
        return self.step.exported(self.sources, engine)

    @property
    def read(self) -> tuple[Feature, ...]:
        """Its sources, as an export reads them."""
        return self.step.reading(self.sources)

    def reads(self, name: str) -> bool:
        return any(name in step.inputs for step in self.steps())

    def describe(self) -> str:
        said = self.step.describe()
        if self.step.kind not in BLANK_AT_CODES:
            return said
        if self.step.kind == "arithmetic" and self.sources[0].kind is Kind.DATE:
            return _("{formula}, in days").format(formula=said)
        if codes := sorted({code for source in self.sources for code in source.special}):
            text = _("{formula}, blank at the special codes {codes}")
            return text.format(formula=said, codes=", ".join(map(number_text, codes)))
        return said


def recipe_of(column: Column | Feature) -> Recipe | None:
    return None if column.notation.recipe is None else Recipe.of(**column.notation.recipe)


def derive(table: Table, name: str, step: Step) -> Column:
    """A new column that remembers how it was made."""
    step = step.on(table)
    inputs = with_derived(table, step.features).select(dict.fromkeys(step.inputs))
    formula = step.parsed(inputs)
    sources = formula.features if formula else step.features or tuple(map(source_of, inputs))
    recipe = Recipe.of(step=step, sources=sources)
    if step.features:
        inputs = Table.of(map(_as_source, inputs, step.features))
    if len([*recipe.steps()]) > MAX_STEPS:
        raise RulewoodError(_("A derived column can take at most {most} steps.").format(most=MAX_STEPS))
    notation = Notation(recipe=recipe.model_dump(mode="json"))
    return replace(recipe.compute(inputs), name=name, notation=notation, lineage=inputs.lineage)


def to_be_read(features: Iterable[Feature], has: Callable[[str], bool]) -> list[Feature]:
    """The columns to take from a file. A derived one is taken only if it is there and its sources are not."""
    found: dict[str, Feature] = {}
    for feature in features:
        needed = [feature]
        if recipe := recipe_of(feature):
            sources = to_be_read(recipe.sources, has)
            if not has(feature.name) or all(has(source.name) for source in sources):
                needed = sources
        found |= {one.name: one for one in needed if one is feature or one.name not in found}
    return list(found.values())


def with_derived(table: Table, features: Iterable[Feature]) -> Table:
    """The table with the features' recipes replayed, as far as it has their sources."""
    for feature in features:
        recipe = recipe_of(feature)
        if not recipe or (feature.name in table and table[feature.name].notation == feature.notation):
            continue
        table = with_derived(table, recipe.sources)
        if all(source.name in table for source in recipe.sources):
            inputs = Table.of(_as_source(table[source.name], source) for source in recipe.sources)
            made = recipe.compute(inputs)
            made = replace(made, name=feature.name, special=feature.special, notation=feature.notation)
            table = table.with_columns([*(c for c in table if c.name != feature.name), made])
    return table


def to_be_supplied(features: Iterable[Feature], engine: str) -> list[Feature]:
    """The columns that an engine's export reads. One that it computes gives way to its sources."""
    found: dict[str, Feature] = {}
    for feature in features:
        if (recipe := recipe_of(feature)) and recipe.exported(engine):
            found = {source.name: source for source in to_be_supplied(recipe.read, engine)} | found
        else:
            found[feature.name] = feature
    return [*found.values()]


def recipes_in(features: Iterable[Feature]) -> dict[str, Recipe]:
    """Of each derived column, after those that it is made from."""
    found: dict[str, Recipe] = {}
    for feature in features:
        if recipe := recipe_of(feature):
            found |= recipes_in(recipe.sources) | {feature.name: recipe}
    return found


def recipe_notes(features: Iterable[Feature], engine: str) -> dict[str, str]:
    """In words, each derived column that an engine's export does not compute."""
    supplied = recipes_in(to_be_supplied(features, engine))
    return {name: recipe.describe() for name, recipe in supplied.items()}


def computed_notes(features: Iterable[Feature], engine: str) -> dict[str, str]:
    """In words, each that it does."""
    found: dict[str, str] = {}
    for feature in features:
        if (recipe := recipe_of(feature)) and recipe.exported(engine):
            found |= computed_notes(recipe.sources, engine) | {feature.name: recipe.describe()}
    return found


def derived_inputs(features: Iterable[Feature], engine: str | None = None) -> list[str]:
    """What a reader is told of the derived columns: in one engine's export, or else in a report."""
    features = [*features]
    supplied = recipe_notes(features, engine) if engine else {}
    notes = []
    for name, recipe in recipes_in(features).items():
        if name in supplied:
            said = _("“{name}” is a derived column, to be computed first as: {recipe}")
        elif recipe.step.features:
            said = _("“{name}” holds {recipe}.")
        else:
            said = _("“{name}” is a derived column: {recipe}")
        notes.append(said.format(name=name, recipe=recipe.describe()))
    return notes


def _as_source(column: Column, source: Feature) -> Column:
    """A table that was read on its own may have other spellings, codes or even types."""
    if column.kind is not source.kind and (column.kind.ordered or source.kind.ordered):
        if not column.blank.all():
            text = _("The model derives a column from “{name}”, which has another type here.")
            raise RulewoodError(text.format(name=source.name))
        if source.kind.ordered:
            return Column(source.name, source.kind, np.full(len(column), np.nan))
        return Column.of_text(source.name, pa.nulls(len(column), pa.large_string()))
    if column.levels is not None and source.spellings:
        names = pa.array([source.meaning(name) for name in column.categories], pa.large_string())
        return replace(relabelled(column, names), name=source.name)
    return replace(column, special=source.special)
