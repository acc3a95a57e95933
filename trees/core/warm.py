"""Compiling or loading every kernel before a user waits for it."""

from typing import get_args

import numpy as np
import pyarrow as pa

from trees.core.binning import BinParams, fit_bins, transform
from trees.core.data.roles import Roles
from trees.core.data.table import Column, Kind, Table
from trees.core.tree.algorithms import ALGORITHMS
from trees.core.tree.params import TreeParams
from trees.core.tree.report import fit_and_report
from trees.core.validation import Validation, divide


def warm_up() -> None:
    rows = np.arange(120)
    table = Table.of(
        [
            Column("many", Kind.NUMBER, np.where(rows % 10, np.sqrt(rows), np.nan)),
            Column("few", Kind.NUMBER, rows % 3.0),
            Column.of_text("category", pa.array(["a", "b", "c", "d"] * 30)),
            Column("y", Kind.NUMBER, 1.0 * (rows % 80 > 50)),
        ]
    )
    parts = divide(table, Roles.of(target="y"), Validation.of())
    fit_and_report(parts, TreeParams.of(missing="commonest"))
    for name in ALGORITHMS:
        fit_and_report(parts, TreeParams.of(algorithm=name))
    for method in get_args(BinParams.model_fields["method"].annotation):
        for trend in ("none", "auto"):
            transform(fit_bins(parts.training, BinParams.of(method=method, monotonic=trend)), table)
