"""The options of a binning."""

from datetime import date
from math import ceil
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from trees.core.base.settings import Settings
from trees.core.data.cuts import typed_cut
from trees.core.data.table import Kind

MAX_BINS = 100


def _date_as_seconds(cut: Any) -> Any:
    if isinstance(cut, date | np.datetime64):
        cut = str(cut)
    if isinstance(cut, str) and cut[4:5] == cut[7:8] == "-":
        return typed_cut(cut, Kind.DATE)
    return cut


Cut = Annotated[float, BeforeValidator(_date_as_seconds)]


class BinParams(Settings):
    method: Literal["tree", "optimal", "mdl", "quantile", "width"] = Field(
        "tree",
        title="Method",
        description="A one-column tree, the highest IV, minimum description length, equal frequency"
        " or equal width.",
    )
    criterion: Literal["gini", "entropy", "gain_ratio"] = Field(
        "gini",
        title="Criterion",
        description="How the tree method chooses a cut. A numeric target always uses variance.",
    )
    max_bins: int = Field(
        6,
        ge=1,
        le=MAX_BINS,
        title="Most bins",
        description="Bins for blanks, special codes and new categories come on top.",
    )
    min_share: float = Field(
        0.05, ge=0, le=1, title="Least share", description="The share of all rows that a bin must hold."
    )
    min_events: int = Field(
        0, ge=0, title="Least events", description="The rows of the event class that a bin must hold."
    )
    monotonic: Literal["none", "auto", "increasing", "decreasing"] = Field(
        "none",
        title="Trend",
        description="Make the event rate, or the mean, move one way only. Automatic takes the better way.",
    )
    min_category_rows: int | None = Field(
        None,
        ge=1,
        title="Rare categories",
        description="Categories with fewer rows are pooled. By default 1% of the rows, and at most 50.",
    )
    cuts: dict[str, tuple[Cut, ...]] = Field(
        {}, title="Cuts", description="Your own cuts for a column. They overrule the method and its limits."
    )
    woe_sign: Literal["events", "non_events"] = Field(
        "events",
        title="Positive WoE",
        description="Which class makes a bin's weight of evidence positive when the bin is rich in it.",
    )

    @property
    def sign(self) -> int:
        return 1 if self.woe_sign == "events" else -1

    def least_rows(self, n_rows: int) -> int:
        """The rows that a bin must hold."""
        return max(1, ceil(self.min_share * n_rows - 1e-9))  # 0.07 * 100 is a little over 7

    def rare_below(self, n_rows: int) -> int:
        return self.min_category_rows or min(50, ceil(n_rows / 100))
