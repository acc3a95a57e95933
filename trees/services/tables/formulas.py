"""Formulas on a stored table, as its editor needs them."""

from dataclasses import dataclass

from trees import storage
from trees.core.data.features import Kind
from trees.core.data.formula import Formula, Type, parse
from trees.core.data.formula.summary import summary_of
from trees.core.data.roles import with_roles
from trees.core.data.table import Table
from trees.models import Snapshot
from trees.services.tables import snapshots

PREVIEW_ROWS = 10_000
MOST_OFFERED = 200  # categories of one column


@dataclass(frozen=True)
class Trial:
    formula: Formula
    summary: str


def parsed(snapshot: Snapshot, text: str, wanted: Type | str | None = None) -> Formula:
    """Against the table's columns with all their categories, and its special codes and orders."""
    return parse(text, with_roles(_named_in(snapshot, text), snapshot.dataset.roles), wanted)


def tried(snapshot: Snapshot, text: str, wanted: Type | str | None = None) -> Trial:
    formula = parsed(snapshot, text, wanted)
    rows = snapshots.rows_of(
        snapshot, 0, PREVIEW_ROWS, formula.columns or snapshots.outline(snapshot).names[:1]
    )
    return Trial(formula, summary_of(formula, rows, of=snapshot.rows))


def categories(snapshot: Snapshot, name: str) -> list[str]:
    """The commonest first."""
    if snapshots.outline(snapshot)[name].kind.ordered:
        return []
    (column,) = snapshots.rows_of(snapshot, 0, PREVIEW_ROWS, [name])
    return [column.categories[place] for place in column.commonest(MOST_OFFERED)[0]]


def _named_in(snapshot: Snapshot, text: str) -> Table:
    """The outline has no categories, so those that the text may name are read whole, once."""
    folded = text.casefold()

    def filled(name: str) -> Table:
        def load() -> Table:
            return Table(tuple(c.take(slice(0)) for c in snapshots.columns_of(snapshot, [name])), 0)

        return storage.kept(("categories", snapshot.pk, name), load, lambda t: 100 * len(t[name].categories))

    columns = (
        filled(c.name)[c.name] if c.kind is Kind.CATEGORY and c.name.casefold() in folded else c
        for c in snapshots.outline(snapshot)
    )
    return Table(tuple(columns), 0)
