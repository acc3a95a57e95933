"""The waterfall of a table's or a model's population, and changing a table's."""

import numpy as np
from django.db import transaction
from django.utils.translation import get_language

from trees import storage
from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.data.population import first_holding
from trees.core.data.role_edits import for_other_table, with_exact_population
from trees.core.data.roles import Roles, with_roles
from trees.core.data.table import Array, Table
from trees.core.explore.waterfall import Waterfall, waterfall
from trees.models import Dataset, Revision, Snapshot, User
from trees.services.library import changes
from trees.services.library.source import Source
from trees.services.money import Ledger
from trees.services.tables import snapshots
from trees.services.tables.roles import set_roles


def waterfall_of(snapshot: Snapshot, roles: Roles) -> Waterfall:
    key = ("population", snapshot.pk, roles.model_dump_json(), get_language())
    return storage.kept(key, lambda: waterfall(storage.table_of(snapshot), roles), lambda _found: 20_000)


def of_model(revision: Revision) -> Waterfall | None:
    """As it was fitted, whatever the table's is now, but with the present money."""
    if not (source := _source_of(revision)):
        return None
    return waterfall_of(source.snapshot, (Ledger.of(source) or source).roles)


def tested_by(revision: Revision) -> list[Feature]:
    """The columns that its exclusions need."""
    if not (source := _source_of(revision)):
        return []
    return [
        column.feature for column in storage.table_of(source.snapshot).select(source.roles.excluding_columns)
    ]


def rows_in(table: Table, revision: Revision) -> tuple[Array, list[str]]:
    """The scored rows that a report can compare with the model's own, and notes on the others."""
    every = np.arange(table.n_rows)
    if not (source := _source_of(revision)):
        return every, []
    own = storage.table_of(source.snapshot)
    roles, notes = for_other_table(source.roles, own, table)
    seen = with_roles(table, dict(roles))
    try:
        formulas = [one.parsed(seen) for one in roles.exclusions]
    except RulewoodError as error:  # which is no reason to withhold the scores
        return every, [str(error)]
    kept = np.flatnonzero(first_holding(formulas, seen) == len(formulas))
    if not len(kept):
        return every, [*notes, _("The model’s exclusions take every row, so all of them are monitored.")]
    if excluded := table.n_rows - len(kept):
        said = _("The model’s exclusions take {rows}. They are left out of the monitor.")
        notes.append(said.format(rows=counted(excluded, "row")))
    return kept, notes


def _source_of(revision: Revision) -> Source | None:
    """None if it has no rows here, or was fitted on all of them."""
    source = Source.of(revision) if revision.snapshot else None
    return source if source and source.roles.has_population else None


def checked(snapshot: Snapshot, roles: Roles) -> Roles:
    """With its formulas' columns spelled exactly, which is how they are found again."""
    return with_exact_population(roles, storage.table_of(snapshot)) if roles.has_population else roles


def change(dataset: Dataset, roles: Roles, *, user: User) -> None:
    """A population that nothing could be fitted on does not become the table's."""
    snapshot = snapshots.current_of(dataset)
    roles = checked(snapshot, roles)
    if problem := waterfall_of(snapshot, roles).problem:
        raise RulewoodError(problem)
    with transaction.atomic():
        set_roles(dataset, roles)
        changes.record(dataset, _("Changed the population"), user=user)
