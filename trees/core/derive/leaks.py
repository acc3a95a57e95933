"""How a derived column can carry the answers into a model."""

from collections.abc import Iterator

from trees.core.base.errors import listed
from trees.core.base.i18n import _
from trees.core.data.provenance import Use
from trees.core.data.sample import Sample
from trees.core.data.table import Column, Table
from trees.core.derive.recipes import recipe_of
from trees.core.derive.steps import Binned


def leak_notes(training: Sample) -> Iterator[str]:
    recipes = {column.name: recipe for column in training.table if (recipe := recipe_of(column))}
    if copies := [name for name, recipe in recipes.items() if recipe.reads(training.target.name)]:
        yield _("Likely leak: the target was used to derive {columns}.").format(columns=listed(copies))


def binned_steps(table: Table) -> Iterator[tuple[Column, Binned]]:
    for column in table:
        if recipe := recipe_of(column):
            yield from ((column, step) for step in recipe.steps() if isinstance(step, Binned))


def uses_of(table: Table) -> set[Use]:
    """What shaped its columns, for a model that is validated on rows which their lineage has not seen."""
    uses: set[Use] = {("binning", "unknown") for column, _step in binned_steps(table) if not column.lineage}
    if lineage := table.lineage:
        uses |= {("binning", "training"), *lineage.uses}
    return uses
