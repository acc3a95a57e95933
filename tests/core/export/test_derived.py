"""Exports compute derived columns from the raw ones, just as the app does."""

from dataclasses import replace
from random import Random

import pyarrow as pa
import pytest

from tests.core.export.formulas import random_formula, random_rows, showing
from trees.core.data.formula import FormulaError
from trees.core.data.frames import table_of
from trees.core.data.table import Table
from trees.core.derive import Calculated, derive
from trees.core.export import DIALECTS, export
from trees.core.scoring import score


def table_from(rows):
    frame = rows.to_pandas(date_as_object=False)
    if "owns" in frame:
        frame = frame.astype({"owns": "boolean", "月 收入": float})
    return Table.of(replace(c, special=(-999.0,)) if c.name == "n" else c for c in table_of(frame))


def calculated(table, formulas):
    return [derive(table, f"d{number}", Calculated(formula=text)) for number, text in enumerate(formulas)]


def agree(run, rows, columns, slack=0.0):
    model = showing(columns, slack)
    expected, found = score(model, Table.of(columns)).results.to_pydict(), run(model, rows)
    assert found.keys() == expected.keys()
    for column, (name, cells) in zip(columns, expected.items(), strict=True):
        wrong = [i for i, cell in enumerate(cells) if found[name][i] != cell]
        assert not wrong, (
            f"{column.notation.recipe['step']} is {column.texts()[wrong[0]]!r} in {cells[wrong[0]]}, "
            f"not {found[name][wrong[0]]}, at {rows.slice(wrong[0], 1).to_pylist()}"
        )


@pytest.mark.parametrize("seed", range(4))
def test_random_formulas_agree_with_the_app(run, seed):
    random = Random(seed)
    rows = random_rows(random, 30)
    table, columns = table_from(rows), []
    while len(columns) < 25:
        step = Calculated(formula=random_formula(random, random.choice("NNNNBBSD"), 4))
        try:
            columns.append(derive(table, f"d{len(columns)}", step))
        except FormulaError:  # it reads no column, or is too large
            continue
    agree(run, rows, columns)


def test_powers_and_logarithms_are_blank_where_they_have_no_answer(run):
    rows = random_rows(Random(0), 60)
    formulas = [
        "LN(x)",
        "LOG10(n)",
        "EXP(x)",
        "EXP(-x)",
        "EXP(n)",
        "POWER(x, n)",
        "POWER(n, x)",
        "POWER(x, 2)",
    ]
    formulas += ["x + LN(0)", "EXP(x / 2) * EXP(x / 2)", "n / EXP(x - 1500) + 1", "EXP(-x / 2) * EXP(-x / 2)"]
    formulas += ["FLOOR(LOG10(n))", "1 / (x * 1e305 * 1e3)", "x * 1e305 + x * 1.5e305", "opened + EXP(x)"]
    agree(run, rows, calculated(table_from(rows), formulas), slack=1e-12)


def chain(steps):
    rows = pa.table({"d0": [0.3, 0.6, 2.0, None]})
    table = table_from(rows)
    for step in range(steps):
        formula = Calculated(formula=f"IF(d{step} < 1, 3.9 * d{step} * (1 - d{step}), 1 / d{step})")
        table = Table.of([derive(table, f"d{step + 1}", formula)])
    return rows, [*table]


def test_formulas_on_formulas(run):
    agree(run, *chain(12))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_query_grows_only_in_step_with_its_formulas(dialect):
    short, long = (len(export(showing(chain(steps)[1]), "sql", dialect=dialect)) for steps in (6, 12))
    assert long < 4 * short
