"""The options of a binning."""

from datetime import date
from math import ceil
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from trees.core.base.settings import SHARE, Settings
from trees.core.data.cuts import typed_cut
from trees.core.data.features import Kind

MAX_BINS = 100
USUAL_SIGNIFICANCE = 0.05
_TEACHING_ROWS = 100


def _date_as_seconds(cut: Any) -> Any:
    if isinstance(cut, date | np.datetime64):
        cut = str(cut)
    if isinstance(cut, str) and cut[4:5] == cut[7:8] == "-":
        return typed_cut(cut, Kind.DATE)
    return cut


Cut = Annotated[float, BeforeValidator(_date_as_seconds)]


class BinParams(Settings):
    method: Literal["tree", "optimal", "mdl", "chimerge", "quantile", "width"] = Field(
        "tree",
        title="Method",
        description="A one-column tree, the highest IV, minimum description length, merging by chi-square,"
        " equal frequency or equal width.",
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
        title="Maximum bins",
        description="Bins for blanks, special codes and new categories come on top.",
    )
    min_share: Annotated[float, SHARE] = Field(
        0.05, ge=0, le=1, title="Minimum bin size", description="The share of all rows that a bin must hold."
    )
    min_events: int = Field(
        0,
        ge=0,
        title="Minimum events in a bin",
        description="The rows of the event class that a bin must hold.",
    )
    enough_events: bool = Field(
        False,
        title="Set minimum events automatically",
        description="From 10 to 30 a bin, by how many there are. "
        "Too few blanks to judge join an average bin.",
    )
    monotonic: Literal["none", "auto", "auto_turn", "increasing", "decreasing", "peak", "valley"] = Field(
        "none",
        title="Monotonic trend",
        description="Make the event rate, or the mean, move one way only, or turn once. Automatic takes the "
        "better way.",
    )
    significance: float | None = Field(
        None,
        gt=0,
        lt=1,
        title="Merge above p-value",
        description="Neighbours stay apart only if a chi-square test tells them apart. Empty merges none, "
        "and for ChiMerge means 0.05.",
    )
    many_values: Literal["judge", "keep"] = Field(
        "judge",
        title="Columns with many values",
        description="A tested column gets a single bin unless it says more than chance would.",
    )
    min_category_rows: int | None = Field(
        None,
        ge=1,
        title="Minimum rows in a category",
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

    @classmethod
    def recommended(cls, n_rows: int) -> "BinParams":
        """What the browser starts from. A teaching table is too small for any test, and keeps every cut."""
        if n_rows < _TEACHING_ROWS:
            return cls()
        return cls(monotonic="auto_turn", enough_events=True, significance=USUAL_SIGNIFICANCE)

    @property
    def is_baseline(self) -> bool:
        """Whether its method ignores the target."""
        return self.method in ("quantile", "width")

    @property
    def sign(self) -> int:
        return 1 if self.woe_sign == "events" else -1

    def signed(self, sign: int) -> "BinParams":
        """For bins that are to stand beside others of this sign."""
        return self.replace(woe_sign="events" if sign > 0 else "non_events")

    def least_rows(self, n_rows: int) -> int:
        """The rows that a bin must hold."""
        return max(1, ceil(self.min_share * n_rows - 1e-9))  # 0.07 * 100 is a little over 7

    def events_enough(self, n_events: int) -> int:
        """What `enough_events` asks of a bin. It always leaves room for four."""
        return min(30, max(10, n_events // 50), n_events // 4) if self.enough_events else 0

    def rare_below(self, n_rows: int) -> int:
        return self.min_category_rows or min(50, ceil(n_rows / 100))
