"""The settings of a search for unusual rows, and the names of what it adds to a table."""

from typing import Annotated

from pydantic import Field

from trees.core.base.settings import SHARE, Settings

ADDED = "forest_score", "forest_flag", "forest_clue"  # the first columns, in this order


class UnusualParams(Settings):
    most_flagged: Annotated[float, SHARE] = Field(
        0.05,
        gt=0,
        le=0.25,
        title="Maximum share to flag",
        description="As a share of the table. Fewer are flagged where fewer stand apart.",
    )
    max_rules: int = Field(10, ge=1, le=50, title="Maximum rules")
    random_state: int = Field(0, ge=0, lt=2**32, title="Random seed")
