"""The formula language, beside hand calculation and DuckDB."""

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trees.core.data.features import Kind
from trees.core.data.formula import FormulaError, Type, names_in, parse, quoted, written
from trees.core.data.table import Column, Table
from trees.core.derive import Calculated, derive, with_derived
from trees.core.derive.formulas import Arithmetic, Missing

NAN = np.nan


def numbers(name, *values, **more):
    return Column(name, Kind.NUMBER, np.array(values, float), **more)


def texts(name, *values):
    return Column.of_text(name, pa.array(values, pa.large_string()))


def dates(name, *values):
    moments = np.array(values, "datetime64[s]")
    return Column(name, Kind.DATE, np.where(np.isnat(moments), NAN, moments.astype(float)))


TABLE = Table.of(
    [
        numbers("a", 7, -2.5, NAN),
        numbers("b", 2, 0, 1),
        numbers("年 收入", 10, -999, 30, special=(-999.0,)),
        numbers("30天逾期", 1, 0, NAN),
        numbers("end", 1, 2, 3),
        texts("grade", "low", "high", "medium"),
        texts("city", "Paris", "l'Aquila", None),
        texts("owns", "Y", "N", None),
        dates("opened", "2024-03-31T18:30:00", "1969-12-31T23:00:00", "NaT"),
    ]
)


def cells(text, table=TABLE):
    return "|".join(parse(text, table).evaluate(table).texts())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a / b", "3.5||"),
        ("1 + 2 * -a", "-13|6|"),
        ("a % 2", "1|-0.5|"),
        ("MOD(a, b)", "1||"),
        ("ROUND(a)", "7|-3|"),
        ("round(a / 3, 2)", "2.33|-0.83|"),
        ("ROUND(a * 100, -2)", "700|-300|"),
        ("FLOOR(a) + CEIL(a) + ABS(a)", "21|-2.5|"),
        ("SQRT(a + 2)", "3||"),
        ("LOG10(b * 50)", "2||1.6989700043360187"),
        ("LN(b - 1)", "0||"),
        ("EXP(b * 1000)", "|1|"),
        ("POWER(a, 0)", "1|1|"),
        ("POWER(b, -1)", "0.5||1"),
        ("LEAST(a, b, 1)", "1|-2.5|"),
        ("GREATEST(a, b)", "7|0|"),
        ("NULLIF(b, 0)", "2||1"),
        ("COALESCE(a, NULL, b)", "7|-2.5|1"),
        ('"年 收入" + [b] + `end`', "13||34"),
        ("[年 收入] IS NULL", "no|yes|no"),
        ("a > 0 OR b = 1", "yes|no|yes"),
        ("a > 0 AND b == 1", "no|no|"),
        ("a > 0 AND b != 1", "yes|no|no"),
        ("NOT a > 0", "no|yes|"),
        ("(a > 0) IS NOT TRUE", "no|yes|yes"),
        ("a NOT BETWEEN 0 AND 7", "no|yes|"),
        ("a IN (-2.5, b + 5)", "yes|yes|"),
        ("city NOT IN ('Paris')", "no|yes|"),
        ("city = 'l''Aquila'", "no|yes|"),
        ("CASE WHEN a > 0 THEN 'up' WHEN b = 0 THEN city END", "up|l'Aquila|"),
        ("CASE b WHEN 0 THEN NULL WHEN 1 THEN 10 ELSE a END", "7||10"),
        ("IF(owns, 1, 2)", "1|2|2"),
        ("owns = TRUE AND owns = 'yes' AND owns = 1 AND 30天逾期", "yes|no|"),
        ("30天逾期 = 'no'", "no|yes|"),
        ("owns * 5 + (a > 0)", "6|0|"),
        ("grade >= 'medium'", "no|yes|yes"),
        ("'medium' > grade", "yes|no|no"),
        ("（Ａ ＞ ０）and CITY ＝ ‘Paris’ and city in （“Paris”，'l''Aquila'）", "yes|no|"),
        ("YEAR(opened) * 100 + MONTH(opened)", "202403|196912|"),
        ("QUARTER(opened) * 1000 + DAY(opened) * 10 + WEEKDAY(opened)", "1317|4313|"),
        ("HOUR(opened)", "18|23|"),
        ("DATE(opened) + 1", "2024-04-01|1970-01-01|"),
        ("opened - 0.5", "2024-03-31 06:30:00|1969-12-31 11:00:00|"),
        ("opened + 1e7", "||"),
        ("DAYS_BETWEEN('2024-02-28', DATE(opened))", "32|-19782|"),
        ("MONTHS_BETWEEN(opened, DATE '2025-01-01')", "10|661|"),
        ("opened <= '2024-03-31'", "yes|yes|"),
        ("opened = DATE '2024-03-31'", "yes|no|"),
        ("opened > '2024-03-31'", "no|no|"),
        ("opened > '2024-03-31 18:00'", "yes|no|"),
    ],
)
def test_by_hand(text, expected):
    assert cells(text) == expected


@pytest.mark.parametrize(
    ("text", "marked", "said"),
    [
        ("a + citty", "citty", "Did you mean “city”"),
        ("city = Paris", "Paris", "single quotes"),
        ("年 收入 > 1", "年", "double quotes"),
        ("a +", "+", "missing after"),
        ("a * / b", "/", "missing before"),
        ("a b", "b", "operator"),
        ("(a + (b)", "(", "never closed"),
        ("a)", ")", "closes nothing"),
        ("city = 'Par", "'", "never closed"),
        ("CASE WHEN a > 0 THEN 1", "CASE", "no END"),
        ("1 + SQR(a)", "SQR", "Did you mean “SQRT”"),
        ("1 + POWER(a)", "POWER(a)", r"POWER\(x, y\)"),
        ("a ** 2", "**", "POWER"),
        ("a > 0 && b > 0", "&", "AND"),
        ("a + city", "city", "text, where a number"),
        ("YEAR(a + 1)", "a + 1", "where a date"),
        ("a AND owns", "a", "where a condition"),
        ("opened > '31/3/24'", "'31/3/24'", "not a date"),
        ("city > 'Paris'", "city", "without an order"),
        ("b > 0 AND 0 < a < 2", "0 < a < 2", "BETWEEN"),
        ("b > 0 AND a = NULL", "NULL", "IS NULL"),
        ("ROUND(a, b)", "b", "whole number"),
        ("1e999", "1e999", "too large"),
        ("a; DROP TABLE t", ";", "no use for"),
        ("__import__('os')", "__import__", "no function"),
    ],
)
def test_a_mistake_is_pointed_at(text, marked, said):
    with pytest.raises(FormulaError, match=said) as caught:
        parse(text, TABLE)
    assert text[caught.value.start : caught.value.end] == marked


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a" + " " * 2000, "2,000 characters"),
        ("(" * 21 + "a" + ")" * 21, "20 deep"),
        ("a+" * 900 + "a", "50 operations"),
        ("NOT " * 400 + "owns", "50 operations"),
        ("-" * 1900 + "a", "50 operations"),
        ("MOD(" * 15 + "a" + ",b)" * 15, "too large"),
    ],
)
def test_limits(text, said):
    with pytest.raises(FormulaError, match=said):
        parse(text, TABLE)


def test_what_is_just_within_the_limits_is_read():
    assert cells("ABS(" * 20 + "a" + ")" * 20) == "7|2.5|"
    assert cells("b+" * 50 + "b") == "102|0|51"
    assert cells(" OR ".join(f"a = {n}" for n in range(150))) == "yes|no|"


def test_a_category_that_no_row_has_is_doubted():
    (doubt,) = parse("city IN ('Paris', 'paris')", TABLE, Type.TRUTH).doubts
    assert (str(doubt), doubt.start) == ("There is no category “paris”. Did you mean “Paris”?", 18)


def test_names_take_the_tables_spelling_unless_it_is_in_doubt():
    assert parse("A + “b” + (CITY = “Paris”)", TABLE).text == "a + “b” + (city = 'Paris')"
    with pytest.raises(FormulaError, match="could be any"):
        parse("Xy", [numbers("xy", 1), numbers("XY", 1)])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.sampled_from("aE1._ -'\"`[]“”‘’＂＇（年\n"), min_size=1, max_size=5))
def test_any_name_and_any_text_can_be_written(name):
    table = Table.of([texts(name, name, "other")])
    formula = parse(f"{written(name)} = {quoted(name)}", table)
    assert (formula.holds(table).tolist(), names_in(formula.text)) == ([True, False], (name,))


_WORDS = "a|city|owns|opened|1|'x'|NULL|TRUE|(|)|,|+|-|*|=|<|AND|NOT|IN|IS|"
_WORDS += "BETWEEN|CASE|WHEN|THEN|ELSE|END|IF(|DATE"


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(_WORDS.split("|")), max_size=9).map(" ".join))
def test_any_words_give_a_column_or_a_clear_error(text):
    try:
        formula = parse(text, TABLE)
    except FormulaError as error:
        place = error.start, error.end
    else:
        assert len(formula.evaluate(TABLE)) == 3
        return
    assert 0 <= place[0] <= place[1] <= len(text)


def _numbers(inner):
    tests = _conditions(inner)
    return st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner),
        st.builds("({} / NULLIF({}, 0))".format, inner, inner),
        st.builds("{}({})".format, st.sampled_from(["ABS", "FLOOR", "CEIL", "-"]), inner),
        st.builds("COALESCE({}, {})".format, inner, inner),
        st.builds("CASE WHEN {} THEN {} WHEN {} THEN {} END".format, tests, inner, tests, inner),
    )


def _conditions(inner):
    simple = st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(["=", "<>", "<", "<=", ">", ">="]), inner),
        st.builds("{} {} BETWEEN {} AND {}".format, inner, st.sampled_from(["", "NOT"]), inner, inner),
        st.builds("{} {} IN (1, {})".format, inner, st.sampled_from(["", "NOT"]), inner),
        st.builds("{} IS {} NULL".format, inner, st.sampled_from(["", "NOT"])),
    )
    joins = st.sampled_from(["AND", "OR", "AND NOT", "OR NOT"])
    return simple | st.builds("{} {} {} {} {}".format, simple, joins, simple, joins, simple)


@pytest.fixture(scope="module")
def beside_duckdb():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice([-2, -0.5, 0, 1, 3, NAN], 60) for name in "xyz"})
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.register("t", frame)
        yield Table.of(numbers(name, *frame[name]) for name in frame), connection


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.recursive(st.sampled_from(["x", "y", "z", "0e0", "2e0"]), _numbers, max_leaves=25))
def test_random_formulas_mean_what_they_do_in_duckdb(beside_duckdb, text):
    table, connection = beside_duckdb
    expected = connection.sql(f"SELECT {text} AS made FROM t").df()["made"].astype(float)
    np.testing.assert_allclose(parse(text, table).evaluate(table).values, expected)


def test_a_derived_column_is_read_the_same_way_on_rows_that_show_less():
    made = derive(TABLE, "flag", Calculated(formula="GRADE >= 'medium' AND NOT owns AND [年 收入] > 0"))
    other = Table.of(
        [
            texts("grade", "high", "high", "new"),
            texts("owns", "false", "false", "false"),
            numbers("年 收入", 5, -999, 5),
        ]
    )
    assert with_derived(other, [made.feature])["flag"].texts() == ["yes", "", ""]


def test_the_older_steps_are_formulas_with_their_old_answers():
    assert Arithmetic(column="年 收入", other="end").formula == '"年 收入" / "end"'
    assert derive(TABLE, "m", Missing(column="年 收入")).texts() == ["no", "no", "no"]
