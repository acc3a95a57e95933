"""How a derived column can carry the answers into a model's validation."""

import hashlib
from collections.abc import Iterator

import numpy as np

from trees.core.base.errors import listed
from trees.core.base.i18n import _
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.derive.recipes import recipe_of
from trees.core.derive.steps import Binned


def fingerprint(training: Sample, rows: Array) -> str:
    """The same only for the same training rows with the same answers."""
    return hashlib.sha256(np.concatenate([rows, training.y]).tobytes()).hexdigest()[:16]


def leak_notes(training: Sample, rows: Array, validation: str) -> Iterator[str]:
    """`validation` is "none", "table" for a second table, "kfold", or anything else for rows set apart."""
    recipes = {column.name: recipe for column in training.table if (recipe := recipe_of(column))}
    if copies := [name for name, recipe in recipes.items() if recipe.reads(training.target.name)]:
        yield _("Likely leak: the target was used to derive {columns}.").format(columns=listed(copies))
    learned = {
        name: {step.learned_on for step in recipe.steps() if isinstance(step, Binned)}
        for name, recipe in recipes.items()
    }
    if validation == "none" or not any(learned.values()):
        return
    own = set() if validation == "kfold" else {fingerprint(training, rows)}
    if seen := [name for name, on in learned.items() if ("" in on if validation == "table" else on - own)]:
        yield _(
            "The binning behind {columns} was not fitted to just these training rows. It may have seen the"
            " validation rows, so their figures may be too good. Use the same holdout or sample column for"
            " the binning and for this model."
        ).format(columns=listed(seen))
