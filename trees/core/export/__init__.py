"""Models as files for people and for other programs. Each format's libraries load only when it is used."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _, english, gettext_noop, one_language

if TYPE_CHECKING:
    from trees.core.models.protocol import Model


@dataclass(frozen=True)
class Format:
    label: str
    description: str
    extension: str
    media_type: str
    writer: str  # "module.function" in this package
    binary: bool = False
    only: str = ""  # the one kind of model that it can show, if not all


def _picture(name: str, description: str, media_type: str, *, binary: bool = True) -> Format:
    return Format(name.upper(), description, name, media_type, f"pictures.draw.{name}", binary, "tree")


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    "text": Format(
        gettext_noop("Text"),
        gettext_noop("Plain words, one line a rule or bin."),
        "txt",
        "text/plain",
        "reports.text.write",
    ),
    "markdown": Format(
        "Markdown",
        gettext_noop("Tables for a wiki or a report."),
        "md",
        "text/markdown",
        "reports.markdown.write",
    ),
    "csv": Format(
        "CSV",
        gettext_noop("One row a rule or bin, with its figures."),
        "csv",
        "text/csv",
        "reports.csv.write",
    ),
    "xlsx": Format(
        "Excel",
        gettext_noop("A workbook with the figures and charts."),
        "xlsx",
        _XLSX,
        "reports.xlsx.write",
        binary=True,
    ),
    "json": Format(
        "JSON", gettext_noop("The whole model. It imports again."), "json", "application/json", "schema.write"
    ),
    "sql": Format(
        "SQL", gettext_noop("One SELECT that scores a table."), "sql", "application/sql", "code.sql.write"
    ),
    "sas": Format(
        "SAS", gettext_noop("One data step that scores a data set."), "sas", "text/plain", "code.sas.write"
    ),
    "python": Format(
        "Python",
        gettext_noop("A module that needs no libraries."),
        "py",
        "text/x-python",
        "code.python.write",
    ),
    "pmml": Format(
        "PMML", gettext_noop("PMML 4.4, for scoring engines."), "pmml", "application/xml", "code.pmml.write"
    ),
    "dot": Format(
        "DOT",
        gettext_noop("The picture's source, for Graphviz."),
        "dot",
        "text/vnd.graphviz",
        "pictures.dot.write",
        only="tree",
    ),
    "svg": _picture(
        "svg", gettext_noop("A picture that stays sharp at any size."), "image/svg+xml", binary=False
    ),
    "png": _picture("png", gettext_noop("A picture for slides and messages."), "image/png"),
    "pdf": _picture("pdf", gettext_noop("A picture for printing."), "application/pdf"),
}
_FOR_PROGRAMS = ("json", "sql", "sas", "python", "pmml")


DIALECTS = {
    "sqlite": "SQLite",
    "postgresql": "PostgreSQL",
    "mysql": gettext_noop("MySQL and MariaDB"),
    "sqlserver": "SQL Server",
    "duckdb": "DuckDB",
    "spark": "Spark",
    "hive": "Hive",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
    "oracle": "Oracle",
    "trino": "Trino",
    "clickhouse": "ClickHouse",
    "maxcompute": "MaxCompute",
}
# No engine of these can be had for the tests, which only parse their SQL.
NEVER_RUN = ("sqlserver", "bigquery", "snowflake", "oracle", "maxcompute")
# Where SQL, SAS, Python and PMML get a derived column.
DERIVED = {
    "compute": gettext_noop("Computed from the raw columns"),
    "supply": gettext_noop("Supplied with the data"),
}


def formats_for(kind: str) -> dict[str, Format]:
    return {name: format for name, format in FORMATS.items() if format.only in ("", kind)}


def export(model: "Model", format: str, **options: Any) -> str | bytes:
    """Bytes for a binary format, else text. An option that is None takes its default."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    chosen, offered = FORMATS[format], formats_for(model.kind)
    if format not in offered:
        from trees.core.models.kinds import KINDS

        message = _("{format} cannot show {kind}. Choose from: {others}.")
        raise RulewoodError(
            message.format(format=_(chosen.label), kind=_(KINDS[model.kind].noun), others=", ".join(offered))
        )
    module, function = chosen.writer.rsplit(".", 1)
    writer = getattr(import_module(f"{__name__}.{module}"), function)
    options = options_for(writer, options, _(chosen.label))
    with english() if format in _FOR_PROGRAMS else one_language():
        return writer(model, **options)


def options_for(writer: Callable[..., Any], options: dict[str, Any], label: str) -> dict[str, Any]:
    """Those that are given, all of which it must have."""
    options = {name: value for name, value in options.items() if value is not None}
    _model, *known = inspect.signature(writer).parameters
    if strangers := [name for name in options if name not in known]:
        message = _("The {format} export has no option “{name}”.")
        raise RulewoodError(message.format(format=label, name=strangers[0]))
    return options


def as_file(content: str | bytes, format: str) -> bytes:
    """An export as it is saved or downloaded. Excel, SAS and sqlcmd know UTF-8 by a byte order mark."""
    if isinstance(content, bytes):
        return content
    for_sqlcmd = format == "sql" and content.partition("\n")[0].endswith(f"for {DIALECTS['sqlserver']}.")
    return content.encode("utf-8-sig" if format in ("csv", "sas") or for_sqlcmd else "utf-8")


def load_model(source: str | bytes) -> "Model":
    """Read a model file, checking all of it."""
    from trees.core.export.schema import read

    return read(source)
