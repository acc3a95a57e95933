"""Random formulas and tables, and a model that shows a derived column's every value."""

import re
from datetime import datetime
from decimal import Decimal
from itertools import pairwise
from math import inf, nextafter

import numpy as np
import pyarrow as pa

from tests.core.export.models import sample_of
from trees.core.data.conditions import Condition
from trees.core.data.features import Kind
from trees.core.models.bins.model import Binning, BinSet

POOLS = {
    "n": [0, 1, 2, 3, -3, 7, 1000, -999, 3_000_000_000, None],
    "x": [0.0, 0.5, 1.5, 2.5, -2.5, 0.1, 0.125, 2.675, -1.0, 800.0, 1e-7, 123456.789, None],
    "月 收入": [Decimal("0.10"), Decimal("12.35"), Decimal("-7.50"), Decimal("0.00"), None],
    "city": ["Oslo", "oslo", "d'or", "北京", "x\\y", " R & D ", "", None],
    "born": ["Oslo", "北京", "null", None],
    "owns": [True, False, None],
    "opened": [
        *(datetime(2024, 2, 29, 23, 59, 59), datetime(2024, 3, 1), datetime(1969, 12, 31, 5, 30)),
        *(datetime(1900, 3, 1), datetime(2000, 12, 31, 12), datetime(2023, 1, 1), None),
    ],
    "closed": [datetime(2024, 3, 31).date(), datetime(2100, 2, 28).date(), None],
}
_SHAPES = {
    "N": "(N + N)|(N - N)|(N * N)|(N / N)|(N / N)|(-N)|ABS(N)|FLOOR(N)|CEIL(N)|ROUND(N)"
    "|ROUND(N, 2)|ROUND(N, -1)"
    "|SQRT(N)|MOD(N, N)|LEAST(N, N, N)|GREATEST(N, N)|COALESCE(N, N)|NULLIF(N, N)|IF(B, N, N)|(B + 1)"
    "|CASE WHEN B THEN N WHEN B THEN N END|YEAR(D)|QUARTER(D)|MONTH(D)|DAY(D)|WEEKDAY(D)|HOUR(D)|(D - D)"
    "|MONTHS_BETWEEN(D, D)",
    "B": "(N < N)|(N <= N)|(N = N)|(N <> N)|(N BETWEEN N AND N)|(N IN (0, 1, 2.5))|(B AND B)|(B OR B)|(NOT B)"
    "|(N IS NULL)|(S IS NULL)|(B IS NULL)|(S = S)|(S IN ('Oslo', ' R & D '))|(D > D)|(D <= '2024-02-29')"
    "|COALESCE(B, B)",
    "S": "IF(B, S, S)|COALESCE(S, S)|CASE WHEN B THEN S END|NULLIF(S, 'Oslo')",
    "D": "(D + N)|DATE(D)|LEAST(D, D)|COALESCE(D, D)|IF(B, D, D)",
}
_LEAVES = {
    "N": ["n", "n", "x", "x", '"月 收入"', "2", "0", "0.1", "(-3)"],
    "B": ["owns", "(x > 1)", "(city = 'd''or')"],
    "S": ["city", "born", "city", "'Oslo'", "'a < b'"],
    "D": ["opened", "opened", "closed"],
}
_TARGET = sample_of({"x": [1, 2, 3], "y": ["a", "b", "c"]}).target


def random_formula(random, kind, depth):
    if depth == 0:
        return random.choice(_LEAVES[kind])
    shape = random.choice(_SHAPES[kind].split("|"))
    return re.sub(r"\b[NBSD]\b", lambda hole: random_formula(random, hole[0], random.randrange(depth)), shape)


def random_rows(random, n_rows):
    return pa.table(
        {
            name: [*pool, *random.choices(pool, k=n_rows)][:n_rows][:: random.choice([1, -1])]
            for name, pool in POOLS.items()
        }
    )


def showing(columns, slack=0.0):
    """Bins in which each of the columns' values is alone, to the last digit or else within `slack` of it."""
    return BinSet(_TARGET, tuple(_apart(column, slack) for column in columns))


def _apart(column, slack):
    name = column.name
    if column.kind.ordered:
        values = np.unique(column.values[~column.blank]).tolist()
        ends = {end for v in values for end in (nextafter(v - abs(v) * slack, -inf), v + abs(v) * slack)}
        if column.kind is Kind.DATE:
            ends = {end for v in values for end in (v - 1, v)}
        ends = {-1e-300 if end == nextafter(0, -1) else end for end in ends}
        conditions = [Condition.of(name, span) for span in pairwise([-inf, *sorted(ends), inf])]
    else:
        conditions = [Condition.of(name, include=[category]) for category in column.categories]
        conditions.append(Condition.of(name, (-inf, inf), exclude=column.categories))
    conditions.append(Condition.of(name, blank=True))
    labels = tuple(f"bin {number}" for number in range(len(conditions)))
    counts = sample_of({"x": [1, 2, 3], "y": ["a", "b", "c"]}).count(np.zeros(3, int), len(labels))
    return Binning(column.feature, tuple(conditions), labels, counts, None)
