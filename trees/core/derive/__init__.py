"""Derived columns.

A Step says what to compute. A Recipe is a Step with how its source columns are read. It travels in the
column's Notation, and so reaches stored tables, models and their files.

`ingest.read_for_scoring` replays a model's recipes on a file, and `with_derived` on a table in memory.
"""

from trees.core.derive.formulas import Calculated
from trees.core.derive.points import Points
from trees.core.derive.recipes import (
    Recipe,
    computed_notes,
    derive,
    derived_inputs,
    recipe_notes,
    recipe_of,
    to_be_read,
    to_be_supplied,
    with_derived,
)
from trees.core.derive.step import SUPPLY, Step
from trees.core.derive.steps import STEPS

__all__ = [
    "STEPS",
    "SUPPLY",
    "Calculated",
    "Points",
    "Recipe",
    "Step",
    "computed_notes",
    "derive",
    "derived_inputs",
    "recipe_notes",
    "recipe_of",
    "to_be_read",
    "to_be_supplied",
    "with_derived",
]
