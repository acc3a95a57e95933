"""How each database writes names, text, numbers and dates, and compares text exactly."""

import math
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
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
    """In the templates, {} is a column or a literal."""

    name: Callable[[str], str] = partial(_quoted, opening='"')
    text: Callable[[str], str]
    real: Callable[[float], str] = _with_exponent
    exact: str  # text that compares by its characters, whatever the column's collation
    trimmed: str  # the same, without the spaces around it
    end: str = ""  # what `exact` appends, where trailing spaces would otherwise not count
    moment: str  # a date or a time, cut to the second
    moment_literal: str = "TIMESTAMP '{}'"
    booleans: tuple[str, str] = ("FALSE", "TRUE")
    names_keep_case: bool = False
    unfit: str = r"\0"  # what the name of a result cannot hold
    longest: int = 255  # bytes in the name of a result
    misreads_decimals: bool = False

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
SYNTAX = {
    "sqlite": Dialect(
        text=partial(_spliced, character="CHAR", join=" || "),
        real=_sqlite_float,
        exact="{} COLLATE BINARY",
        trimmed="TRIM({})",
        moment="DATETIME(SUBSTR({}, 1, 19))",
        moment_literal="'{}'",
        booleans=("0", "1"),
        misreads_decimals=True,
    ),
    "postgresql": Dialect(
        text=_postgresql_text,
        real="{!r}::float8".format,
        exact='{}::text COLLATE "C"',
        trimmed='TRIM({}::text) COLLATE "C"',
        moment="DATE_TRUNC('second', {}::timestamp)",
        longest=63,
        names_keep_case=True,
    ),
    "mysql": Dialect(
        name=_BACKTICKS,
        text=_mysql_text,
        exact="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
        trimmed="CAST(TRIM(CONVERT({} USING utf8mb4)) AS BINARY)",
        moment="CAST(LEFT({}, 19) AS DATETIME)",
        unfit=r"[\0\U00010000-\U0010ffff]|^\s|\s$",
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
    ),
    "duckdb": Dialect(
        text=partial(_spliced, character="CHR", join=" || "),
        exact='{}::VARCHAR COLLATE "binary"',
        trimmed="TRIM({}::VARCHAR COLLATE \"binary\", ' ')",
        moment="DATE_TRUNC('second', {}::TIMESTAMP)",
    ),
    "spark": Dialect(
        name=_BACKTICKS,
        # Both would put a variable in the place of ${...}, and some clients split at any semicolon.
        text=partial(_escaped, also="$;"),
        exact="{}",
        trimmed="TRIM({})",
        moment="CAST(SUBSTR(CAST({} AS STRING), 1, 19) AS TIMESTAMP)",
        unfit=r"\0|\$(?=\{)",
    ),
    "bigquery": Dialect(
        name=partial(_escaped, quote="`"),
        text=_escaped,
        real=repr,
        exact="COLLATE({}, '')",
        trimmed="TRIM(COLLATE({}, ''), ' ')",
        moment="DATETIME_TRUNC(CAST({} AS DATETIME), SECOND)",
        moment_literal="DATETIME '{}'",
        unfit=rf'[{_CONTROL}!"$()*,./;?@\[\\\]^`{{}}~]',
    ),
    "snowflake": Dialect(
        text=_escaped,
        real="'{!r}'::FLOAT".format,
        exact="COLLATE({}, 'utf8')",
        trimmed="COLLATE(TRIM({}, ' '), 'utf8')",
        moment="DATE_TRUNC('second', {}::TIMESTAMP_NTZ)",
        moment_literal="'{}'::TIMESTAMP_NTZ",
        names_keep_case=True,
    ),
}
