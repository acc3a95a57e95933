"""How a workbook's formulas read a typed cell, and test it. No formula holds any of the user's text."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from math import floor, isfinite
from typing import Any

from xlsxwriter.utility import quote_sheetname, xl_cell_to_rowcol, xl_col_to_name

from trees.core.base.formatting import moment_at, number_text
from trees.core.base.i18n import _
from trees.core.data.conditions import Condition, Value
from trees.core.data.table import FIRST_SECOND, LAST_SECOND
from trees.core.export.code.inputs import Input
from trees.core.export.reports.xlsx.cells import write_text

_DIGITS = 15  # all that a spreadsheet keeps of a typed number, or compares
_FIRST_DAY = -2_203_891_200  # 1900-03-01, before which spreadsheets disagree on dates
_TEXT = {"num_format": "@"}


class Numbers:
    """A cell is read as its number, as empty text if it is blank, and else as #N/A."""

    look: dict[str, str] = {}

    def __init__(self, given: Input) -> None:
        self.given, self.mistake = given, _("Type a number, or leave it empty.")

    def example(self, condition: Condition) -> Value | None:
        low, high = condition.span or (0, 0)
        ends = [float(_typable(high, ROUND_FLOOR))] if isfinite(high) else []
        inside = [float(floor(end) + step) for end, step in ((high, 0), (low, 1)) if isfinite(end)]
        candidates = [*inside, *ends, *sorted(condition.include), 0.0]
        return next((v for v in candidates if condition.holds(v) and v not in self.given.blank_codes), None)

    def write(self, page: Any, cell: str, value: Any, style: Any) -> None:
        page.write(cell, value, style)
        rule = {"validate": "decimal", "criteria": "between", "minimum": -1e300, "maximum": 1e300}
        page.data_validation(cell, rule | {"error_message": self.mistake})

    def read(self, cell: str) -> str:
        number = self._number(cell)
        if codes := sorted(self.given.blank_codes):
            blanks = ",".join(f"{number}={self._literal(code)}" for code in codes)
            number = f'IF(OR({blanks}),"",{number})'
        return f'IF(ISNUMBER({cell}),{number},IF(TRIM({cell})="","",NA()))'

    def reading_of(self, value: Any) -> Any:
        return "" if value is None else float(self._literal(value))

    def note(self, read: str) -> str:
        """A formula for a remark on a cell that could be read."""
        return '""'

    def test(self, condition: Condition, read: str) -> str:
        ways = [f"{read}={self._literal(float(code))}" for code in sorted(condition.include)]
        if condition.span:
            ends = zip(condition.span, (True, False), strict=True)
            tests = [read + self._bound(end, is_low) for end, is_low in ends if isfinite(end)]
            tests += [f"{read}<>{self._literal(float(code))}" for code in sorted(condition.exclude)]
            ways.append(together("AND", tests))
        return f'IF({read}="",{str(condition.blank).upper()},{together("OR", ways)})'

    def _number(self, cell: str) -> str:
        return cell

    def _literal(self, value: float) -> str:
        return number_text(value).upper()

    def _bound(self, cut: float, is_low: bool) -> str:
        """A cut with too many digits to type is told by its rounder neighbour: < 0.75 for ≤ 0.7499…9."""
        below, above = _typable(cut, ROUND_FLOOR), _typable(cut, ROUND_CEILING)
        if len(above.as_tuple().digits) < len(below.as_tuple().digits):
            return (">=" if is_low else "<") + self._literal(float(above))
        return (">" if is_low else "<=") + self._literal(float(below))


class Dates(Numbers):
    """A date is read as digits, such as 20240131093000, which are exact where fractions of a day are not."""

    look = {"num_format": "yyyy-mm-dd hh:mm:ss"}

    def __init__(self, given: Input) -> None:
        self.given, self.mistake = given, _("Type a date, or leave it empty.")

    def example(self, condition: Condition) -> Value | None:
        found = super().example(condition)
        return found if found is not None and _FIRST_DAY <= float(found) <= LAST_SECOND else None

    def write(self, page: Any, cell: str, value: Any, style: Any) -> None:
        super().write(page, cell, None if value is None else moment_at(value), style)

    def _number(self, cell: str) -> str:
        parts = ("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")
        return "+".join(f"{part}({cell})*{100 ** (5 - i)}" for i, part in enumerate(parts))

    def _literal(self, value: float) -> str:
        moment = moment_at(min(max(floor(value), FIRST_SECOND), LAST_SECOND))
        return f"{moment:%Y%m%d%H%M%S}"

    def _bound(self, cut: float, is_low: bool) -> str:
        return (">" if is_low else "<=") + self._literal(cut)


class Categories:
    """A cell is read as a row of a list: that for a blank, that for a new category, or that of its spelling.

    Beside the list, each condition has a column of 1 and 0. EXACT and FIND heed case, and know no wildcards.
    """

    look = _TEXT  # so that 007 and TRUE stay as they are typed

    def __init__(self, given: Input, conditions: Sequence[Condition], tab: str, top: int) -> None:
        feature, self.given, self.conditions = given.feature, given, [*dict.fromkeys(conditions)]
        self.mistake = _("Type it as text: a number may stand for another category.")
        self.tab, self.blank, self.new = quote_sheetname(tab), top + 1, top + 2  # rows, from 1
        self.offered = [name for i in feature.listing if (name := feature.categories[i])]
        others = {text: meant for meant, texts in given.spellings.items() for text in texts if text}
        self.meanings: dict[str, Value | None] = {**{name: name for name in self.offered}, **others}
        self.last = self.new + len(self.meanings)

    def add_list(self, page: Any, text: Any, quiet: Any) -> None:
        names = [_("missing"), _("new category"), *self.meanings]
        for row, name in enumerate(names, self.blank - 1):
            write_text(page, row, 0, self.given.feature.name, text)
            write_text(page, row, 1, name, quiet if row < self.new else text)
        for column, condition in enumerate(self.conditions, 2):
            passes = [condition.blank, bool(condition.span), *map(condition.holds, self.meanings.values())]
            page.write_column(self.blank - 1, column, [*map(int, passes)])

    def example(self, condition: Condition) -> Value | None:
        return next(filter(condition.holds, self.offered), None)

    def write(self, page: Any, cell: str, value: Any, style: Any) -> None:
        row, column = xl_cell_to_rowcol(cell)
        write_text(page, row, column, value or "", style)
        if self.offered:
            source = f"={self.tab}!$B${self.new + 1}:$B${self.new + len(self.offered)}"
            page.data_validation(cell, {"validate": "list", "source": source, "show_error": False})

    def read(self, cell: str) -> str:
        known, typed = f"{self.tab}!$B${self.new + 1}:$B${self.last}", f'{cell}&""'
        if self.given.form == "yes_no":
            same = f"EXACT(LOWER({known}),LOWER(TRIM({typed})))"
        elif self.given.trimmed:  # TRIM also closes up the spaces inside
            same = f"EXACT(TRIM({known}),TRIM({typed}))*ISNUMBER(FIND({known},{typed}))"
        else:
            same = f"EXACT({known},{typed})"
        found = f"MAX({self.new},SUMPRODUCT(MAX({same}*ROW({known}))))" if self.meanings else str(self.new)
        if self.given.feature.doubtful:
            found = f"IF(ISTEXT({cell}),{found},NA())"
        empty = f"TRIM({typed})" if self.given.trimmed else typed
        return f'IF({empty}="",{self.blank},{found})'

    def reading_of(self, value: Any) -> Any:
        return self.blank if value is None else self.new + 1 + self.offered.index(value)

    def note(self, read: str) -> str:
        return f'IF({read}={self.new},{self.tab}!$B${self.new},"")'

    def test(self, condition: Condition, read: str) -> str:
        column = xl_col_to_name(2 + self.conditions.index(condition))
        return f"INDEX({self.tab}!${column}$1:${column}${self.last},{read})=1"


def together(function: str, tests: list[str]) -> str:
    """AND or OR."""
    if len(tests) == 1:
        return tests[0]
    return f"{function}({','.join(tests)})" if tests else str(function == "AND").upper()


def _typable(number: float, rounding: str) -> Decimal:
    return Context(_DIGITS, rounding).normalize(Decimal(repr(float(number))))
