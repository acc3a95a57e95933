"""What every way to derive a column has."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from pydantic import Field

from trees.core.base.settings import Settings
from trees.core.data.features import Feature
from trees.core.data.formula import Formula
from trees.core.data.formula.nodes import Node
from trees.core.data.table import Column, Table
from trees.core.models.protocol import Lookup, Sum

SUPPLY = "supply"  # in place of an engine: an export that is given the table's derived columns


class Match(NamedTuple):
    """What a group of a regular expression finds in a column, without white space around it."""

    column: str
    pattern: str  # as the engine writes it
    group: int
    as_number: bool


Computation = Node | Lookup | Sum | Match


class Step(Settings):
    kind: str

    @property
    def inputs(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def suggested_name(self) -> str:
        return self.kind

    @property
    def features(self) -> tuple[Feature, ...]:
        """How its inputs must be read, if it does not take them as the table has them."""
        return ()

    def exported(self, sources: tuple[Feature, ...], engine: str) -> Computation | None:
        """What "python", "pmml" or a dialect of SQL computes. Without it, users supply the column."""
        formula = None if engine == SUPPLY else self.parsed(sources)
        return formula.root if formula else None

    def reading(self, sources: tuple[Feature, ...]) -> tuple[Feature, ...]:
        """Its sources, with all that an export must know of them."""
        return sources

    def on(self, columns: Iterable[Column]) -> Self:
        """With its inputs spelled as these columns are."""
        return self

    def parsed(self, columns: Iterable[Column | Feature]) -> Formula | None:
        """The step as a formula of these columns, if it is one."""
        return None

    def compute(self, table: Table) -> Column:
        """The new values, under any name."""
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError


class ColumnStep(Step):
    column: str = Field(title="Column")

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def suggested_name(self) -> str:
        return f"{self.column}_{self.kind}"
