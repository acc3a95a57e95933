"""Which rows a date or sample column marks for training, and how the others are described."""

import numpy as np

from trees.core.base.errors import RulewoodError, listed, unknown
from trees.core.base.formatting import DAY
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.table import Array, Column

_TRAINING_LABELS = {"train", "training", "dev", "develop", "development", "learn", "训练", "训练集", "建模"}


def earlier_rows(column: Column, known: Array, share: float) -> tuple[Array, str]:
    """Train up to the whole day (or number, such as 202403) that leaves closest to `share` of the rows."""
    unit = DAY if column.kind is Kind.DATE else 0
    periods = np.floor(column.values / unit) * unit if unit else column.values
    distinct, rows = np.unique(periods[known], return_counts=True)
    if len(distinct) < 2:
        return known, ""
    last = int(np.abs(np.cumsum(rows)[:-1] / rows.sum() - (1 - share)).argmin())
    return periods <= distinct[last], _("the rows with {column} from {value}").format(
        column=column.name, value=column.feature.show(distinct[last + 1])
    )


def labelled_rows(column: Column, training_label: str | None) -> tuple[Array, str]:
    values = np.unique(column.values[~column.blank])
    labels = [column.feature.show(v) if column.kind.ordered else column.categories[v] for v in values]
    if training_label is None:
        if len(found := [name for name in labels if name.casefold() in _TRAINING_LABELS]) != 1:
            raise RulewoodError(
                _(
                    "Give the training label: which value of “{column}” marks the training rows? It has "
                    "{names}."
                ).format(column=column.name, names=listed(labels))
            )
        training_label = found[0]
    if training_label not in labels:
        raise unknown("label", training_label, labels)
    description = _("the rows whose {column} is not “{training_label}”").format(
        column=column.name, training_label=training_label
    )
    return column.values == values[labels.index(training_label)], description
