"""Rules from formulas, beside pandas."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from trees.core.base.errors import RulewoodError
from trees.core.data.conditions import hits
from trees.core.data.formula.conjunctions import rule_in
from trees.core.data.frames import table_of

DAYS = pd.to_datetime(
    ["2024-03-30 00:00:00", "2024-03-31 00:00:00", "2024-03-31 23:59:59", "2024-04-01 00:00:00"]
)
ROWS = pd.DataFrame(
    product([-1, 2, 2.5, 3, 3.5, 7, np.nan], ["a", "b", "c", "new", None], DAYS), columns=["x", "kind", "day"]
)
FEATURES = [column.feature for column in table_of(ROWS[ROWS.kind != "new"])]
x, kind, day = ROWS.x, ROWS.kind, ROWS.day


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x > 2 and x <= 3.5", (x > 2) & (x <= 3.5)),
        ("x >= 3", x >= 3),
        ("3 > X", x < 3),
        ("x = 3", x == 3),
        ("x <> 3", x.notna() & (x != 3)),
        ("x between 2 and 3", x.between(2, 3)),
        ("x <= -1 or x is null", (x <= -1) | x.isna()),
        ("x in (2, 7) and kind = 'a'", x.isin([2, 7]) & (kind == "a")),
        ("kind not in ('a', 'b')", kind.isin(["c", "new"])),
        ("(kind = 'b' or kind is null) and x is not null", ((kind == "b") | kind.isna()) & x.notna()),
        ("day <= '2024-03-31'", day < "2024-04-01"),
        ("day >= '2024-03-31'", day >= "2024-03-31"),
        ("day < '2024-03-31'", day < "2024-03-31"),
    ],
)
def test_a_rule_takes_the_rows_that_its_formula_does(text, expected):
    assert hits(rule_in(text, FEATURES), FEATURES, table_of(ROWS)).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x > 2 or kind = 'a'", "single columns"),
        ("x * 2 > 3", "single columns"),
        ("1 = 1", "single columns"),
        ("x < 2 or x > 3", "only one range"),
        ("x > 3 and x < 2", "No value of “x”"),
        ("kind = 'd'", "“d”"),
        ("y > 1", "“y”"),
    ],
)
def test_what_is_no_rule_is_refused(text, cause):
    with pytest.raises(RulewoodError, match=cause):
        rule_in(text, FEATURES)
