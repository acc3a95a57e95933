"""How each database writes names, text, numbers and dates, and compares text exactly."""

from dataclasses import replace
from functools import partial

from trees.core.export.code.sql_literals import (
    CONTROL,
    clickhouse_text,
    escaped,
    maxcompute_text,
    mysql_text,
    oracle_float,
    oracle_text,
    postgresql_text,
    quoted,
    spliced,
    sqlite_float,
)
from trees.core.export.code.sql_syntax import Dialect

_BACKTICKS = partial(quoted, opening="`")
_NOT_FINITE = "{0} NOT BETWEEN -1e308 AND 1e308"
_NOT_ISO = "NOT LIKE '____-__-__%'"
_IN_ZONE = (
    "(CASE WHEN {0}::text ~ '.*:[0-9.]+ ?([-+][0-9:]+|Z|UTC)$' "
    "THEN TIMEZONE({name}, {0}::text::timestamptz) + INTERVAL '{seconds} seconds' ELSE {0}::timestamp END)"
)
_ORACLE_TYPE = "SUBSTR(DUMP({0}), 1, 7)"  # it has no other way to ask
_ORACLE_TEXT = "SUBSTR(DUMP({0}), 1, 6) IN ('Typ=1 ', 'Typ=96')"
SYNTAX = {
    "sqlite": Dialect(
        text=partial(spliced, character="CHAR", join=" || "),
        real=sqlite_float,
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
        text=postgresql_text,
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
        text=mysql_text,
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
        name=partial(quoted, opening="[", closing="]"),
        text=partial(spliced, character="NCHAR", join=" + ", prefix="N"),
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
        text=partial(spliced, character="CHR", join=" || "),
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
        text=partial(escaped, also="$;"),
        exact="CAST({} AS STRING)",  # which drops the column's collation
        trimmed="TRIM(CAST({} AS STRING))",
        moment="CAST(SUBSTR(CAST({} AS STRING), 1, 19) AS TIMESTAMP)",
        unfit=r"\0|\$(?=\{)",
        unusable=r"\0|\$\{",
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
        name=partial(escaped, quote="`"),
        text=escaped,
        real=repr,
        exact="COLLATE({}, '')",
        trimmed="TRIM(COLLATE({}, ''), ' ')",
        as_text="CAST({} AS STRING)",
        moment="DATETIME_TRUNC(CAST({} AS DATETIME), SECOND)",
        moment_literal="DATETIME '{}'",
        item="JSON_VALUE({}, '$[{place}]')",
        unfit=rf'[{CONTROL}!"$()*,./;?@\[\\\]^`{{}}~]',
        not_number=_NOT_FINITE,
        most_bytes=1_000_000,
        not_text="TYPEOF({0}) <> 'STRING'",
        fail="ERROR({message})",
    ),
    "snowflake": Dialect(
        text=escaped,
        real="'{!r}'::FLOAT".format,
        exact="COLLATE({}, 'utf8')",
        trimmed="COLLATE(TRIM({}, ' '), 'utf8')",
        as_text="{}::VARCHAR",
        moment="DATE_TRUNC('second', {}::TIMESTAMP_NTZ)",
        moment_literal="'{}'::TIMESTAMP_NTZ",
        names_keep_case=True,
        item="GET(PARSE_JSON({}), {place})::VARCHAR",
        folds_to_upper=True,
        most_bytes=1_000_000,
        not_number=f"IS_VARCHAR(TO_VARIANT({{0}})) OR {_NOT_FINITE}",
        not_date="IS_INTEGER(TO_VARIANT({0})) OR "
        f"(IS_VARCHAR(TO_VARIANT({{0}})) AND {{0}}::VARCHAR {_NOT_ISO})",
        has_zone="TYPEOF(TO_VARIANT({0})) IN ('TIMESTAMP_TZ', 'TIMESTAMP_LTZ')",
        not_text="NOT IS_VARCHAR(TO_VARIANT({0}))",
        passes="CAST({} AS INTEGER) IS NULL",
    ),
    "oracle": Dialect(
        text=oracle_text,
        real=oracle_float,
        exact="TO_CHAR({}) COLLATE BINARY",
        trimmed="NVL(TRIM(TO_CHAR({})), ' ') COLLATE BINARY",
        empty=" ",
        moment=f"CASE WHEN {_ORACLE_TEXT} "
        "THEN TO_DATE(REPLACE(SUBSTR({0}, 1, 19), 'T', ' '), 'YYYY-MM-DD HH24:MI:SS') "
        "ELSE CAST({0} AS DATE) END",
        booleans=("0", "1"),
        item="JSON_VALUE({}, '$[{place}]')",
        names_keep_case=True,
        folds_to_upper=True,
        unfit=r'[\0"&]',
        unusable=r'[\0"]',
        longest=128,
        longest_read=128,
        table_as="",
        most_listed=1000,
        needs="It needs Oracle 12.2 or later, to which empty text is a blank.",
        is_narrow=f"{_ORACLE_TYPE} = 'Typ=100'",
        not_number=f"{_ORACLE_TEXT} OR TO_BINARY_DOUBLE(ABS({{0}})) >= BINARY_DOUBLE_INFINITY",  # as NaN is
        not_date=f"{_ORACLE_TEXT} AND {{0}} {_NOT_ISO}",
        has_zone=f"{_ORACLE_TYPE} IN ('Typ=181', 'Typ=188', 'Typ=231')",
        not_text=f"NOT ({_ORACLE_TEXT})",
        not_code=f"{_ORACLE_TYPE} IN ('Typ=100', 'Typ=101')",
        passes="TO_NUMBER({}) IS NULL",
    ),
    "trino": Dialect(
        text=partial(spliced, character="CHR", join=" || "),
        exact="CAST({} AS varchar)",
        trimmed="TRIM(CAST({} AS varchar), ' ')",
        as_text="IF({0} IS NOT NULL, FORMAT('%s', {0}))",  # a CAST would make 1.23E2 of 123
        as_number="CAST({} AS double)",
        moment="CAST(REPLACE(SUBSTR(CAST({} AS varchar), 1, 19), 'T', ' ') AS timestamp)",
        item="JSON_EXTRACT_SCALAR({}, '$[{place}]')",
        most_bytes=1_000_000,
        is_narrow="TYPEOF({0}) = 'real'",
        not_number="TYPEOF({0}) LIKE '%char%' OR NOT IS_FINITE(CAST({0} AS double))",
        not_date=f"CAST({{0}} AS varchar) {_NOT_ISO}",
        has_zone="TYPEOF({0}) LIKE '%time zone'",
        not_text="TYPEOF({0}) NOT LIKE '%char%' AND TYPEOF({0}) <> 'date'",
        fail="CAST(FAIL({message}) AS integer)",
    ),
    # The names of its own functions are matched in their case.
    "clickhouse": Dialect(
        name=partial(clickhouse_text, quote="`"),
        text=clickhouse_text,
        exact="toString({})",
        trimmed="trimBoth(toString({}))",
        as_number="toFloat64({})",
        # Its dates reach only from 1970 or 1900 to 2299 at most, so times are compared as text.
        moment="rightPad(replaceAll(substring(toString({}), 1, 19), 'T', ' '), 19, ' 00:00:00')",
        moment_literal="'{}'",
        concat=("concat({})", ","),
        item="nullIf(JSONExtractString({}, {place} + 1), '')",
        names_keep_case=True,
        most_bytes=262_144,
        needs="A column that may be blank must be Nullable, or its blanks are stored as 0 or as empty text.",
        is_narrow="toTypeName({0}) LIKE '%Float32%'",
        not_number="toTypeName({0}) LIKE '%String%' OR NOT isFinite(toFloat64OrZero(toString({0})))",
        not_date=f"toString({{0}}) {_NOT_ISO} OR length(toString({{0}})) BETWEEN 11 AND 18",
        not_text="NOT match(toTypeName({0}), 'String|Enum|Date(32)?[)]*$')",
        fail="throwIf(isNotNull({column}) AND ifNull({test}, 0), {message})",
    ),
}
# Before version 4, Hive can neither ask a column's type nor fail with a message.
SYNTAX["hive"] = replace(
    SYNTAX["spark"],
    as_number="CAST({} AS DOUBLE)",
    refuses_bigints=True,
    is_narrow="CAST(CAST({0} AS STRING) AS DOUBLE) <> CAST({0} AS DOUBLE)",
    not_number="CAST({0} AS DOUBLE) IS NULL OR CAST({0} AS DOUBLE) NOT BETWEEN -1e308 AND 1e308",
    not_text="",
    is_instant="",
    fail="ASSERT_TRUE({column} IS NULL)",
)
SYNTAX["maxcompute"] = replace(
    SYNTAX["hive"],
    text=maxcompute_text,
    moment="CAST(RPAD(REPLACE(SUBSTR(CAST({} AS STRING), 1, 19), 'T', ' '), 19, ' 00:00:00') AS DATETIME)",
    moment_literal="DATETIME '{}'",
    unfit=r"\W",
    longest=128,
    most_bytes=2_000_000,
    needs="It needs the data types of MaxCompute 2.0: odps.sql.type.system.odps2=true.",
    fail="FAILIF({column} IS NOT NULL, {message})",
)
