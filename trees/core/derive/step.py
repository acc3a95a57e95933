"""What every way to derive a column has."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field

from trees.core.base.settings import Settings
from trees.core.data.formula import Formula
from trees.core.data.table import Column, Feature, Table
from trees.core.models.protocol import Sum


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

    @property
    def exported(self) -> Sum | None:
        """What SQL, Python and PMML compute from its `features`. Without it, users supply the column."""
        return None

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
        return f"{self.column}_{getattr(self, 'part', None) or getattr(self, 'output', self.kind)}"
