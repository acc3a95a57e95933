"""The self-check as one query: the cases, the export itself reading them, and a comparison."""

import re
from functools import partial

from trees.core.base.errors import RulewoodError
from trees.core.export import DIALECTS
from trees.core.export.code import sql
from trees.core.export.code.dialects import SYNTAX
from trees.core.export.code.remarks import mention
from trees.core.export.code.sql_checks import comment, size_warning
from trees.core.export.code.sql_functions import FUNCTIONS
from trees.core.export.code.sql_syntax import Dialect
from trees.core.models.protocol import Cell, Logistic, Model, Names, named_outputs
from trees.core.verify.on_database.cases import TOLERANCE, Case, Cases, Form, cases_of, one_part
from trees.core.verify.on_database.tables import LITERALS

_CASES = "rulewood_cases"
_MOST_CASES, _MOST_CELLS = 500, 8_000  # in a part. ClickHouse parses 50,000 elements, and a cell may be three
_MOST_COLUMNS = 1_000  # in Oracle
_USUAL_BYTES = 200_000  # of cases, where the database sets no lower limit
_PLAIN = re.compile(r"[A-Za-z0-9 _.,:()+\-/<>=!]*")


def write(model: Model, dialect: str = "sqlite", derived: str = "compute", part: int = 1) -> str:
    sql.check_dialect(dialect)
    cases = cases_of(model, dialect, derived)
    if SYNTAX[dialect].empty:
        cases = cases.where(lambda given, text: bool(text) or given.trimmed)
    if len(cases.inputs) + 2 * len(model.outputs()) + 2 > _MOST_COLUMNS:
        raise RulewoodError(f"This check would have over {_MOST_COLUMNS:,} columns. Verify fewer at a time.")
    query = _Query(model, dialect, derived, cases)
    written = [query.row(number, case) for number, case in enumerate(cases.rows, 1)]
    # The first row may name its cells, and the top of the query has yet to be written.
    room = query.syntax.most_bytes - len(query.whole([]).encode()) - 12 * len(cases.forms) - 1_000
    room = min(room, _USUAL_BYTES) if room > 0 else _USUAL_BYTES
    most = max(1, min(_MOST_CASES, _MOST_CELLS // len(cases.forms)))
    chosen, said = one_part(written, part, most, room - most * (len(query.row_marks) + 1))
    body = query.whole(chosen)
    lines = [
        f"Verify on my database: Rulewood’s model of {mention(model.target.name)}, for {DIALECTS[dialect]}.",
        "Run this as it is. It reads no table and changes nothing.",
        "NO ROWS means that the database agrees with Rulewood. Each row is a case on which they differ.",
        *said,
        *size_warning(body, dialect),
    ]
    return "\n".join([*map(comment, lines), body])


class _Query:
    def __init__(self, model: Model, dialect: str, derived: str, cases: Cases) -> None:
        self.cases, self.literals, self.functions = cases, LITERALS[dialect], FUNCTIONS[dialect]
        self.syntax, _table = sql.syntax_for(_CASES, SYNTAX[dialect])
        self.row_marks = self.literals.row + self.literals.between
        fit, names = self.syntax.result_name, Names([*cases.inputs, *(f.name for f in model.features)])
        own = [names.add("case_number"), names.add("differs_in")]
        own += (names.add(fit(f"expected_{output.name}")) for output in model.outputs())
        self.number, self.differs, *self.expected = map(self.syntax.name, own)
        self.outputs = named_outputs(model, [*own, *cases.inputs], fit)
        self.export = sql.write(model, dialect, _CASES, own, derived)

    def row(self, number: int, case: Case) -> str:
        """Its cells, on lines of their own until it is known whether they need names."""
        return "\n".join([str(number), *map(self._literal, case, self.cases.forms)])

    def _literal(self, cell: Cell | None, form: Form) -> str:
        syntax, literals = self.syntax, self.literals
        if form == "float":
            return self.functions.double.format("NULL") if cell is None else syntax.real(float(cell))
        if form in ("whole", "boolean"):
            is_small = cell is not None and abs(int(cell)) < 2**31
            digits = "NULL" if cell is None else str(int(cell))
            return digits if is_small else literals.whole.format(digits)
        if cell is None:
            return literals.no_text or syntax.no_text
        return syntax.text(str(cell)) if _PLAIN.fullmatch(str(cell)) else literals.coded(str(cell))

    def whole(self, rows: list[str]) -> str:
        name = self.syntax.name
        steps = {
            "rulewood_values": self._values(rows),
            name(_CASES): self._typed(),
            "rulewood_scored": self.export.rstrip("\n"),
            "rulewood_compared": self._compared(),
        }
        listed = ", ".join(f"{step} AS (\n{query}\n)" for step, query in steps.items())
        ending = f"WHERE {self.differs} IS NOT NULL\nORDER BY {self.number}\n"
        return f"WITH {listed}\nSELECT * FROM rulewood_compared\n{ending}"

    def _values(self, rows: list[str]) -> str:
        literals, names = self.literals, [f"c{n}" for n in range(1, len(self.cases.forms) + 2)]
        lines = [literals.row.format(row.replace("\n", ", ")) for row in rows]
        if rows and literals.first:
            cells = zip(rows[0].split("\n"), names, strict=True)
            lines[0] = literals.first.format(", ".join(f"{cell} AS {name}" for cell, name in cells))
        return literals.table.format(rows=literals.between.join(lines), names=", ".join(names))

    def _typed(self) -> str:
        names = [self.number, *map(self.syntax.name, self.cases.inputs), *self.expected]
        forms: list[Form] = ["whole", *self.cases.forms]
        cells = (self._cell(place, form) for place, form in enumerate(forms))
        columns = ",\n  ".join(f"{cell} AS {name}" for cell, name in zip(cells, names, strict=True))
        return f"SELECT\n  {columns}\nFROM {self.syntax.aliased('rulewood_values', 'v')}"

    def _cell(self, place: int, form: Form) -> str:
        literals = self.literals
        cell = "v." + literals.cell.format(place=place, number=place + 1)
        if form == "date":
            return literals.stamp.format(cell) if self._fits_a_stamp(place - 1) else cell
        if form == "text":
            return literals.blind.format(cell)
        if form == "float":
            return self.functions.double.format(cell)
        is_boolean = form == "boolean" and self.syntax.booleans[1] != "1"
        return f"({literals.whole.format(cell)} = 1)" if is_boolean else literals.whole.format(cell)

    def _fits_a_stamp(self, place: int) -> bool:
        """Or else it stays text. So do times on a zone's clock, where a stamp would be on the session's."""
        if [*self.cases.inputs.values()][place].zone and self.syntax.is_instant:
            return False
        return all(int(str(row[place])[:4]) in self.literals.years for row in self.cases.rows if row[place])

    def _compared(self) -> str:
        """It starts from the cases, so that one which the export loses is not passed over."""
        syntax, number = self.syntax, self.number
        arms = [f"WHEN s.{number} IS NULL OR s.{number} <> c.{number} THEN {syntax.text('the row is lost')}"]
        shown = [f"c.{name} AS {name}" for name in map(syntax.name, self.cases.inputs)]
        forms = self.cases.forms[len(self.cases.inputs) :]
        for (name, output), expected, form in zip(self.outputs.items(), self.expected, forms, strict=True):
            found, same = f"s.{syntax.name(name)}", partial(_same, syntax, form, isinstance(output, Logistic))
            arms.append(f"WHEN {same(found, f'c.{expected}')} = 0 THEN {syntax.text(name)}")
            shown += [f"{found} AS {syntax.name(name)}", f"c.{expected} AS {expected}"]
        differs = "\n    ".join(["CASE", *arms]) + f"\n  END AS {self.differs}"
        columns = ",\n  ".join([f"c.{number} AS {number}", differs, *shown])
        tables = (
            f"{syntax.aliased(syntax.name(_CASES), 'c')} LEFT JOIN {syntax.aliased('rulewood_scored', 's')}"
        )
        return f"SELECT\n  {columns}\nFROM {tables} ON s.{number} = c.{number}"


def _same(syntax: Dialect, form: Form, is_rough: bool, found: str, expected: str) -> str:
    """1 or 0, and never NULL."""
    equal = f"{found} = {expected}"
    if form == "text":
        equal = f"{syntax.exact.format(found)} = {syntax.exact.format(expected)}"
    elif is_rough:
        equal = f"ABS({found} - {expected}) <= {syntax.real(TOLERANCE)} * ABS({expected})"
    return f"CASE WHEN {equal} OR ({found} IS NULL AND {expected} IS NULL) THEN 1 ELSE 0 END"
