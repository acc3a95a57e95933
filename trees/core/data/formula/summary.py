"""A formula's result in one line, for whoever is typing it."""

import numpy as np

from trees.core.base.errors import counted, listed
from trees.core.base.formatting import amount_text, date_text, percent_text
from trees.core.base.i18n import _
from trees.core.data.formula.nodes import Type
from trees.core.data.formula.parsing import Formula
from trees.core.data.table import Column, Table


def summary_of(formula: Formula, rows: Table, of: int) -> str:
    """`rows` are the first of a table that has `of` rows."""
    made = formula.evaluate(rows)
    blanks = int(made.blank.sum())
    said = [_values(formula, made, rows)] if blanks < rows.n_rows else []
    if blanks:
        said.append(_("Blank in {rows}.").format(rows=counted(blanks, "row")))
    if rows.n_rows < of:
        said.append(_("Counted on the first {rows}.").format(rows=counted(rows.n_rows, "row")))
    return " ".join(said)


def _values(formula: Formula, made: Column, rows: Table) -> str:
    if formula.type is Type.TRUTH:
        true = int(formula.holds(rows).sum())
        return _("True in {rows} ({share}).").format(
            rows=counted(true, "row"), share=percent_text(true / len(made))
        )
    if formula.type is Type.TEXT:
        return _("Gives {names}.").format(names=listed(made.categories[i] for i in made.commonest(1000)[0]))
    show = date_text if formula.type is Type.DATE else amount_text
    low, middle, high = map(show, np.nanquantile(made.values, [0, 0.5, 1], method="lower"))
    if low == high:
        return _("Always {value}.").format(value=low)
    return _("From {low} to {high}, with a median of {middle}.").format(low=low, middle=middle, high=high)
