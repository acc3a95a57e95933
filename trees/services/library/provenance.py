"""Following rows from one model or table to the next. `Provenance.untouched` then judges the result."""

from dataclasses import replace

import numpy as np

from trees import storage
from trees.core.data.overlap import NOWHERE, places_in
from trees.core.data.provenance import Lineage, Provenance, Rows, Use
from trees.core.data.table import Array, Table
from trees.core.derive.leaks import binned_steps
from trees.core.derive.steps import Binned
from trees.core.validation import Validation
from trees.models import Revision, Snapshot, Team
from trees.services.library.source import Source


def of_fit(source: Source) -> Provenance:
    """Of a model that is learned on a source's training rows."""
    parts, uses = source.parts(), list[Use]()
    if {*source.roles.ignore} & {*source.snapshot.dataset.screened_out}:
        screened = Source(source.snapshot, source.roles, Validation.of())
        uses.append(("choosing", _meeting(screened, source)))
    for _column, step in binned_steps(parts.training.table) if source.second else ():
        if (binning := _revision(step, source.snapshot.dataset.team)) and binning.snapshot:
            uses.append(("binning", _meeting(Source.of(binning), source)))
    return parts.provenance.plus(*uses)


def borrowed(theirs: Provenance, origin: Source | None, source: Source) -> list[Use]:
    """What rules bring with them, when they were learned on `origin` and are measured on `source`."""
    if origin is None:
        return [("borrowing", "unknown")]
    trained, tested = (_places(source, one) for one in (origin.snapshot, origin.second or origin.snapshot))
    if (trained == NOWHERE).all() and (tested == NOWHERE).all():
        return [("borrowing", "training")]
    is_fresh = (
        NOWHERE in tested
        and not np.isin(tested[source.parts().tested_rows], origin.parts().tested_rows).any()
    )
    touches = (use for use in theirs.touches if not is_fresh or use[1] == "unknown")
    return [("borrowing", _meeting(origin, source)), *touches]


def learned_by(learner: Source, tested: Source) -> Array:
    """For each row that tests one source, whether another learns from it."""
    places = _places(tested, learner.snapshot)[tested.parts().tested_rows]
    if (places == NOWHERE).all():
        return np.zeros(len(places), bool)
    return np.isin(places, learner.parts().training_rows)


def lineage_on(table: Table, binning: Revision | None) -> Lineage:
    """Of the columns that a binning makes of a table's."""
    seen = np.zeros(table.n_rows, bool)
    if binning is None or binning.snapshot is None:
        return Lineage(seen, frozenset({("binning", "unknown")}))
    source = Source.of(binning)
    places = places_in(table, own := _table(source))
    if (places != NOWHERE).any():
        seen = np.isin(places, source.parts().training_rows)
        seen |= own.lineage.seen[places] & (places != NOWHERE) if own.lineage else False
    elif not source.second or (places_in(table, _tested_table(source)) == NOWHERE).all():
        return Lineage(seen)
    return Lineage(seen, frozenset(binning.provenance.touches))


def step_lineage(table: Table, step: Binned, team: Team) -> Lineage:
    return lineage_on(table, _revision(step, team))


def carried(before: Table, after: Table) -> Table:
    """A table that was read or derived again keeps the lineage of the columns that it had."""
    if not (earlier := {column.name: column.lineage for column in before if column.lineage}):
        return after
    if before.n_rows != after.n_rows:
        earlier = dict.fromkeys(earlier, lineage_on(after, None))
    return after.with_columns(
        replace(column, lineage=earlier.get(column.name, column.lineage)) for column in after
    )


def _revision(step: Binned, team: Team) -> Revision | None:
    model, _colon, number = step.learned_on.partition(":")
    return (
        Revision.objects.filter(model__pk=model, model__team=team, number=number).first() if number else None
    )


def _table(source: Source) -> Table:
    return storage.table_of(source.snapshot)


def _tested_table(source: Source) -> Table:
    return storage.table_of(source.second or source.snapshot)


def _meeting(learner: Source, tested: Source) -> Rows:
    """Whether the rows that one learned from are among those that test the other."""
    return "validation" if learned_by(learner, tested).any() else "training"


def _places(source: Source, other: Snapshot) -> Array:
    """Where each row of the table that tests a source is in another, such as an earlier version."""
    own = source.second or source.snapshot
    return storage.kept(
        ("places", own.pk, other.pk),
        lambda: places_in(storage.table_of(own), storage.table_of(other)),
        lambda found: found.nbytes,
    )
