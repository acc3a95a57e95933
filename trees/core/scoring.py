"""Applying a model to a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import IO

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError, counted, listed
from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.data.table import NEW_CATEGORY, Array, Table
from trees.core.data.whole_numbers import count_not_whole
from trees.core.derive import with_derived
from trees.core.export.reports.csv import write_table
from trees.core.models.protocol import (
    Decision,
    Logistic,
    Lookup,
    Model,
    Names,
    Reason,
    Sum,
    named_outputs,
)


@dataclass(frozen=True, eq=False)
class Scored:
    results: pa.Table  # named as in the SQL
    new_categories: dict[str, int]  # for each column that has any, the rows with a category new to the model
    groups: list[Array] = field(default_factory=list)  # for each decision, each row's rule or bin, from 0
    cautions: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return self.cautions + [
            _("“{name}” has a category that the model has not seen in {rows}.").format(
                name=name, rows=counted(rows, "row")
            )
            for name, rows in self.new_categories.items()
        ]


def score(model: Model, table: Table, columns: Iterable[str] = ()) -> Scored:
    """The table needs the model's used features or their sources. No result takes its names or `columns`."""
    table = with_derived(table, model.used_features)
    check_columns(model.used_features, table)
    groups = {decision: decision.assign(table) for decision in model.decisions()}
    outputs = named_outputs(model, [*table.names, *columns])
    places = 1 + max((one.place for one in outputs.values() if isinstance(one, Reason)), default=0)
    ranked = cache(lambda terms: _ranked(terms, groups, places))
    results = pa.table(
        {
            name: ranked(one.terms)[one.place] if isinstance(one, Reason) else _computed(one, groups)
            for name, one in outputs.items()
        }
    )
    used = model.used_features
    return Scored(results, new_categories(used, table), [*groups.values()], [*_not_whole(used, table)])


def _not_whole(features: Iterable[Feature], table: Table) -> Iterator[str]:
    """Words such as “0” and “1 or more” do not say where these rows went."""
    for feature in features:
        if feature.whole and (rows := count_not_whole(table[feature.name].values, feature.special)):
            yield _(
                "“{name}” was a count in training, and has a fraction or a negative number in {rows}. "
                "Those follow the exact cuts, which the exported code shows."
            ).format(name=feature.name, rows=counted(rows, "row"))


def _ranked(terms: Sequence[Lookup], groups: dict[Decision, Array], places: int) -> list[pa.Array]:
    """The reasons at the first places. A cell and its term's position make one key, and the highest stay."""
    highest = np.zeros((places, len(groups[terms[0].decision])), np.int32)
    for i, term in enumerate(terms):
        keys = (np.array(term.cells, np.int32) * len(terms) - i)[groups[term.decision]]
        for kept in highest:
            kept[:], keys = np.maximum(kept, keys), np.minimum(kept, keys)
    names = pa.array([term.name for term in terms], pa.large_string())
    return [names.take(pa.array(-keys % len(terms), mask=keys == 0)) for keys in highest]


def _computed(output: Lookup | Sum | Logistic, groups: dict[Decision, Array]) -> pa.Array:
    match output:
        case Lookup(cells=cells):
            kind = pa.large_string() if isinstance(cells[0], str) else None
            return pa.array(cells, kind).take(groups[output.decision])
        case Sum():
            return pa.array(output.of_rows(groups))
        case Logistic():
            odds = output.intercept + output.slope * output.total.of_rows(groups)
            return pa.array(1 / (1 + np.exp(-odds)))


def new_categories(features: Iterable[Feature], table: Table) -> dict[str, int]:
    categorical = (feature for feature in features if not feature.kind.ordered)
    new = {f.name: int(np.count_nonzero(table[f.name].coded_as(f) == NEW_CATEGORY)) for f in categorical}
    return {name: rows for name, rows in new.items() if rows}


def with_results(cells: pa.Table, scored: Scored) -> pa.Table:
    """A file's own cells, then the results."""
    names = [*cells.column_names, *map(Names(cells.column_names).add, scored.results.column_names)]
    return pa.table([*cells.columns, *scored.results.columns], names=names)


def write_csv(
    cells: pa.Table, scored: Scored, file: IO[bytes], *, bom: bool = False, exact: bool = False
) -> None:
    """Give a spreadsheet the `bom`, so that it reads UTF-8, and a program the `exact` cells."""
    write_table(with_results(cells, scored), file, bom=bom, exact=exact)


def check_columns(features: Iterable[Feature], table: Table) -> None:
    features = list(features)
    if missing := [feature.name for feature in features if feature.name not in table]:
        raise RulewoodError(
            _("The model needs columns that are not there: {names}.").format(names=listed(missing))
        )
    for feature in features:
        kind = table[feature.name].kind
        if kind is not feature.kind and (kind.ordered or feature.kind.ordered):
            raise RulewoodError(
                _("The model reads “{feature}” as a {expected}, but here it is a {kind}.").format(
                    feature=feature.name, expected=_(feature.kind), kind=_(kind)
                )
            )
