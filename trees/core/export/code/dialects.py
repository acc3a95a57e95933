"""How each database writes names, text, numbers and dates, and compares text exactly."""

import math
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import number_text, one_line

_CONTROL = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
_EXACT_DIGITS = 15  # a decimal this short becomes the same float everywhere


def _quoted(text: str, opening: str = "'", closing: str = "") -> str:
    closing = closing or opening
    return opening + text.replace(closing, closing * 2) + closing


def _spliced(text: str, character: str, join: str, prefix: str = "") -> str:
    """For dialects without escapes. Editors and clients change raw line breaks, so those go by number."""
    pieces = enumerate(re.split(f"([{_CONTROL}])", text))
    parts = [f"{character}({ord(p)})" if i % 2 else prefix + _quoted(p) for i, p in pieces if p]
    return f"({join.join(parts)})" if len(parts) > 1 else parts[0] if parts else f"{prefix}''"


def _escaped(text: str, quote: str = "'", also: str = "") -> str:
    text = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    return quote + re.sub(f"[{_CONTROL}{also}]", lambda found: f"\\u{ord(found[0]):04x}", text) + quote


def _postgresql_text(text: str) -> str:
    """A backslash in a plain literal depends on a server setting; in E'...' it does not."""
    if "\0" in text:
        raise RulewoodError(f"PostgreSQL cannot hold the zero character in “{one_line(text)}”.")
    return "E" + _escaped(text) if re.search(rf"[\\{_CONTROL}]", text) else _quoted(text)


def _mysql_text(text: str) -> str:
    """A backslash depends on sql_mode; hexadecimal does not."""
    return "_utf8mb4" + (
        f" X'{text.encode().hex()}'" if re.search(rf"[\\{_CONTROL}]", text) else _quoted(text)
    )


def _with_exponent(value: float) -> str:
    """Without an exponent the literal would be a DECIMAL."""
    return repr(value) if "e" in repr(value) else f"{value!r}e0"


@lru_cache(maxsize=4096)
def _sqlite_float(value: float) -> str:
    """SQLite reads a few decimals as the neighbouring float, so ask it, and else use exact arithmetic."""
    with closing(sqlite3.connect(":memory:")) as database:
        for text in (repr(value), f"{value:.17e}"):
            if database.execute(f"SELECT {text}").fetchone()[0] == value:
                return text
    fraction, exponent = math.frexp(value)
    whole, rest = divmod(abs(exponent - 53), 60)
    factors = [f"CAST({int(fraction * 2**53)} AS REAL)", *[str(2**60)] * whole, str(2**rest)]
    return f"({(' * ' if exponent > 53 else ' / ').join(factors)})"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """In the templates, {} and {0} are a column or a literal. An empty test is one that cannot hold there."""

    name: Callable[[str], str] = partial(_quoted, opening='"')
    text: Callable[[str], str]
    real: Callable[[float], str] = _with_exponent
    exact: str  # text that compares by its characters, whatever the column's collation
    trimmed: str  # the same, without the spaces around it
    lowered: str = ""  # the same in lower case, where LOWER around `trimmed` will not do
    as_text: str = "{}"  # a boolean or a number, where those three take only text
    as_number: str = "{}"  # where text would fail to compile, with an error that names no column
    end: str = ""  # what `exact` appends, where trailing spaces would otherwise not count
    moment: str  # a date or a time, cut to the second
    moment_literal: str = "TIMESTAMP '{}'"
    in_zone: str = ""  # a time with a zone, on the clock that is {seconds} ahead of the zone {name}
    booleans: tuple[str, str] = ("FALSE", "TRUE")
    concat: tuple[str, str] = ("({})", " ||")  # around texts that are joined, and between them
    item: str  # the text at a {place} of a JSON array, or NULL past its end
    names_keep_case: bool = False
    unfit: str = r"\0"  # what the name of a result cannot hold
    longest: int = 255  # bytes in the name of a result
    misreads_decimals: bool = False
    folds_to_upper: bool = False  # an ordinary name is stored in upper case
    has_bits: bool = False  # a BIT column's text is the character 0 or 1
    # Tests of a cell that is not NULL.
    is_narrow: str = ""  # a 32-bit float
    not_number: str = ""  # text that would be compared all the same, NaN or infinity
    not_date: str = ""  # text other than ISO, or a number
    has_zone: str = ""  # a type with a zone, whose clock depends on the session
    is_instant: str = ""  # the same, but the usual type for times without a zone too
    not_text: str = ""
    # How a query stops with a message: `fail` makes each arm of a CASE, and `passes` a test of that CASE.
    fail: str = "{message}"
    passes: str = "{} IS NULL"

    def column(self, name: str) -> str:
        """Qualified, since SQLite takes an unknown name in double quotes for text."""
        return f"t.{self.name(name)}"

    def result_name(self, wanted: str) -> str:
        """A long name loses its middle: its end tells results apart, and a number may yet follow."""
        name = re.sub(self.unfit, "_", wanted).encode()
        if len(name) > self.longest - 4:
            name = name[: self.longest - 17] + b"_" + name[-12:]
        return name.decode(errors="ignore")

    def number(self, value: float) -> str:
        """A cut or a code, as people see it wherever the database reads that as the same float."""
        plain = number_text(value)
        if "e" in plain or sum(map(str.isdigit, plain)) > _EXACT_DIGITS:
            return self.real(value)
        if self.misreads_decimals and "." in plain and self.real(value) != repr(value):
            return self.real(value)
        return plain


_BACKTICKS = partial(_quoted, opening="`")
_NOT_FINITE = "{0} NOT BETWEEN -1e308 AND 1e308"
_NOT_ISO = "NOT LIKE '____-__-__%'"
_IN_ZONE = (
    "(CASE WHEN {0}::text ~ '.*:[0-9.]+ ?([-+][0-9:]+|Z|UTC)$' "
    "THEN TIMEZONE({name}, {0}::text::timestamptz) + INTERVAL '{seconds} seconds' ELSE {0}::timestamp END)"
)
SYNTAX = {
    "sqlite": Dialect(
        text=partial(_spliced, character="CHAR", join=" || "),
        real=_sqlite_float,
        exact="{} COLLATE BINARY",
        trimmed="TRIM({})",
        moment="DATETIME(SUBSTR({}, 1, 19))",
        moment_literal="'{}'",
        booleans=("0", "1"),
        item="JSON_EXTRACT({}, '$[{place}]')",
        misreads_decimals=True,
        not_number=f"TYPEOF({{0}}) = 'text' OR {_NOT_FINITE}",
        not_date=f"{{0}} {_NOT_ISO} OR DATETIME(SUBSTR({{0}}, 1, 19)) IS NULL",
        not_text="TYPEOF({0}) <> 'text'",
        passes="JSON_EXTRACT('[]', {}) IS NULL",  # it has no function that fails, but quotes a bad path
    ),
    "postgresql": Dialect(
        text=_postgresql_text,
        real="{!r}::float8".format,
        exact='{}::text COLLATE "C"',
        trimmed='TRIM({}::text) COLLATE "C"',
        moment="DATE_TRUNC('second', {}::timestamp)",
        item="{}::json ->> {place}",
        longest=63,
        names_keep_case=True,
        is_narrow="PG_TYPEOF({0}) = 'real'::regtype",
        not_number="{0}::float8 NOT BETWEEN -1e308 AND 1e308",
        not_date=f"PG_TYPEOF({{0}})::text !~ '^(date|timestamp)' AND {{0}}::text {_NOT_ISO}",
        has_zone="PG_TYPEOF({0}) = 'timestamptz'::regtype",
        in_zone=_IN_ZONE,
        not_text="PG_TYPEOF({0})::text ~ '^(smallint|integer|bigint|numeric|real|double|boolean|timestamp)'",
        passes="CAST({} AS integer) IS NULL",
    ),
    "mysql": Dialect(
        name=_BACKTICKS,
        text=_mysql_text,
        exact="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
        trimmed="CAST(TRIM(CONVERT({} USING utf8mb4)) AS BINARY)",
        lowered="CAST(LOWER(TRIM(CONVERT({} USING utf8mb4))) AS BINARY)",
        moment="CAST(LEFT({}, 19) AS DATETIME)",
        unfit=r"[\0\U00010000-\U0010ffff]|^\s|\s$",
        concat=("CONCAT({})", ","),
        item="JSON_UNQUOTE(JSON_EXTRACT({}, '$[{place}]'))",
        has_bits=True,
        is_narrow="CONCAT({0}) + 0e0 <> {0}",  # only a FLOAT differs from its own text
        not_number="CHARSET({0}) <> 'binary'",
        not_date=f"CONCAT({{0}}) {_NOT_ISO}",
        not_text="CHARSET({0}) = 'binary'",
        fail="~0 + LENGTH(CONCAT({column}, {message}))",  # the overflow's error quotes the expression
    ),
    "sqlserver": Dialect(
        name=partial(_quoted, opening="[", closing="]"),
        text=partial(_spliced, character="NCHAR", join=" + ", prefix="N"),
        exact="(CAST({} AS nvarchar(max)) + N'|') COLLATE Latin1_General_100_BIN2",
        trimmed="LTRIM(RTRIM(CAST({} AS nvarchar(max)))) COLLATE Latin1_General_100_BIN2",
        end="|",
        longest=128,
        moment="CAST(CONVERT(varchar(19), {}, 120) AS datetime2)",
        moment_literal="CAST('{}' AS datetime2)",
        booleans=("0", "1"),
        concat=("CONCAT(CAST(N'' AS nvarchar(max)), {})", ","),  # or it would stop at 4,000 characters
        item="JSON_VALUE({}, '$[{place}]')",
        is_narrow="SQL_VARIANT_PROPERTY({0}, 'BaseType') = 'real'",
        not_number="CAST(SQL_VARIANT_PROPERTY({0}, 'BaseType') AS sysname) LIKE '%char'",
        not_date=f"CONVERT(varchar(19), {{0}}, 120) {_NOT_ISO}",
        # SQL_VARIANT_PROPERTY refuses varchar(max). Beside anything but text, '00' becomes a number.
        not_text="CAST(COALESCE(NULLIF({0}, {0}), '00') AS varchar(40)) <> '00'",
        passes="CAST({} AS int) IS NULL",
    ),
    "duckdb": Dialect(
        text=partial(_spliced, character="CHR", join=" || "),
        exact='{}::VARCHAR COLLATE "binary"',
        trimmed="TRIM({}::VARCHAR COLLATE \"binary\", ' ')",
        moment="DATE_TRUNC('second', {}::TIMESTAMP)",
        item="JSON_EXTRACT_STRING({}, '$[{place}]')",
        is_narrow="TYPEOF({0}) = 'FLOAT'",
        as_number="{}::DOUBLE",
        not_number="TYPEOF({0}) = 'VARCHAR' OR {0}::DOUBLE NOT BETWEEN -1e308 AND 1e308",
        not_date=f"{{0}}::VARCHAR {_NOT_ISO}",
        has_zone="TYPEOF({0}) LIKE '%TIME ZONE'",
        in_zone=_IN_ZONE,
        not_text="TYPEOF({0}) NOT SIMILAR TO 'VARCHAR.*|ENUM.*|DATE'",
        fail="ERROR({message})",
    ),
    "spark": Dialect(
        name=_BACKTICKS,
        # Both would put a variable in the place of ${...}, and some clients split at any semicolon.
        text=partial(_escaped, also="$;"),
        exact="CAST({} AS STRING)",  # which drops the column's collation
        trimmed="TRIM(CAST({} AS STRING))",
        moment="CAST(SUBSTR(CAST({} AS STRING), 1, 19) AS TIMESTAMP)",
        unfit=r"\0|\$(?=\{)",
        concat=("CONCAT({})", ","),
        item="""GET_JSON_OBJECT(CONCAT('{{"a":', {}, '}}'), '$.a[{place}]')""",  # Hive wants an object
        is_narrow="TYPEOF({0}) = 'float'",
        not_number="TYPEOF({0}) LIKE 'string%' OR ABS(CAST({0} AS DOUBLE)) > 1e308",
        not_date=f"CAST({{0}} AS STRING) {_NOT_ISO}",
        not_text="TYPEOF({0}) NOT RLIKE '^(string|varchar|char|date)'",
        is_instant="TYPEOF({0}) = 'timestamp'",
        fail="CAST(RAISE_ERROR({message}) AS INT)",
    ),
    "bigquery": Dialect(
        name=partial(_escaped, quote="`"),
        text=_escaped,
        real=repr,
        exact="COLLATE({}, '')",
        trimmed="TRIM(COLLATE({}, ''), ' ')",
        as_text="CAST({} AS STRING)",
        moment="DATETIME_TRUNC(CAST({} AS DATETIME), SECOND)",
        moment_literal="DATETIME '{}'",
        item="JSON_VALUE({}, '$[{place}]')",
        unfit=rf'[{_CONTROL}!"$()*,./;?@\[\\\]^`{{}}~]',
        not_number=_NOT_FINITE,
        not_text="TYPEOF({0}) <> 'STRING'",
        fail="ERROR({message})",
    ),
    "snowflake": Dialect(
        text=_escaped,
        real="'{!r}'::FLOAT".format,
        exact="COLLATE({}, 'utf8')",
        trimmed="COLLATE(TRIM({}, ' '), 'utf8')",
        as_text="{}::VARCHAR",
        moment="DATE_TRUNC('second', {}::TIMESTAMP_NTZ)",
        moment_literal="'{}'::TIMESTAMP_NTZ",
        names_keep_case=True,
        item="GET(PARSE_JSON({}), {place})::VARCHAR",
        folds_to_upper=True,
        not_number=f"IS_VARCHAR(TO_VARIANT({{0}})) OR {_NOT_FINITE}",
        not_date="IS_INTEGER(TO_VARIANT({0})) OR "
        f"(IS_VARCHAR(TO_VARIANT({{0}})) AND {{0}}::VARCHAR {_NOT_ISO})",
        has_zone="TYPEOF(TO_VARIANT({0})) IN ('TIMESTAMP_TZ', 'TIMESTAMP_LTZ')",
        not_text="NOT IS_VARCHAR(TO_VARIANT({0}))",
        passes="CAST({} AS INTEGER) IS NULL",
    ),
}
# Before version 4, Hive can neither ask a column's type nor fail with a message.
SYNTAX["hive"] = replace(
    SYNTAX["spark"],
    is_narrow="CAST(CAST({0} AS STRING) AS DOUBLE) <> {0}",
    not_number="CAST({0} AS DOUBLE) IS NULL OR CAST({0} AS DOUBLE) NOT BETWEEN -1e308 AND 1e308",
    not_text="",
    is_instant="",
    fail="ASSERT_TRUE({column} IS NULL)",
)
