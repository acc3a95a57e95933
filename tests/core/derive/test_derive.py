import csv
import json
import re
import sqlite3
import subprocess
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from tests.server import COMMAND
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, fit_bins
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.data.table import Table
from trees.core.derive import derive, with_derived
from trees.core.derive.steps import Arithmetic, Binned, DatePart, Extract, Group, Missing
from trees.core.export import export, load_model
from trees.core.ingest import read_for_scoring, read_table
from trees.core.parquet import load_table, save_table
from trees.core.scoring import score
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation, divide
from trees.core.verify import verify

PEOPLE = 'name,y\n"Lee, Mr. A",0\n"Wu, Mr. B",0\n"Lee, Mrs. C",1\n"Wu, Miss. D",1\n'
TITLE = Extract(column="name", pattern=r"([A-Za-z]+)\.")


@pytest.fixture
def file(tmp_path):
    def file(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return file


@pytest.fixture
def read(file):
    return lambda text: read_table(file(text)).table


def plus(table, name, step):
    return Table.of([*table, derive(table, name, step)])


def tree_on(table, *names):
    sample = select(table, Roles(target="y")).sample
    return learn(replace(sample, table=table.select(names)), TreeParams(prune="none")).tree


@pytest.mark.parametrize(
    "pattern",
    [
        r"[a-z]+",
        r"(\d+)-(\d+)",
        r"\((\w)\)",
        r"[(-+](\w)",
        r"(?:ab)(c)",
        r"(?P<n>\d)",
        r"((a)b)",
        "(.)市",
        r"(?i)(ABC)",
    ],
)
def test_extracting_agrees_with_pythons_re(read, pattern):
    texts = ["abc 12-34", "x (y) z", "北京市朝阳区", "!!"]
    found = [re.search(pattern, text) for text in texts]
    made = derive(read("\n".join(["t", *texts])), "part", Extract(column="t", pattern=pattern))
    assert made.texts() == [match[min(1, match.re.groups)] if match else "" for match in found]


def test_an_extract_can_be_a_number(read):
    step = Extract(column="t", pattern=r"(\S+) months", as_number=True)
    assert derive(read("t,u\n36 months,a\nsix months,a\n,a\n-1.5 months,a"), "n", step).texts() == [
        "36",
        "",
        "",
        "-1.5",
    ]


def test_a_pattern_that_would_backtrack_for_ever_is_harmless(read):
    assert derive(read(f"t\n{'a' * 5000}!\naa"), "n", Extract(column="t", pattern="^(a+)+$")).texts() == [
        "",
        "aa",
    ]


@pytest.mark.parametrize("pattern", ["(a", "a)(b", r"(a)\1", "(?=a)", r"\C"])
def test_a_bad_pattern_is_named(read, pattern):
    with pytest.raises(RulewoodError, match="pattern"):
        derive(read("t\n北京\n上海"), "n", Extract(column="t", pattern=pattern))


@pytest.mark.parametrize(("others", "lyon"), [("", "Lyon"), ("far", "far")])
def test_grouping_keeps_blanks_and_places_the_others(read, others, lyon):
    step = Group(column="city", groups={"Paris": "near", "Lille": "near"}, others=others)
    assert derive(read("city,n\nParis,1\nLyon,2\n,3\nLille,4"), "g", step).texts() == [
        "near",
        lyon,
        "",
        "near",
    ]


@pytest.mark.parametrize(
    ("operator", "expected"),
    [("+", ["9", "1"]), ("-", ["3", "1"]), ("*", ["18", "0"]), ("/", ["2", ""])],
)
def test_arithmetic_is_blank_at_blanks_codes_and_zero_divisors(read, operator, expected):
    a, b = read("a,b\n6,3\n1,0\n,1\n-999,1")
    table = Table.of([replace(a, special=(-999.0,)), b])
    assert derive(table, "c", Arithmetic(column="a", operator=operator, other="b")).texts() == [
        *expected,
        "",
        "",
    ]


def test_dates_subtract_to_days_and_do_not_add(read):
    table = read("a,b\n2024-03-01,2024-02-01")
    assert derive(table, "c", Arithmetic(column="a", operator="-", other="b")).texts() == ["29"]
    with pytest.raises(RulewoodError, match="one date minus another"):
        derive(table, "c", Arithmetic(column="a", operator="+", other="b"))


@pytest.mark.parametrize("moment", [datetime(2024, 12, 29, 23, 59), datetime(1969, 2, 3, 4, 5)])
def test_date_parts_are_pythons(read, moment):
    table = read(f"d,n\n{moment},1\n,2")
    expected = {part: getattr(moment, part) for part in ("year", "month", "day", "hour")}
    expected |= {"weekday": moment.isoweekday(), "quarter": (moment.month + 2) // 3}
    for part, value in expected.items():
        assert derive(table, "p", DatePart(column="d", part=part)).texts() == [str(value), ""]


def test_is_missing(read):
    assert derive(read("a,b\n1,x\nNA,x\n2,x"), "m", Missing(column="a")).texts() == ["no", "yes", "no"]


def test_an_applied_binning_gives_the_woe_worked_out_by_hand(read):
    table = read("x,y\n" + "1,1\n" + "1,0\n" * 4 + "2,1\n" * 2 + "2,0\n" * 3 + ",1\n" * 4 + ",0\n")
    bins = fit_bins(select(table, Roles(target="y")).sample, BinParams(cuts={"x": (1.5,)}))
    step = Binned(column="x", output="woe", bins=json.loads(export(bins, "json")))
    assert derive(table, "w", step).values[[0, 5, 10]] == pytest.approx([-1.2528, -0.2719, 1.5198], abs=1e-4)


def test_a_chain_of_recipes_survives_storage_and_scores_a_raw_file(read, file, tmp_path):
    grouped = Group(column="Title", groups={"Mr": "man"}, others="woman")
    save_table(plus(plus(read(PEOPLE), "Title", TITLE), "Who", grouped), tmp_path / "stored")
    text = export(tree_on(load_table(tmp_path / "stored"), "Who"), "json")
    assert "Lee" not in text
    model = load_model(text)
    rows = read_for_scoring(file('NAME\n"Ng, Dr. E"\n"Ng, Mr. F"\n'), model.used_features).table
    assert score(model, rows).results["prediction"].to_pylist() == [1, 0]
    assert verify(model, rows).ok


def test_the_commands_replay_recipes(read, file, tmp_path):
    model = tmp_path / "model.json"
    model.write_text(export(tree_on(plus(read(PEOPLE), "Title", TITLE), "Title"), "json"), encoding="utf-8")
    scored, verified = (
        subprocess.run([*COMMAND, command, model, file(PEOPLE)], capture_output=True, text=True, check=True)
        for command in ("score", "verify")
    )
    assert [row["prediction"] for row in csv.DictReader(scored.stdout.splitlines())] == ["0", "0", "1", "1"]
    assert verified.stdout.count("rows agree") == 5
    assert "SQLite cannot compute “Title”" in verified.stdout


@pytest.mark.parametrize(("text", "title"), [("Title\nMrs\n", "Mrs"), ("Title,name\nMrs,Mr. X\n", "Mr")])
def test_a_file_may_bring_the_derived_column_but_its_source_wins(read, file, text, title):
    features = tree_on(plus(read(PEOPLE), "Title", TITLE), "Title").used_features
    assert read_for_scoring(file(text), features).table["Title"].texts() == [title]


@pytest.mark.parametrize(("text", "found"), [("y,name\n1,Mr. X\n", True), ("y,z\n1,2\n", False)])
def test_a_derived_target_is_replayed_if_the_file_has_its_source(read, file, text, found):
    table = plus(read(PEOPLE), "Title", TITLE)
    rows = read_for_scoring(file(text), [table["y"].feature], optional=[table["Title"].feature]).table
    assert ("Title" in rows) == found


def test_a_missing_source_is_named(read, file):
    features = tree_on(plus(read(PEOPLE), "Title", TITLE), "Title").used_features
    with pytest.raises(RulewoodError, match="not in the file: “name”"):
        read_for_scoring(file("a,b\n1,2\n"), features)


def test_replaying_follows_the_spellings_that_training_merged(read):
    made = derive(read("c\nParis\nParis\nparis\nLyon"), "g", Group(column="c", groups={"Paris": "north"}))
    assert with_derived(read("c\nparis\nNice"), [made.feature])["g"].texts() == ["north", "Nice"]


def test_a_second_table_gets_the_derived_columns(read):
    table = plus(read(PEOPLE), "Title", TITLE)
    parts = divide(table, Roles(target="y"), Validation(), read('name,y\n"Ng, Mrs. G",1\n"Ng, Mr. H",0\n'))
    assert parts.validation.table["Title"].texts() == ["Mrs", "Mr"]


def test_deriving_a_column_does_not_move_the_holdout(read):
    table = read("a,b,y\n" + "".join(f"{i % 17},{i % 11},{i % 2}\n" for i in range(200)))
    more = plus(table, "c", Arithmetic(column="a", other="b"))
    before, after = (divide(one, Roles(target="y"), Validation()).validation_rows for one in (table, more))
    assert np.array_equal(before, after)


def test_a_column_made_from_the_target_is_called_a_leak(read):
    table = plus(read(PEOPLE), "twice", Arithmetic(column="y", operator="+", other="y"))
    assert (
        "Likely leak: the target was used to derive “twice”."
        in divide(table, Roles(target="y"), Validation()).notes
    )


@pytest.mark.parametrize("format", ["text", "markdown", "csv", "dot", "sql", "python", "pmml"])
def test_exports_name_a_derived_column(read, format):
    written = export(tree_on(plus(read(PEOPLE), "Title", TITLE), "Title"), format)
    assert re.search(r"(?is)derived.*Title|Title.*derived", written)


def test_a_recipe_stays_text_in_generated_code(read):
    step = Group(column="name", groups={"Lee, Mr. A": "<b>z'\"\n; DROP TABLE data; raise", "Wu, Mr. B": "z"})
    model = tree_on(plus(read(PEOPLE), "g", step), "g")
    assert "<b>z" not in export(model, "dot")
    module = {}
    exec(export(model, "python"), module)
    assert module["COMPUTED"] == {"g": step.describe()}
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE data AS SELECT 'Wu, Mr. B' AS name")
    assert database.execute(export(model, "sql")).fetchone()[:2] == ("Wu, Mr. B", 0)
    database.close()


@pytest.mark.parametrize(("old", "new"), [('"extract"', '"eval"'), ('"column":"name"', '"column":"other"')])
def test_a_damaged_recipe_is_refused_on_loading(read, old, new):
    text = export(tree_on(plus(read(PEOPLE), "Title", TITLE), "Title"), "json")
    with pytest.raises(RulewoodError, match="recipe of “Title”"):
        load_model(text.replace(old, new))


def test_a_yes_no_source_may_come_as_digits(read, file):
    step = Group(column="owns", groups={"yes": "owner", "no": "tenant"})
    model = tree_on(plus(read("owns,y\nyes,0\nno,1\n"), "kind", step), "kind")
    features = load_model(export(model, "json")).used_features
    assert read_for_scoring(file("owns\n1\nFALSE\n"), features).table["kind"].texts() == ["owner", "tenant"]
