"""Each of a model's outputs as one SQL expression."""

import json
from functools import cache
from math import floor
from operator import itemgetter

from trees.core.base.formatting import moment_at
from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.features import Feature
from trees.core.data.floats import narrow_cut, narrow_twin
from trees.core.data.formula.nodes import Node, Ref, Type
from trees.core.derive.step import Match
from trees.core.export.code.inputs import Input, Test, flattened, infix
from trees.core.export.code.remarks import mention
from trees.core.export.code.sql_checks import comment
from trees.core.export.code.sql_columns import compared, matched, read, texts
from trees.core.export.code.sql_formulas import FormulaWriter
from trees.core.export.code.sql_layers import Layers
from trees.core.models.protocol import Cell, Logistic, Lookup, Output, Reason, Steps, Sum

NESTING = 9  # SQL Server allows ten CASEs inside each other, and SQLite's parser few more
_JOINED = 100  # texts at a time: each || is a level, of which SQLite and DuckDB allow 1,000


class Writer:
    def __init__(self, layers: Layers, inputs: dict[str, Input], indent: str = "  ") -> None:
        self.layers, self.syntax, self.inputs, self.indent = layers, layers.syntax, inputs, indent
        self._tests = cache(self._written_tests)  # every result column repeats them
        self._ranking = cache(self._written_ranking)
        self._column = cache(self._written_column)
        levels = NESTING - 2 if any(given.computed for given in inputs.values()) else NESTING
        self._steps = cache(lambda decision: flattened(decision.steps(), levels))

    def expression(self, output: Output) -> str:
        match output:
            case Lookup():
                return self.case(
                    self._steps(output.decision), [*map(self.literal, output.cells)], self.indent
                )
            case Sum():
                terms = (
                    f"{comment(mention(t.name))}\n{self.indent}{self.expression(t)}" for t in output.terms
                )
                return f"\n{self.indent}+ ".join([self.literal(output.constant), *terms])
            case Logistic():
                intercept, slope = self.literal(output.intercept), self.literal(output.slope)
                return f"1 / (1 + EXP(-({intercept} + {slope} * ({self.expression(output.total)}))))"
            case Reason():
                return self.syntax.item.format(self._ranking(output.terms), place=output.place + 1)

    def number(self, feature: Feature) -> str:
        return self.layers.functions.double.format(self._column(self.inputs[feature.name]))

    def _written_ranking(self, terms: tuple[Lookup, ...]) -> str:
        """A row's reasons as a JSON array, after a 0. The bins are sorted here, so the database need not."""
        text, bins = self.syntax.text, []
        for term in terms:
            literals = [text(""), text("," + json.dumps(term.name, ensure_ascii=False))]
            for group, cell in enumerate(term.cells):
                if cell:
                    case = self.case(term.decision.steps_to(group), literals, None)
                    bins.append((-float(cell), f"/* {cell} lost */ {case}"))
        bins.sort(key=itemgetter(0))
        return self._concatenated([text("[0"), *map(itemgetter(1), bins), text("]")])

    def _concatenated(self, texts: list[str]) -> str:
        if len(texts) > _JOINED:
            runs = (texts[start : start + _JOINED] for start in range(0, len(texts), _JOINED))
            return self._concatenated([*map(self._concatenated, runs)])
        around, between = self.syntax.concat
        return around.format(f"{between}\n    ".join(texts))

    def case(self, steps: Steps, literals: list[str], indent: str | None) -> str:
        """On one line if there is no `indent`. Steps that end as the ELSE after them does are left out."""
        inner = None if indent is None else indent + "  "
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
        lines = [
            "CASE",
            *(f"WHEN {self._when(when)} THEN {value}" for when, value in arms),
            f"ELSE {otherwise}",
        ]
        if indent is None:
            return " ".join([*lines, "END"])
        return f"\n{inner}".join(lines) + f"\n{indent}END"

    def literal(self, cell: Cell) -> str:
        if isinstance(cell, str):
            return self.syntax.text(cell)
        if isinstance(cell, bool):
            return self.syntax.booleans[cell]
        return self.syntax.real(cell) if isinstance(cell, float) else str(cell)

    def _when(self, conditions: Conjunction) -> str:
        return infix([*map(self._tests, conditions)], " AND ", " OR ", "1 = 0")

    def _written_tests(self, condition: Condition) -> list[list[str]]:
        given = self.inputs[condition.column]
        return [[self._test(test, given) for test in way] for way in given.tests(condition)]

    def _written_column(self, given: Input) -> str:
        name = given.feature.name
        if given.computed is None:
            return self.syntax.column(name)
        sql = Writer(self.layers, given.sources, "    ").computing(given)
        return self.layers.kept(sql, f"{name}_computed", is_text=not given.feature.kind.ordered)

    def computing(self, given: Input) -> str:
        """A derived column, whose sources are this writer's inputs."""
        match given.computed:
            case Lookup() | Sum() as output:
                sql = self.expression(output)
                return self.layers.functions.double.format(sql) if isinstance(output, Sum) else sql
            case Match() as match:
                return matched(self._read(Ref(match.column, Type.TEXT)), match, self.syntax)
        assert isinstance(given.computed, Node)
        return FormulaWriter(self.layers, given, self._read).column(given.computed)

    def _read(self, ref: Ref) -> str:
        given = self.inputs[ref.name]
        return read(self._column(given), ref, given, self.layers)

    def _test(self, test: Test, given: Input) -> str:
        column = self._column(given)
        if not test.values:
            return f"{column} IS NULL" if test.operator == "blank" else f"{column} IS NOT NULL"
        if given.form in ("text", "yes_no"):
            values = texts([*map(str, test.values)], given, self.syntax)
        else:
            values = [self._value(value, given, test.operator) for value in test.values]
        column = compared(column, given, self.syntax)
        if test.operator in ("in", "not in"):
            return self.syntax.among(column, values, negated=test.operator == "not in")
        return f"{column} {test.operator} {values[0]}"

    def _value(self, value: Cell, given: Input, operator: str) -> str:
        assert not isinstance(value, str)
        if given.computed:  # a double, and for a date its seconds
            return self.syntax.number(float(value))
        if given.form == "date":
            return self.syntax.moment_literal.format(moment_at(floor(value)))
        if given.form == "code" and isinstance(value, int):
            return str(value)
        written = self.syntax.number(float(value))
        narrow = (narrow_cut if operator in ("<=", ">") else narrow_twin)(float(value))
        if narrow is None or not self.syntax.is_narrow:
            return written
        is_narrow = self.syntax.is_narrow.format(self.syntax.column(given.feature.name))
        return f"CASE WHEN {is_narrow} THEN {self.syntax.real(narrow)} ELSE {written} END"
