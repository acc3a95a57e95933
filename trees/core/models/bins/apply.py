"""Putting rows into fitted bins."""

from dataclasses import replace
from typing import Any, Literal, cast, get_args

import numpy as np
import pyarrow as pa

from trees.core.base.errors import unknown
from trees.core.base.threads import in_parallel
from trees.core.data.features import Kind
from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import Array, Column, Table
from trees.core.models.bins.figures import bin_table
from trees.core.models.bins.model import BinSet, Term
from trees.core.models.protocol import Cell
from trees.core.stats.woe import woe_of

BinOutput = Literal["woe", "label", "index"]


def bin_indexes(binning: Term, table: Table) -> Array:
    """Each row's bin, as a position in `binning.labels`."""
    return binning.assign(table)


def count_bins(binning: Term, sample: Sample) -> Counts:
    """Any sample's rows counted in these bins."""
    return sample.count(bin_indexes(binning, sample.table), len(binning.labels))


def recounted(bins: BinSet, sample: Sample) -> BinSet:
    """With the counts and WoE of these rows."""

    def again(term: Any) -> Any:
        counts = count_bins(term, sample)
        woe = woe_of(counts, sample.target, term.woe_sign)
        return replace(term, counts=counts, woe=woe)

    return BinSet(sample.target, tuple(map(again, bins.binnings)), tuple(map(again, bins.crosses)))


def transform(binset: BinSet, table: Table, output: BinOutput = "woe") -> Table:
    """Each binned column under its own name, and then each cross: labels, indexes from 0, or WoE.

    Only two classes have a WoE. For a numeric target "woe" gives the bin's mean (the overall mean for an
    empty bin), and for any other the bin's index.
    """
    check_output(output)

    def binned(binning: Term) -> Column:
        name, bins = binning.title, bin_indexes(binning, table)
        cells = cells_of(binning, binset.target, output)
        if output == "label":
            return Column.of_codes(name, pa.array(cells, pa.large_string()), bins)
        return Column(name, Kind.NUMBER, np.array(cells, float)[bins])

    columns = in_parallel(binned, binset.decisions(), table.n_rows * len(binset.decisions()))
    return Table(tuple(columns), table.n_rows)


def cells_of(binning: Term, target: Target, output: BinOutput) -> list[Cell]:
    """What each bin turns into."""
    if output == "label":
        return [*binning.labels]
    numbers = _numbers(binning, target) if output == "woe" else None
    return [*map(float, range(len(binning.labels)) if numbers is None else numbers)]


def _numbers(binning: Term, target: Target) -> Array | None:
    if not target.is_numeric:
        return binning.woe
    table = bin_table(binning, target)
    return np.where(table.empty, table.total.rates(target)[0, 0], binning.counts.rates(target)[:, 0])


def check_output(output: str) -> BinOutput:
    if output not in get_args(BinOutput):
        raise unknown("output", str(output), get_args(BinOutput))
    return cast(BinOutput, output)
