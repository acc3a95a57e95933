"""Each of a model's outputs as one SQL expression."""

import json
from datetime import timedelta
from functools import cache
from math import floor
from operator import itemgetter

from trees.core.base.formatting import EPOCH
from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.floats import narrow_cut, narrow_twin
from trees.core.export.code.dialects import Dialect
from trees.core.export.code.inputs import Input, Test, flattened, joined
from trees.core.export.code.sql_checks import comment, mention
from trees.core.models.protocol import Cell, Logistic, Lookup, Output, Reason, Steps, Sum

NESTING = 9  # SQL Server allows ten CASEs inside each other, and SQLite's parser few more
_JOINED = 100  # texts at a time: each || is a level, of which SQLite and DuckDB allow 1,000


class Writer:
    def __init__(self, syntax: Dialect, inputs: dict[str, Input], indent: str = "  ") -> None:
        self.syntax, self.inputs, self.indent = syntax, inputs, indent
        self._tests = cache(self._written_tests)  # every result column repeats them
        self._ranking = cache(self._written_ranking)
        self._column = cache(self._written_column)
        levels = NESTING - any(given.total for given in inputs.values())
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
        return joined([*map(self._tests, conditions)], " AND ", " OR ", "1 = 0")

    def _written_tests(self, condition: Condition) -> list[list[str]]:
        given = self.inputs[condition.column]
        return [[self._test(test, given) for test in way] for way in given.tests(condition)]

    def _written_column(self, given: Input) -> str:
        if given.total is None:
            return self.syntax.column(given.feature.name)
        total = Writer(self.syntax, given.sources, self.indent + "    ").expression(given.total)
        return f"(  {comment(mention(given.feature.name))}\n{self.indent}    {total})"

    def _test(self, test: Test, given: Input) -> str:
        column = self._column(given)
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
        if narrow is None or given.total or not self.syntax.is_narrow:
            return written
        is_narrow = self.syntax.is_narrow.format(self.syntax.column(given.feature.name))
        return f"CASE WHEN {is_narrow} THEN {self.syntax.real(narrow)} ELSE {written} END"
