"""One SELECT: the table's columns, then the results.

Each result is a CASE of its own. That needs no join, so rows keep their order, and no lateral
subquery, which half of the dialects lack.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from functools import cache
from math import floor

from trees.core.base.errors import RulewoodError, listed, unknown
from trees.core.base.formatting import EPOCH, one_line
from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.floats import narrow_cut, narrow_twin
from trees.core.derive import recipe_notes
from trees.core.export import DIALECTS
from trees.core.export.code.dialects import SYNTAX, Dialect
from trees.core.export.code.inputs import Input, Test, flattened, inputs_of, joined
from trees.core.export.code.sql_checks import mention, where
from trees.core.models.protocol import Cell, Logistic, Lookup, Model, Output, Steps, Sum, named_outputs

NESTING = 9  # SQL Server allows ten CASEs inside each other, and SQLite's parser few more


def write(model: Model, dialect: str = "sqlite", table: str = "data", columns: Iterable[str] = ()) -> str:
    """`table` may name a schema too, with a dot. `columns` are names that no result may take."""
    if dialect not in SYNTAX:
        raise unknown("dialect", dialect, SYNTAX)
    syntax, table = _syntax_for(table, SYNTAX[dialect])
    writer = _Writer(syntax, inputs_of(model.used_features))
    _check_names(table, [*writer.inputs], dialect, syntax)
    outputs = named_outputs(model, columns, writer.syntax.result_name)
    selected = [
        "t.*",
        *(f"{writer.expression(one)} AS {writer.syntax.name(name)}" for name, one in outputs.items()),
    ]
    source = ".".join(map(writer.syntax.name, table.split(".")))
    body = ",\n  ".join(selected)
    header, checks = _header(model, dialect, writer.inputs), where(writer.inputs.values(), syntax)
    return f"{header}\nSELECT\n  {body}\nFROM {source} AS t\n{checks}"


def _syntax_for(table: str, syntax: Dialect) -> tuple[Dialect, str]:
    """Snowflake stores ordinary names in upper case. A table given in double quotes has names as written."""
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
    # Spark would put a variable in the place of ${...}, even in a name.
    barred = r"^$|\0|\$\{" if dialect in ("spark", "hive") else r"^$|\0"
    if unfit := [one_line(name) for name in (table, *columns) if re.search(barred, name)]:
        raise RulewoodError(f"{DIALECTS[dialect]} cannot take the name {listed(unfit)}. Rename it.")
    seen: dict[bytes, str] = {}
    for name in () if syntax.names_keep_case else columns:
        if (twin := seen.setdefault(name.encode().lower(), name)) != name:
            raise RulewoodError(
                f"{DIALECTS[dialect]} cannot tell “{twin}” from “{name}”. Rename one of them."
            )


def _header(model: Model, dialect: str, inputs: dict[str, Input]) -> str:
    lines = [f"Rulewood model of {mention(model.target.name)}, for {DIALECTS[dialect]}."]
    if inputs:
        dates = any(given.form == "date" for given in inputs.values())
        iso = " Dates are ISO text, as in 2024-01-31 09:30:00." if dates and dialect == "sqlite" else ""
        lines.append(f"It expects these columns, with numbers in numeric types and NULL for a blank.{iso}")
        lines += [f"  {mention(name)}: {given.expectation}" for name, given in inputs.items()]
        if where(inputs.values(), SYNTAX[dialect]):
            lines.append("The WHERE drops no row. It stops the query if a column holds anything else.")
    if derived := recipe_notes(model.used_features):
        lines.append("Required derived columns, which this query does not compute:")
        for name, recipe in derived.items():
            unharmed = mention(recipe)[1:-1] == recipe and ";" not in recipe
            lines.append(f"  {mention(name)}: {recipe if unharmed else 'see its recipe in the text export'}")
    # Clients that split scripts at semicolons do not all know a comment when they see one.
    return "\n".join(f"-- {line}".replace(";", ",") for line in lines)


class _Writer:
    def __init__(self, syntax: Dialect, inputs: dict[str, Input]) -> None:
        self.syntax, self.inputs = syntax, inputs
        self._tests = cache(self._written_tests)  # every result column repeats them
        self._steps = cache(lambda decision: flattened(decision.steps(), NESTING))

    def expression(self, output: Output) -> str:
        match output:
            case Lookup():
                return self.case(self._steps(output.decision), [*map(self.literal, output.cells)], "  ")
            case Sum():
                return "\n  + ".join([self.literal(output.constant), *map(self.expression, output.terms)])
            case Logistic():
                intercept, slope = self.literal(output.intercept), self.literal(output.slope)
                return f"1 / (1 + EXP(-({intercept} + {slope} * ({self.expression(output.total)}))))"

    def case(self, steps: Steps, literals: list[str], indent: str) -> str:
        """Steps that end in the same value as the ELSE after them are left out."""
        inner = indent + "  "
        arms = []
        for conditions, then in steps:
            value = literals[then] if isinstance(then, int) else self.case(then, literals, inner)
            arms.append((conditions, value))
            if not conditions:
                break
        otherwise = arms.pop()[1]
        while arms and arms[-1][1] == otherwise:
            arms.pop()
        if not arms:
            return otherwise
        lines = [f"{inner}WHEN {self._when(conditions)} THEN {value}" for conditions, value in arms]
        return "\n".join(["CASE", *lines, f"{inner}ELSE {otherwise}", f"{indent}END"])

    def literal(self, cell: Cell) -> str:
        if isinstance(cell, str):
            return self.syntax.text(cell)
        if isinstance(cell, bool):
            return self.syntax.booleans[cell]
        return self.syntax.real(cell) if isinstance(cell, float) else str(cell)

    def _when(self, conditions: Conjunction) -> str:
        return joined([*map(self._tests, conditions)], " AND ", " OR ", "1 = 0")

    def _written_tests(self, condition: Condition) -> list[list[str]]:
        given = self.inputs[condition.column]
        return [[self._test(test, given) for test in way] for way in given.tests(condition)]

    def _test(self, test: Test, given: Input) -> str:
        column = self.syntax.column(given.feature.name)
        if not test.values:
            return f"{column} IS NULL" if test.operator == "blank" else f"{column} IS NOT NULL"
        values = [self._value(value, given, test.operator) for value in test.values]
        if given.form == "yes_no" and self.syntax.has_bits:
            values += [self.syntax.text(chr(bit)) for bit in (0, 1) if str(bit) in test.values]
        if given.form in ("text", "yes_no") and given.feature.aliased:
            column = self.syntax.as_text.format(column)
        if given.zone and self.syntax.in_zone:
            name, seconds = given.zone_parts
            column = self.syntax.in_zone.format(column, name=self.syntax.text(name), seconds=seconds)
        column = self._reading(given).format(column)
        if len(values) > 1:
            return f"{column} {test.operator.upper()} ({', '.join(values)})"
        sign = {"in": "=", "not in": "<>"}.get(test.operator, test.operator)
        return f"{column} {sign} {values[0]}"

    def _reading(self, given: Input) -> str:
        if given.form == "yes_no":
            return self.syntax.lowered or f"LOWER({self.syntax.trimmed})"
        if given.form == "text":
            return self.syntax.trimmed if given.trimmed else self.syntax.exact
        return {"date": self.syntax.moment, "number": self.syntax.as_number}.get(given.form, "{}")

    def _value(self, value: Cell, given: Input, operator: str) -> str:
        if isinstance(value, str):
            return self.syntax.text(value if given.trimmed else value + self.syntax.end)
        if given.form == "date":
            return self.syntax.moment_literal.format(EPOCH + timedelta(seconds=floor(value)))
        if given.form == "code" and isinstance(value, int):
            return str(value)
        written = self.syntax.number(float(value))
        narrow = (narrow_cut if operator in ("<=", ">") else narrow_twin)(float(value))
        if narrow is None or not self.syntax.is_narrow:
            return written
        is_narrow = self.syntax.is_narrow.format(self.syntax.column(given.feature.name))
        return f"CASE WHEN {is_narrow} THEN {self.syntax.real(narrow)} ELSE {written} END"
