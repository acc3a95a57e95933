"""One case that somebody typed, as a table."""

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa

from trees.core.data.conditions import Value
from trees.core.data.features import Feature
from trees.core.data.table import Column, Table


def case_table(features: Iterable[Feature], case: Mapping[str, Value | None]) -> Table:
    """Of one row. A column that the case lacks is blank."""
    return Table(tuple(_column(feature, case.get(feature.name)) for feature in features), 1)


def _column(feature: Feature, value: Value | None) -> Column:
    if feature.kind.ordered:
        return Column(feature.name, feature.kind, np.array([value], float), notation=feature.notation)
    return Column.of_text(feature.name, pa.array([value], pa.large_string()), notation=feature.notation)
