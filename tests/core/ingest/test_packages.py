"""Files of SAS, SPSS, Stata and Weka."""

import gzip
import io
import struct
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.core.ingest.files import contents, values
from trees.core.base.errors import RulewoodError
from trees.core.data.roles import Roles
from trees.core.export import export, load_model
from trees.core.ingest.stored_numbers import dates_text, meant
from trees.core.parquet import load_table, save_table
from trees.core.tree.params import TreeParams
from trees.core.tree.report import fit_and_report
from trees.core.validation import Validation, divide

LOANS = pd.DataFrame(
    {
        "amount": [1.234, None, -999.99],
        "town": ["Bonn", "", "北京"],
        "day": [date(2024, 3, 4), None, date(1950, 1, 2)],
        "at": [datetime(2024, 3, 4, 5, 6, 7), None, datetime(1999, 12, 31, 23, 59, 59)],
        "phone": [13800138000.0, 13800138001.0, 13800138002.0],
    }
)
LOANS_READ = {
    "amount": ("number", [1.234, None, -999.99]),
    "town": ("category", ["Bonn", None, "北京"]),
    "day": ("date", [datetime(2024, 3, 4), None, datetime(1950, 1, 2)]),
    "at": ("date", [datetime(2024, 3, 4, 5, 6, 7), None, datetime(1999, 12, 31, 23, 59, 59)]),
    "phone": ("text", ["13800138000", "13800138001", "13800138002"]),
}
WRITERS = [
    *(("sav", {}), ("sav", {"compress": True}), ("dta", {}), ("dta", {"version": 12})),
    *(("xport", {}), ("xport", {"file_format_version": 5})),
]


@pytest.fixture
def saved(tmp_path):
    def saved(kind, frame, **more):
        getattr(pyreadstat, f"write_{kind}")(frame, path := tmp_path / "saved", **more)
        return path.read_bytes()

    return saved


@pytest.mark.parametrize(("kind", "more"), WRITERS)
def test_numbers_text_and_dates(read, saved, kind, more):
    data = saved(kind, LOANS, **more)
    assert contents(read(data).table) == contents(read(gzip.compress(data), decimal=",").table) == LOANS_READ


def test_sas7bdat(read):
    data = (Path(__file__).parents[2] / "data" / "loans.sas7bdat.gz").read_bytes()
    table = read(data).table
    assert table.names == [*LOANS]
    assert all(contents(table)[name] == LOANS_READ[name] for name in ("amount", "town", "phone"))


@pytest.mark.parametrize(("kind", "more"), WRITERS)
def test_damage_and_limits(read, saved, kind, more):
    data = saved(kind, LOANS, **more)
    with pytest.raises(RulewoodError, match="damaged"):
        read(data[:200])
    for name in ("rows", "columns"):
        with pytest.raises(RulewoodError, match=f"limit of 2 {name}"):
            read(data, {name: 2})


@pytest.mark.parametrize(("kind", "more"), WRITERS)
def test_text_in_another_encoding(read, saved, kind, more):
    data = saved(kind, pd.DataFrame({"town": ["AAAA", "BBBB"]}), **more)
    if b"AAAA" in data:  # unless it is compressed
        data = data.replace(b"AAAA", "北京".encode("gbk")).replace(b"BBBB", "上海".encode("gbk"))
        assert values(read(data, encoding="gbk").table["town"]) == ["北京", "上海"]
        if kind == "xport" or "version" in more:  # these do not name their encoding
            assert values(read(data).table["town"]) == ["北京", "上海"]


@pytest.fixture
def survey(saved):
    frame = pd.DataFrame(
        {"risk": [3.0, 1, 9, 1], "income": [50.5, -99, -3, 70], "mood": [1.0, 2, 3, 4], "sex": [*"mfxf"]}
    )
    labels = {
        "risk": {1: "low", 2: "medium", 3: "high", 9: "refused"},
        "income": {-99: "refused"},
        "mood": {1: "bad", 5: "good"},
        "sex": {"f": "female", "m": "male"},
    }
    missing = {"risk": [9], "income": [{"lo": -9, "hi": -1}, -99], "sex": ["x"]}
    return saved("sav", frame, variable_value_labels=labels, missing_ranges=missing)


SURVEY_READ = {
    "risk": ("category", ["high", "low", None, "low"]),
    "income": ("number", [50.5, None, None, 70]),
    "mood": ("number", [1, 2, 3, 4]),
    "sex": ("category", ["male", "female", None, "female"]),
}


def test_value_labels_and_missing_codes(read, survey):
    assert contents(read(survey).table) == SURVEY_READ
    assert values(read(survey, types={"risk": "number"}).table["risk"]) == [3, 1, None, 1]


def test_codes_and_labels_score_alike(score_as, survey):
    codes = "risk,income,mood,sex\n3,50.5,1,m\n1,-99,2,f\n9,-3,3,x\n1,70,4,f\n"
    labels = "risk,income,mood,sex\nhigh,50.5,1,male\nlow,,2,female\n,,3,\nlow,70,4,female\n"
    for training, new in ((survey, survey), (survey, codes), (survey, labels), (labels, survey)):
        assert contents(score_as(training, new).table) == SURVEY_READ
    assert [values(column)[0] for column in score_as(codes, survey).table] == [3, 50.5, 1, "m"]


def test_labels_that_are_other_codes_or_repeat(read, saved, score_as):
    labels = {"children": {1: "0", 2: "1", 3: "2"}, "job": {1: "other", 2: "other", 3: "cook"}}
    data = saved(
        "sav", pd.DataFrame({"children": [1.0, 2, 3], "job": [1.0, 2, 3]}), variable_value_labels=labels
    )
    for table in (read(data).table, score_as(data, data).table):
        assert [values(column) for column in table] == [["0", "1", "2"], ["other (1)", "other (2)", "cook"]]
        assert table["children"].coded_as(table["children"].feature).tolist() == [0, 1, 2]


def test_the_order_of_labels_is_stored_with_tables_and_models(read, survey):
    save_table(read(survey).table, stored := io.BytesIO())
    table = load_table(stored)
    assert table["risk"].notation.order == ("low", "medium", "high")
    parts = divide(table.select(["risk", "sex"]), Roles(target="sex"), Validation(validation="none"), None)
    tree = fit_and_report(parts, TreeParams()).tree
    assert load_model(export(tree, "json")).features[0].notation == table["risk"].notation


def test_stata_as_pandas_writes_it(read):
    frame = pd.DataFrame(
        {
            "rate": np.array([0.1, -999.99, np.nan], "float32"),
            "risk": pd.Categorical(["high", "low", None], ["low", "high"]),
            **{unit: pd.to_datetime(["2011-07-01", "1959-01-01", None]) for unit in ("tm", "tq", "th", "td")},
        }
    )
    dates = {unit: unit for unit in frame if unit.startswith("t")}
    frame.to_stata(data := io.BytesIO(), write_index=False, convert_dates=dates)
    table = read(data.getvalue()).table
    assert (values(table["rate"]), values(table["risk"])) == ([0.1, -999.99, None], ["high", "low", None])
    assert table["risk"].notation.order == ("low", "high")
    assert [values(table[unit]) for unit in dates] == [[datetime(2011, 7, 1), datetime(1959, 1, 1), None]] * 4


def test_lettered_missing_values_are_blanks(read, saved):
    more = {"missing_user_values": {"x": ["a"]}, "variable_value_labels": {"x": {"a": "refused"}}}
    assert values(read(saved("dta", pd.DataFrame({"x": [1.5, "a"]}), **more)).table["x"]) == [1.5, None]


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_float32_that_was_saved_as_a_double(read, saved, kind):
    frame = pd.DataFrame({"x": np.array([0.1, -999.99], "float32"), "exact": [123456.125, 2**-10]})
    assert [values(c) for c in read(saved(kind, frame)).table] == [[0.1, -999.99], [123456.125, 2**-10]]


@pytest.mark.parametrize("width", [4, 5, 6, 7])
def test_short_sas_numbers(width):
    typed = [0.1, -999.99, 12.34, 3.0, 0.0]
    cut = [struct.unpack(">d", struct.pack(">d", number)[:width].ljust(8, b"\0"))[0] for number in typed]
    assert meant(np.array(cut), False, width, ibm=False).tolist() == typed


def test_short_numbers_of_a_transport_file():
    # 0.1 is 40 19 99 99 | 99 … and 999.99 is 43 3E 7F D7 | 0A …
    cut = np.array([0x199999 / 16**6, -0x3E7FD7 / 16**3])
    assert meant(cut, False, 4, ibm=True).tolist() == [0.1, -999.99]


@pytest.mark.parametrize("shown", ["DATE9", "YYMMDD10", "MONYY7", "YYMMN6", "E8601DA"])
def test_the_date_formats_of_sas(shown):
    assert dates_text(np.array([366.0]), "sas", shown).to_pylist() == ["1961-01-01"]


@pytest.mark.parametrize("shown", ["DOLLAR8", "TIME8", "DTIBAND", "DATEGRP"])
def test_other_formats_of_sas(shown):
    assert dates_text(np.array([366.0]), "sas", shown) is None


ARFF = """% Loans
@RELATION 'some loans'

@attribute 'loan amount' REAL
@attribute grade{1, 2,'not rated'} % by the bank
@attribute "客户姓名" string
@attribute day date "dd/MM/yyyy"
@data
1.234,2,Ann,03/04/2024
% between the rows
?, 'not rated', 'O\\'Neil, 50% ', "05/06/2024"
{2 Bob, 3 ?}
"""


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gbk", "\r")])
def test_arff(read, encoding, end):
    assert contents(read(ARFF.replace("\n", end).encode(encoding)).table) == {
        "loan amount": ("number", [1.234, None, 0]),
        "grade": ("category", ["2", "not rated", "1"]),
        "客户姓名": ("category", ["Ann", "O'Neil, 50%", "Bob"]),
        "day": ("date", [datetime(2024, 4, 3), datetime(2024, 6, 5), None]),
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARFF + "1,2\n", "Line 13 does not have one value"),
        (ARFF + "{9 1}\n", "Line 13 does not have one value"),
        (ARFF.replace("string", "relational"), "Line 6 is no numeric"),
        (ARFF.split("@data")[0], "no @data"),
        (ARFF.split("1.234")[0], "no rows"),
    ],
)
def test_a_broken_arff_file(read, text, cause):
    with pytest.raises(RulewoodError, match=cause):
        read(text)
