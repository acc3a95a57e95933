"""`rulewood compare`, beside a pandas recount."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from tests.core.swap.test_swap import Case, applications
from tests.test_commands import rulewood  # noqa: F401
from trees.core.export import export


@pytest.fixture
def frame(tmp_path):
    frame = applications(rows=600).round(3).astype({"bad": "Int64"})
    frame["past"] = np.where(frame.y > 0.7, "R", "A")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    case = Case(frame)
    for name, rule in {"a": ("y", 0.7, "reject"), "b": ("x", 0.8, "decline")}.items():
        (tmp_path / f"{name}.json").write_text(export(case.rules(rule), "json"), encoding="utf-8")
    return frame


def test_the_cells_equal_a_recount(rulewood, frame):  # noqa: F811
    report = json.loads(
        rulewood("compare", "a.json", "b.json", "--json", "rows.csv", "--amount", "loan").stdout
    )
    sides = [np.where(frame.y > 0.7, "reject", "accept"), np.where(frame.x > 0.8, "decline", "accept")]
    expected = {
        pair: (len(rows), rows.bad.sum(), rows.loan.sum(), rows.bad.isna().sum())
        for pair, rows in frame.groupby(sides)
    }
    figures = "rows", "events", "amount", "unknown"
    assert {(cell["a"], cell["b"]): tuple(map(cell.get, figures)) for cell in report["cells"]} == expected
    assert report["sets"]["swapped_in"]["rows"] == expected["reject", "accept"][0]


def test_a_formula_with_a_population_and_payoffs(rulewood, frame):  # noqa: F811
    money = "--weight", "w", "--payoff", "accept=-loan; 0.1 * loan", "decline=0; 0"
    asked = (
        "b.json",
        "rows.csv",
        "--champion-formula",
        "y > 0.7",
        "--exclude",
        "age < 30",
        "--on-top",
        "--retire",
        *money,
    )
    out = frame[(frame.age >= 30) & (frame.y <= 0.7) & (frame.x > 0.8)]
    saved = -(out.w * out.loan * out.bad.map({1: -1, 0: 0.1})).sum()
    report = json.loads(rulewood("compare", *asked, "--json").stdout)
    assert report["differences"]["profit"]["change"] == pytest.approx(saved)
    assert report["retiring"][0]["profit_change"] == pytest.approx(-saved)
    assert f"swaps in 0 rows and swaps out {len(out)} rows" in rulewood("compare", *asked).stdout


def test_a_column_is_asked_about_and_no_target_is_needed(rulewood, frame, tmp_path):  # noqa: F811
    frame.drop(columns="bad").to_csv(tmp_path / "new.csv", index=False)
    asked = "compare", "b.json", "new.csv", "--champion-column", "past", "--json"
    done = rulewood(*asked)
    assert "Say which of “A”, “R” mean decline. Use --champion-declines." in done.stderr
    assert json.loads(done.stdout)["sets"] == {}
    into = json.loads(rulewood(*asked, "--champion-declines", "R").stdout)["sets"]["swapped_in"]
    rows = ((frame.y > 0.7) & (frame.x <= 0.8)).sum()
    assert (into["rows"], into["unknown"], into["events"]) == (rows, rows, None)
    assert "Did you mean “loan”" in rulewood(*asked, "--amount", "lone", status=1).stderr


def test_a_swap_sets_rows_are_listed(rulewood, frame):  # noqa: F811
    done = rulewood("compare", "a.json", "b.json", "rows.csv", "--cell", "swapped_out")
    assert (
        pd.read_csv(io.StringIO(done.stdout)).x.tolist()
        == frame[(frame.y <= 0.7) & (frame.x > 0.8)].x.tolist()
    )
