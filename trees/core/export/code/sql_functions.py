"""How each database computes: its floats, its dates, and where it keeps a value that is used again."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Functions:
    """In the templates, {} and {0} are values."""

    double: str = "CAST({} AS DOUBLE)"
    printed: str = ""  # a 32-bit float as the decimal that it prints as
    plain: str = ""  # text, where the dialect's `exact` is something else
    flag: str = "CAST({0} AS INTEGER)"  # a test as 1, 0 or NULL
    floor: str = "FLOOR({0})"
    ceil: str = "CEIL({0})"
    ln: str = "LN({0})"
    log10: str = "LOG10({0})"
    extremes: tuple[str, str] | None = None  # the least and the greatest, if a NULL makes them NULL
    overflow_fails: bool = False  # or else it gives infinity
    seconds: str  # from 1970 to a moment
    date: str  # so many days after 1970
    part: str = "EXTRACT({part} FROM {0})"
    # Values that are computed from a row go in a "join" to it, in "layers" over it, or "inside" each result.
    keeps: Literal["join", "layers", "inside"]
    join: str = "{}"  # around a layer's values; for "layers", around the names that t.* leaves out
    most_layers: int = 500


FUNCTIONS = {
    "sqlite": Functions(
        double="CAST({} AS REAL)",
        flag="{0}",
        # Some versions give 2.9999999999999996 for 1000.
        log10="CASE WHEN {0} = POWER(10, ROUND(LOG10({0}))) THEN ROUND(LOG10({0})) ELSE LOG10({0}) END",
        extremes=("MIN", "MAX"),
        seconds="STRFTIME('%s', {0})",
        date="DATE({0} * 86400, 'unixepoch')",
        part="STRFTIME('%{letter}', {0})",
        keeps="inside",
    ),
    "postgresql": Functions(
        double="CAST({} AS float8)",
        printed="{}::text::float8",
        log10="LOG({0})",
        overflow_fails=True,
        seconds="EXTRACT(EPOCH FROM {0})",
        date="DATE '1970-01-01' + CAST({0} AS integer)",
        keeps="join",
        join="CROSS JOIN LATERAL (SELECT{named}\nOFFSET 0) AS {alias}",  # or each use would be a copy
    ),
    "mysql": Functions(
        double="({} + 0e0)",
        printed="CONCAT({}) + 0e0",
        plain="CONVERT({} USING utf8mb4)",
        flag="{0}",
        extremes=("LEAST", "GREATEST"),
        overflow_fails=True,
        seconds="TIMESTAMPDIFF(SECOND, '1970-01-01', {0})",
        date="DATE '1970-01-01' + INTERVAL {0} DAY",
        keeps="join",
        # MariaDB has no other way to join a row to what is computed from it.
        join="CROSS JOIN JSON_TABLE(JSON_ARRAY({values}\n), '$' COLUMNS ({columns})) AS {alias}",
        most_layers=60,
    ),
    "sqlserver": Functions(
        double="CAST({} AS float)",
        printed="CAST(CAST({} AS varchar(40)) AS float)",
        plain="CAST({} AS nvarchar(max)) COLLATE Latin1_General_100_BIN2",
        flag="CASE WHEN {0} THEN 1 WHEN NOT {0} THEN 0 END",
        ceil="CEILING({0})",
        ln="LOG({0})",
        overflow_fails=True,
        seconds="DATEDIFF_BIG(second, '1970-01-01', {0})",
        date="DATEADD(day, {0}, CAST('1970-01-01' AS date))",
        part="{part}({0})",
        keeps="join",
        join="CROSS APPLY (SELECT{named}\n) AS {alias}",
    ),
    "duckdb": Functions(
        printed="{}::VARCHAR::DOUBLE",
        seconds="EPOCH({0})",
        date="DATE '1970-01-01' + CAST({0} AS INTEGER)",
        keeps="layers",
        join="EXCLUDE ({})",
    ),
    "spark": Functions(
        printed="CAST(CAST({} AS STRING) AS DOUBLE)",
        flag="CAST({0} AS INT)",
        # Their own give 64-bit integers.
        floor="CASE WHEN ABS({0}) < 1e18 THEN CAST(FLOOR({0}) AS DOUBLE) ELSE {0} END",
        ceil="CASE WHEN ABS({0}) < 1e18 THEN CAST(CEIL({0}) AS DOUBLE) ELSE {0} END",
        seconds="DATEDIFF({0}, '1970-01-01') * 86400e0 + HOUR({0}) * 3600 + MINUTE({0}) * 60 + SECOND({0})",
        date="DATE_ADD(DATE '1970-01-01', CAST({0} AS INT))",
        part="{part}({0})",
        keeps="join",
        join="LATERAL VIEW INLINE(ARRAY(STRUCT({values}\n))) {alias} AS {names}",
    ),
    "bigquery": Functions(
        double="CAST({} AS FLOAT64)",
        extremes=("LEAST", "GREATEST"),
        overflow_fails=True,
        seconds="DATETIME_DIFF({0}, DATETIME '1970-01-01', SECOND)",
        date="DATE_FROM_UNIX_DATE(CAST({0} AS INT64))",
        keeps="layers",
        join="EXCEPT ({})",
    ),
    "snowflake": Functions(
        log10="LOG(10, {0})",
        extremes=("LEAST", "GREATEST"),
        overflow_fails=True,
        seconds="DATE_PART(epoch_second, {0})",
        date="DATEADD(day, CAST({0} AS INTEGER), DATE '1970-01-01')",
        keeps="layers",
        join="EXCLUDE ({})",
    ),
}
FUNCTIONS["hive"] = FUNCTIONS["spark"]
