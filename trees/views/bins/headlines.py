"""The point of a binning, and of one column's bins, each in a sentence."""

from collections.abc import Sequence

import numpy as np
from django.utils.translation import gettext as _

from trees.core.base.errors import paragraph
from trees.core.base.formatting import clipped
from trees.core.binning.judged import Judged
from trees.core.models.bins.model import shown_labels
from trees.templatetags.figures import amount, percent

_LEAST_SHARE = 0.01  # of the rows, for a bin to speak for its column
_LONGEST_LABEL = 80


def of_binning(ranked: Sequence[Judged]) -> str:
    target = ranked[0].training.target.name
    if strongest := next((column for column in ranked if not column.is_noise), None):
        said = _("“{column}” says the most about {target}.").format(column=strongest.name, target=target)
        return paragraph(said, of_column(strongest))
    return _("No column says more about {target} than chance would.").format(target=target)


def of_column(column: Judged) -> str:
    """Of the training rows. Nothing where there is no rate, or it does not move."""
    table = column.training
    bins = np.flatnonzero(table.share >= _LEAST_SHARE)
    if table.rate is None or not len(bins) or not np.ptp(rates := table.rate[bins]):
        return ""
    if table.target.is_numeric:
        write, said = amount, _("The mean runs from {low} in “{low_bin}” to {high} in “{high_bin}”.")
    else:
        write, said = percent, _("The event rate runs from {low} in “{low_bin}” to {high} in “{high_bin}”.")
    labels, low, high = shown_labels(column.binning), bins[rates.argmin()], bins[rates.argmax()]
    return said.format(
        low=write(table.rate[low]),
        low_bin=clipped(labels[low], _LONGEST_LABEL),
        high=write(table.rate[high]),
        high_bin=clipped(labels[high], _LONGEST_LABEL),
    )
