"""One SELECT: the table's columns, then the results.

Each result is a CASE of its own, so rows keep their order. Derived columns come from `sql_layers`.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from trees.core.base.errors import RulewoodError, listed, unknown
from trees.core.base.formatting import one_line
from trees.core.data.features import Feature
from trees.core.export import DIALECTS
from trees.core.export.code.dialects import SYNTAX
from trees.core.export.code.inputs import Input, columns_read, engine_for, inputs_of, supplied
from trees.core.export.code.remarks import harmless, mention, recipes
from trees.core.export.code.sql_checks import comment, size_warning, where
from trees.core.export.code.sql_functions import FUNCTIONS
from trees.core.export.code.sql_layers import Layers
from trees.core.export.code.sql_results import Writer
from trees.core.export.code.sql_syntax import Dialect
from trees.core.models.protocol import Model, Reason, named_outputs


def write(
    model: Model,
    dialect: str = "sqlite",
    table: str = "data",
    columns: Iterable[str] = (),
    derived: str = "compute",
    note: str = "",
    *,
    numbers: Mapping[str, Feature] | None = None,
) -> str:
    """`table` may name a schema too, with a dot. `columns` are names that no result may take.

    `numbers` are further results: some of the model's used features, as doubles.
    """
    check_dialect(dialect)
    syntax, table = syntax_for(table, SYNTAX[dialect])
    engine = engine_for(dialect, derived)
    read = columns_read(model, engine)
    _check_names(table, [*read], dialect, syntax)
    taken = [*columns, *read]
    outputs = named_outputs(model, taken, syntax.result_name)
    layers = Layers(syntax, FUNCTIONS[dialect], [*taken, *(one.name for one in model.features), *outputs])
    writer = Writer(layers, inputs_of(model.used_features, engine))
    results = {syntax.name(name): writer.expression(output) for name, output in outputs.items()}
    results |= {syntax.name(name): writer.number(one) for name, one in (numbers or {}).items()}
    source, checks = ".".join(map(syntax.name, table.split("."))), where(supplied(writer.inputs), syntax)
    query = layers.query(results, source, checks)
    title, *header = _header(model, dialect, engine, read)
    header = [title, *filter(None, [harmless(note)]), *size_warning(query, dialect), *header]
    return "\n".join([*map(comment, header), query])


def check_dialect(dialect: str) -> None:
    if dialect not in SYNTAX:
        raise unknown("dialect", dialect, SYNTAX)


def syntax_for(table: str, syntax: Dialect) -> tuple[Dialect, str]:
    """Snowflake and Oracle store ordinary names in upper case. A quoted table has them as written."""
    if not syntax.folds_to_upper:
        return syntax, table
    if '"' in table:
        return syntax, ".".join(part.removeprefix('"').removesuffix('"') for part in table.split("."))

    def name(text: str) -> str:
        return syntax.name(text.upper() if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$]*", text) else text)

    return replace(syntax, name=name, names_keep_case=False), table


def _check_names(table: str, columns: list[str], dialect: str, syntax: Dialect) -> None:
    if not all(table.split(".")):
        raise RulewoodError("Give the name of the table, such as “data” or “sales.customers”.")
    barred = f"^$|{syntax.unusable}"
    names = [*table.split("."), *columns]
    if unfit := [
        one_line(n) for n in names if re.search(barred, n) or 0 < syntax.longest_read < len(n.encode())
    ]:
        raise RulewoodError(f"{DIALECTS[dialect]} cannot take the name {listed(unfit)}. Rename it.")
    seen: dict[bytes, str] = {}
    for name in () if syntax.names_keep_case else columns:
        if (twin := seen.setdefault(name.encode().lower(), name)) != name:
            raise RulewoodError(
                f"{DIALECTS[dialect]} cannot tell “{twin}” from “{name}”. Rename one of them."
            )


def _header(model: Model, dialect: str, engine: str, inputs: dict[str, Input]) -> list[str]:
    lines = [f"Rulewood model of {mention(model.target.name)}, for {DIALECTS[dialect]}."]
    lines += filter(None, [SYNTAX[dialect].needs])
    if inputs:
        dates = any(given.form == "date" for given in inputs.values())
        iso = " Dates are ISO text, as in 2024-01-31 09:30:00." if dates and dialect == "sqlite" else ""
        lines.append(f"It expects these columns, with numbers in numeric types and NULL for a blank.{iso}")
        lines += [f"  {mention(name)}: {given.expectation}" for name, given in inputs.items()]
        if where(inputs.values(), SYNTAX[dialect]):
            lines.append("The WHERE drops no row. It stops the query if a column holds anything else.")
    lines += recipes(model, engine)
    if any(isinstance(output, Reason) for output in model.outputs()):
        lines.append(
            "Each reason lists the row's bins that lose points, the worst first, and takes one of them."
        )
    return lines
