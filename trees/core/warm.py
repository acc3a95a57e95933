"""Compiling or loading kernels before a user waits for them, by doing a little of each kind of work.

`python -m trees.core.warm` compiles them all.
"""

from contextlib import suppress
from typing import get_args

import numpy as np
import pyarrow as pa

from trees.core.base.processes import give_way
from trees.core.binning import BinParams, fit_bins, transform
from trees.core.data.features import Kind
from trees.core.data.roles import Roles
from trees.core.data.table import Column, Table
from trees.core.engine.jit import cache_mark
from trees.core.rulesets.goal import PolicyParams
from trees.core.rulesets.policy import find_policy
from trees.core.scorecard.fit import find_card
from trees.core.scorecard.params import CardParams
from trees.core.tree.algorithms import ALGORITHMS
from trees.core.tree.params import TreeParams
from trees.core.tree.report import fit_and_report
from trees.core.validation import Parts, Validation, divide


def warm_up() -> None:
    """The kernels that first jobs most often need come first."""
    parts = _parts()
    fit_and_report(parts, TreeParams.of(algorithm="guided"))
    grow_a_tree()
    find_policy(parts.training, PolicyParams.of())
    find_card(parts.training, CardParams.of())
    for method in get_args(BinParams.model_fields["method"].annotation):
        for trend in ("none", "auto"):
            transform(fit_bins(parts.training, BinParams.of(method=method, monotonic=trend)), _table())
    for name in ALGORITHMS:
        fit_and_report(parts, TreeParams.of(algorithm=name))
    with suppress(OSError):  # then a server looks again at every start
        cache_mark().touch()


def grow_a_tree() -> None:
    fit_and_report(_parts(), TreeParams.of(missing="commonest"))


def _parts() -> Parts:
    return divide(_table(), Roles.of(target="y"), Validation.of())


def _table() -> Table:
    rows = np.arange(120)
    return Table.of(
        [
            Column("many", Kind.NUMBER, np.where(rows % 10, np.sqrt(rows), np.nan)),
            Column("few", Kind.NUMBER, rows % 3.0),
            Column.of_text("category", pa.array(["a", "b", "c", "d"] * 30)),
            Column("y", Kind.NUMBER, 1.0 * (rows % 80 > 50)),
        ]
    )


if __name__ == "__main__":
    give_way()  # as workers do, and no further, since they may be waiting for it
    warm_up()
