"""Exports compute derived columns from the raw ones, just as the app does."""

import json
from dataclasses import replace
from itertools import product
from math import inf
from random import Random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.core.export.formulas import random_formula, random_rows, showing
from tests.core.export.models import staircase
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, fit_bins
from trees.core.binning.cross import rule_bins
from trees.core.data.conditions import Condition
from trees.core.data.formula import FormulaError
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.data.table import Table
from trees.core.derive import Calculated, derive, recipe_of, to_be_supplied
from trees.core.derive.steps import Arithmetic, Binned, DatePart, Extract, Group, Missing
from trees.core.export import DIALECTS, export
from trees.core.ingest import read_for_scoring, read_table
from trees.core.models.rules.model import RuleSet
from trees.core.scoring import score
from trees.core.verify import Original, made_up_rows, verify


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
            f"{recipe_of(column).describe()} is {column.texts()[wrong[0]]!r} in {cells[wrong[0]]}, "
            f"not {found[name][wrong[0]]}, at {rows.slice(wrong[0], 1).to_pylist()}"
        )


@pytest.mark.parametrize("seed", range(3))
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


PEOPLE = [
    "name,zip,owns,age,debt,seen,y",
    '"Lee, Mr. A 12.5",00123,yes,25,0.5,2024-01-31 09:30:00,0',
    '"Wu, Mrs. B -3",00456,no,40,-1,2023-06-01 00:00:00,1',
    '" Ng,　Dr. C .5 ",00789,Yes,61,2.5,,1',
    "无名,00123,,,7,2022-12-31 23:59:59,0",
    ",,no,33,,2024-02-29 12:00:00,1",
]


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    """The file, and its table with a derived column of every kind."""
    (path := tmp_path_factory.mktemp("people") / "people.csv").write_text("\n".join(PEOPLE), encoding="utf-8")
    table = read_table(path).table
    table = Table.of(replace(c, special=(-1.0,)) if c.name == "debt" else c for c in table)

    def add(name, step):
        nonlocal table
        table = Table.of([*table, derive(table, name, step)])

    add("ratio", Arithmetic(column="debt", other="age"))
    add("no_debt", Missing(column="debt"))
    add("weekday", DatePart(column="seen", part="weekday"))
    add("region", Group(column="zip", groups={"00123": "north", "00456": "south"}))
    add("tenure", Group(column="owns", groups={"no": "N"}, others="Y"))
    sample = select(table, Roles(target="y")).sample
    bins = fit_bins(sample, BinParams(cuts={"ratio": (0.03,), "debt": (1,), "age": (30, 50)}))
    rule = (Condition.of("age", (-inf, 35)), Condition.of("region", include=["north"]))
    bins = bins.with_term(rule_bins(sample, rule, bins, "age × region"))
    for name, output in product(
        ("ratio", "debt", "region", "owns", "age × region"), ("label", "woe", "index")
    ):
        alone = json.loads(export(bins.only([name]), "json"))
        add(f"{name} {output}", Binned(column=name, output=output, bins=alone))
    add("mixed", Calculated(formula='IF(tenure AND no_debt = \'no\', "ratio woe" * weekday, "debt index")'))
    return path, table


def raw(path):
    """As pandas loads it: the codes lose their zeros."""
    return pa.table(pd.read_csv(path, parse_dates=["seen"]).astype({"zip": "Int64"}))


def test_every_other_kind_of_step_is_computed(run, people):
    path, table = people
    agree(run, raw(path), [column for column in table if column.notation.recipe])


def test_an_export_may_be_given_its_derived_columns(sqlite, people):
    model = showing([people[1]["ratio"]])
    found = sqlite.run(export(model, "sql", derived="supply"), pa.table({"ratio": [0.02, None]}))
    assert found == {"ratio_bin": ["bin 1", model.binnings[0].labels[-1]]}
    assert '<DataField name="ratio"' in export(model, "pmml", derived="supply")
    exec(export(model, "python", derived="supply"), module := {})
    assert (module["INPUTS"], module["DERIVED"].keys()) == (["ratio"], {"ratio"})
    with pytest.raises(RulewoodError, match="suply"):
        export(model, "sql", derived="suply")


def test_a_stale_derived_column_beside_its_sources_is_passed_over(run, people):
    path, table = people
    agree(run, raw(path).append_column("ratio", pa.array([9.0] * 5)), [table["ratio"]])


def test_a_filter_may_follow_the_query(database, people):
    path, table = people
    query = export(showing([table["mixed"]]), "sql", dialect=database.dialect)
    assert len(database.run(f"{query} AND t.age > 35", raw(path))["mixed_bin"]) == 2


def test_a_source_that_is_not_numbers_is_refused_by_name(database, people):
    query = export(showing([people[1]["ratio"]]), "sql", dialect=database.dialect)
    with pytest.raises(Exception, match=r"debt|5%"):
        database.run(query, pa.table({"debt": ["5%"], "age": [3]}))


PATTERNS = [r"(\w+)\.", r",(.*?)\s[A-Z]", r"[^ -~]+", r"^(?:Lee|Wu), (Mrs?)", r"(x)?名$", r"\S{2,3}"]


def test_patterns_are_matched_where_the_engine_agrees_with_re2(run, people, request):
    path, table = people
    steps = [Extract(column="name", pattern=pattern) for pattern in PATTERNS]
    steps.append(Extract(column="name", pattern=r"[-.\d]+$", as_number=True))
    columns = [derive(table, f"part{number}", step) for number, step in enumerate(steps)]
    rows = raw(path)
    if request.node.callspec.params["run"] not in ("python", "pmml", "jpmml", "duckdb"):
        rows = pa.table({column.name: column.to_arrow().to_pylist() for column in columns})
    agree(run, rows, columns)


@pytest.mark.parametrize(
    "pattern", [r"(?i)mr", r"\pL+", r"(a+)+b", r"\bLee", "[[:alpha:]]", "a{,2}", "[a&&b]"]
)
def test_any_other_pattern_is_named_as_a_column_to_supply(people, pattern):
    model = showing([derive(people[1], "part", Extract(column="name", pattern=pattern))])
    supplied = {
        e: [f.name for f in to_be_supplied(model.used_features, e)] for e in ("duckdb", "python", "pmml")
    }
    assert supplied == {"duckdb": ["name"], "python": ["part"], "pmml": ["part"]}
    assert "does not compute:\n--   “part”" in export(model, "sql")
    assert "“part” is a derived column, to be computed first" in export(model, "pmml")


def test_verify_proves_it_on_the_raw_file(people):
    path, table = people
    model = showing([table[name] for name in ("ratio", "region", "mixed", "age × region woe")])
    reading = read_for_scoring(path, model.used_features)
    report = verify(model, reading.table, original=Original(path, reading))
    assert (report.ok, len(report.checks), report.notes) == (True, 5, [])
    assert not {"ratio", "region", "mixed"} & {*report.cases.column_names}


def test_verify_takes_a_table_with_the_derived_column_alone(people):
    column = people[1]["ratio"]
    report = verify(showing([column]), Table.of([column]))
    assert report.ok
    assert "lacks “debt”, “age”" in report.notes[0]


def test_made_up_rows_reach_both_sides_of_a_cut_in_a_derived_column(people):
    sample = select(people[1], Roles(target="y")).sample
    model = RuleSet.of(sample, [[Condition.of("ratio", (-inf, 0.37))]])
    cases = made_up_rows(model)
    debt, age = cases["debt"].values, cases["age"].values
    gaps = debt[age != 0] / age[age != 0] - 0.37
    assert -1e-15 < gaps[gaps <= 0].max() <= 0 < gaps[gaps > 0].min() < 1e-15
    assert all(one.any() for one in (age == 0, debt == -1, np.isnan(debt), np.isnan(age)))


def test_made_up_texts_hold_what_a_pattern_looks_for(people):
    title = derive(people[1], "title", Extract(column="name", pattern=r", ([A-Za-z]+)\.\s"))
    assert {", Mr. ", ", Mrs. "} <= {*made_up_rows(showing([title]))["name"].categories}


def test_the_deepest_formulas_run(run):
    rows = pa.table({"x": [0.5, 3.0, None]})
    formulas = [
        " + ".join(["x"] * 49),
        "ABS(1-" * 19 + "x" + ")" * 19,
        "NOT (x > 1 OR " * 15 + "x < 0" + ")" * 15,
    ]
    formulas += [
        "IF(x > 1, x, " * 19 + "1" + ")" * 19,
        f"LEAST({', '.join(f'x * {n}' for n in range(1, 60))})",
    ]
    agree(run, rows, calculated(table_from(rows), formulas))


def test_a_deep_tree_on_a_derived_column(run):
    rows = pa.table({"half": np.arange(0, 100.5, 0.5)})
    column = derive(table_from(rows), "x", Calculated(formula="half * 2"))
    assert run(replace(staircase(200), features=(column.feature,)), rows)["rule_id"] == [*range(1, 202)]


def test_numbers_that_stand_for_categories(run):
    table = table_of(pd.DataFrame({"code": pd.Categorical([7, 10, None, 3])}))
    steps = Group(column="code", groups={"7": "seven"}), Calculated(formula="code IN (10, 3)")
    columns = [derive(table, f"d{number}", step) for number, step in enumerate(steps)]
    agree(run, pa.table({"code": [7.0, 10.0, None, 3.0]}), columns)


@pytest.mark.parametrize("name", ["duckdb", "postgresql", "mysql"])
def test_a_32_bit_source_is_the_decimal_that_it_prints_as(request, name):
    database, rows = request.getfixturevalue(name), pa.table({"x": pa.array([0.1, 2.7, None], pa.float32())})
    columns = calculated(table_from(rows), ["x * 3"])
    assert columns[0].values[0] == 0.1 * 3
    agree(lambda model, rows: database.run(export(model, "sql", dialect=name), rows), rows, columns)


def test_a_file_s_zones_and_words_for_a_blank_reach_a_formula(run, tmp_path):
    cells = {
        "at": ["2024-03-31 23:30:00+08:00", "2024-04-01 01:00:00+08:00", None],
        "town": [" Lyon", "N/A", "Bern"],
    }
    pd.DataFrame(cells).to_csv(path := tmp_path / "rows.csv", index=False)
    formulas = ["MONTH(at) * 100 + HOUR(at)", "town IS NULL", "town = 'Lyon'"]
    agree(run, pa.table(cells), calculated(read_table(path).table, formulas))
