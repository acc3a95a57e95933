"""A formula as PMML's expressions. Numbers, dates and truths are doubles.

Scorers disagree on what a function makes of a missing value, so none is given one: every step is a field
of its own, which is computed only if its arguments are there.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from xml.etree.ElementTree import Element

from trees.core.base.formatting import DAY
from trees.core.data.formula.nodes import Call, Case, Constant, In, Node, Op, Ref, Type
from trees.core.data.table import FIRST_SECOND, LAST_SECOND
from trees.core.export.code.formulas import LARGEST, MOST_LN
from trees.core.export.code.pmml.elements import applied, chosen, every, some
from trees.core.models.protocol import Cell

Value = Element | float | str | None  # a field, a constant, or a blank
Keep = Callable[[Element, bool], Element]  # makes a field of an expression, which is text or not
_TESTS = {
    Op.EQUAL: "equal",
    Op.LESS: "lessThan",
    Op.AT_MOST: "lessOrEqual",
    Op.MORE: "greaterThan",
    Op.AT_LEAST: "greaterOrEqual",
}
_NAMES = {Op.LEAST: "min", Op.GREATEST: "max", Op.POWER: "pow"}  # the others are as in PMML
_YEAR_0 = 719_468.0  # days from 1 March of the year 0 to 1970


class FormulaWriter:
    def __init__(self, keep: Keep, read: Callable[[Ref], Element]) -> None:
        self.keep, self.read = keep, read
        self.known: dict[Node, Value] = {}

    def column(self, root: Node) -> Element:
        value = self.value(root)
        if root.type is Type.TRUTH:
            return self._first([(_is(value, 1.0), "yes"), (_is(value, 0.0), "no")], is_text=True)
        return value if isinstance(value, Element) else self._first([(None, value)], root.type is Type.TEXT)

    def value(self, node: Node) -> Value:
        if node not in self.known:
            self.known[node] = self._value(node)
        return self.known[node]

    def _value(self, node: Node) -> Value:
        is_text = node.type is Type.TEXT
        match node:
            case Constant():
                return float(node.value) if isinstance(node.value, bool) else node.value
            case Ref():
                return self.read(node)
            case In():
                return self._given([self.value(node.operand)], lambda x: _flag(among(x, node.values)))
            case Case():
                arms = [(_is(self.value(test), 1.0), self.value(value)) for test, value in node.branches]
                return self._first([*arms, (None, self.value(node.otherwise))], is_text)
        values = [*map(self.value, node.args)]
        match node.op:
            case Op.NUMBER:
                return values[0]
            case Op.IS_NULL:
                return self._first([(_present(values[:1]), 0.0), (None, 1.0)])
            case Op.COALESCE:
                return self._first([(_present([value]), value) for value in values], is_text)
            case Op.AND | Op.OR:
                decisive = float(node.op is Op.OR)
                found = some([_is(value, decisive) for value in values])
                return self._first([(found, decisive), (_present(values), 1 - decisive)])
        return self._strict(node, values)

    def _first(self, arms: list[tuple[Element | None, Value]], is_text: bool = False) -> Element:
        return self.keep(chosen(arms, "?" if is_text else 0.0), is_text)

    def _given(self, values: list[Value], make: Callable[..., Element]) -> Value:
        """Blank if a value is."""
        if any(value is None for value in values):
            return None
        return self.keep(applied("if", _present(values), make(*values)), False)

    def _strict(self, node: Call, values: list[Value]) -> Value:
        op, given = node.op, partial(self._given, values)
        plain = partial(applied, _NAMES.get(op, op.value))
        match op:
            case Op.ADD | Op.SUBTRACT | Op.MULTIPLY:
                return given(lambda a, b: _finite(plain(a, b)))
            case Op.DIVIDE:
                return given(
                    lambda a, b: applied(
                        "if", applied("greaterThan", applied("abs", b), 0.0), _finite(plain(a, b))
                    )
                )
            case Op.POWER:
                return given(_power)
            case Op.ROUND:
                assert isinstance(values[1], float)
                return self._rounded(values[0], float(10 ** int(values[1])))
            case Op.FLOOR:
                return given(floor)
            case Op.CEIL:
                return given(lambda x: applied("-", 0.0, floor(applied("-", 0.0, x))))
            case Op.LN | Op.LOG10:
                return given(lambda x: applied("if", applied("greaterThan", x, 0.0), plain(x)))
            case Op.SQRT:
                return given(lambda x: applied("if", applied("greaterOrEqual", x, 0.0), plain(x)))
            case Op.EXP:
                return given(lambda x: applied("if", applied("lessOrEqual", x, MOST_LN), plain(x)))
            case Op.ABS | Op.LEAST | Op.GREATEST:
                return given(plain)
            case Op.NOT:
                return given(lambda x: applied("-", 1.0, x))
            case Op.DAYS:
                return given(lambda a, b: applied("/", applied("-", a, b), float(DAY)))
            case Op.ADD_DAYS:
                return self._later(*values)
        if op in _TESTS:
            return given(lambda a, b: _flag(applied(_TESTS[op], a, b)))
        return self._date_part(op, values[0])

    def _rounded(self, value: Value, scale: float) -> Value:
        up = self._given(
            [value], lambda x: _finite(applied("+", applied("*", applied("abs", x), scale), 0.5))
        )

        def signed(x: Element, up: Element) -> Element:
            size = applied("/", floor(up), scale)
            return applied("if", applied("lessThan", x, 0.0), applied("-", 0.0, size), size)

        return self._given([value, up], signed)

    def _later(self, date: Value, days: Value) -> Value:
        seconds = self._given([days], lambda n: _finite(applied("+", applied("*", n, float(DAY)), 0.5)))
        later = self._given([date, seconds], lambda a, b: applied("+", a, floor(b)))
        limits = ("greaterOrEqual", float(FIRST_SECOND)), ("lessOrEqual", float(LAST_SECOND))
        return self._given(
            [later], lambda x: applied("if", every([applied(f, x, end) for f, end in limits]), x)
        )

    def _sum(self, *terms: tuple[float, Value], plus: float = 0, over: float = 1) -> Value:
        """Of each value times its factor, divided and rounded down."""

        def total(*values: Element) -> Element:
            products = (applied("*", float(factor), x) for (factor, _), x in zip(terms, values, strict=True))
            found = applied("sum", float(plus), *products)
            return found if over == 1 else floor(applied("/", found, float(over)))

        return self._given([value for _, value in terms], total)

    def _date_part(self, op: Op, seconds: Value) -> Value:
        """By Howard Hinnant's civil_from_days, in which years begin in March."""
        total = self._sum
        days = total((1, seconds), over=DAY)
        if op is Op.HOUR:
            return total((1, seconds), (-DAY, days), over=3600)
        if op is Op.WEEKDAY:  # 1970 began on a Thursday
            return total((1, days), (-7, total((1, days), plus=3, over=7)), plus=4)
        centuries = total((4, days), plus=4 * _YEAR_0 + 3, over=146_097)
        julian = total((1, days), (1, centuries), (-1, total((1, centuries), over=4)), plus=_YEAR_0)
        year = total((4, julian), plus=3, over=1461)
        day = total((1, julian), (-1, total((1461, year), over=4)))
        month = total((5, day), plus=2, over=153)
        if op is Op.DAY:
            return total((1, day), (-1, total((153, month), plus=2, over=5)), plus=1)
        is_next_year = total((1, month), over=10)
        if op is Op.YEAR:
            return total((1, year), (1, is_next_year))
        month = total((1, month), (-12, is_next_year), plus=3)
        return month if op is Op.MONTH else total((1, month), plus=2, over=3)

    def seconds(self, digits: Element) -> Value:
        """Since 1970, of a number such as 20240131093000."""
        total = self._sum
        cut = [total((1, digits), over=10**places) for places in (10, 8, 6, 4, 2, 0)]
        month, day, hour, minute, second = (total((1, b), (-100, a)) for a, b in pairwise(cut))
        is_early = total((-1, month), plus=14, over=12)
        year = total((1, cut[0]), (-1, is_early))
        leaps = ((sign, total((1, year), over=years)) for sign, years in ((1, 4), (-1, 100), (1, 400)))
        in_year = total((153, month), (153 * 12, is_early), plus=2 - 153 * 3, over=5)
        days = total((365, year), *leaps, (1, in_year), (1, day), plus=-1 - _YEAR_0)
        return total((DAY, days), (3600, hour), (60, minute), (1, second))


def floor(x: Element) -> Element:
    """JPMML's own has 32 bits."""
    near = applied("rint", x)
    return applied("if", applied("greaterThan", near, x), applied("-", near, 1.0), near)


def among(x: Element, values: Sequence[Cell]) -> Element:
    if "" in values:  # an empty Constant is a missing value
        x, values = applied("concat", "[", x, "]"), [f"[{value}]" for value in values]
    return some([applied("equal", x, value) for value in values])


def _power(x: Element, y: Element) -> Element:
    is_real = some([applied("greaterOrEqual", x, 0.0), applied("equal", applied("rint", y), y)])
    return applied("if", is_real, _finite(applied("pow", x, y)))


def _finite(x: Element) -> Element:
    return applied("if", applied("lessOrEqual", applied("abs", x), LARGEST), x)


def _flag(test: Element) -> Element:
    return applied("if", test, 1.0, 0.0)


def _present(values: list[Value]) -> Element:
    if any(value is None for value in values):
        return some([])
    return every([applied("isNotMissing", value) for value in values if isinstance(value, Element)])


def _is(value: Value, truth: float) -> Element:
    if not isinstance(value, Element):
        return every([]) if value == truth else some([])
    return applied("if", _present([value]), applied("equal", value, truth), some([]))
