"""The functions that a formula may call, and arithmetic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from trees.core.base.i18n import _, gettext_noop
from trees.core.data.formula.checking import Checker, Part, as_date, number, truth
from trees.core.data.formula.nodes import Call, Case, Constant, Node, Op, Type

MOST_DIGITS = 15
_MANY = 100

Parts = Sequence[Part]


@dataclass(frozen=True)
class Function:
    arguments: str  # as the editor shows them
    about: str
    make: Callable[[Checker, Parts], Node]
    least: int = 1
    most: int = 1


def arithmetic(op: Op, checker: Checker, parts: Parts) -> Node:
    """Dates count in days."""
    left, right = parts
    if op is Op.ADD and right.node.type is Type.DATE:
        left, right = right, left
    if op is Op.SUBTRACT and right.node.type is Type.DATE:
        return number(Op.DAYS, checker.cast(left, Type.DATE), right.node)
    if op in (Op.ADD, Op.SUBTRACT) and left.node.type is Type.DATE:
        if op is Op.SUBTRACT and right.node.type is Type.TEXT:
            return number(Op.DAYS, left.node, checker.cast(right, Type.DATE))
        days = checker.cast(right, Type.NUMBER)
        return Call(Op.ADD_DAYS, (left.node, days if op is Op.ADD else negated(days)), Type.DATE)
    return _of(Type.NUMBER, op, checker, parts)


def negated(node: Node) -> Node:
    if isinstance(node, Constant) and isinstance(node.value, float):
        return replace(node, value=0 - node.value)
    return number(Op.SUBTRACT, 0, node)


def remainder(checker: Checker, parts: Parts) -> Node:
    """With the sign of the first, as in SQL."""
    a, b = (checker.cast(part, Type.NUMBER) for part in parts)
    size = number(Op.ABS, b)
    whole = number(Op.DIVIDE, a, size)
    negative = truth(Op.LESS, a, Constant(0.0, Type.NUMBER))
    times = Case(((negative, number(Op.CEIL, whole)),), number(Op.FLOOR, whole), Type.NUMBER)
    return number(Op.SUBTRACT, a, number(Op.MULTIPLY, size, times))


def case(checker: Checker, tests: Sequence[Node], values: Parts) -> Node:
    """The last value is for all other rows."""
    *results, otherwise = checker.alike(values)
    return Case((*zip(tests, results, strict=True),), otherwise, otherwise.type)


def _of(wanted: Type, op: Op, checker: Checker, parts: Parts) -> Node:
    return number(op, *(checker.cast(part, wanted) for part in parts))


def _round(checker: Checker, parts: Parts) -> Node:
    value = checker.cast(parts[0], Type.NUMBER)
    if len(parts) == 1:
        return number(Op.ROUND, value, 0)
    digits = parts[1].node.value if isinstance(parts[1].node, Constant) else None
    if not isinstance(digits, float) or digits not in range(-MOST_DIGITS, MOST_DIGITS + 1):
        raise parts[1].error(
            _("The digits must be a whole number from -{most} to {most}.").format(most=MOST_DIGITS)
        )
    if digits >= 0:
        return number(Op.ROUND, value, digits)
    unit = 10 ** -int(digits)
    return number(Op.MULTIPLY, number(Op.ROUND, number(Op.DIVIDE, value, unit), 0), unit)


def _extreme(op: Op, checker: Checker, parts: Parts) -> Node:
    wanted = Type.DATE if any(part.node.type is Type.DATE for part in parts) else Type.NUMBER
    return Call(op, tuple(checker.cast(part, wanted) for part in parts), wanted)


def _coalesce(checker: Checker, parts: Parts) -> Node:
    nodes = checker.alike(parts)
    return Call(Op.COALESCE, nodes, nodes[0].type)


def _null_if(checker: Checker, parts: Parts) -> Node:
    value = parts[0].node
    return Case(((checker.compare(Op.EQUAL, *parts), Constant(None, value.type)),), value, value.type)


def _if(checker: Checker, parts: Parts) -> Node:
    return case(checker, [checker.cast(parts[0], Type.TRUTH)], parts[1:])


def _date(checker: Checker, parts: Parts) -> Node:
    date = checker.cast(as_date(parts[0]), Type.DATE)
    if parts[0].node.type is Type.TEXT:
        return date
    epoch = Constant(0.0, Type.DATE)
    return Call(Op.ADD_DAYS, (epoch, number(Op.FLOOR, number(Op.DAYS, date, epoch))), Type.DATE)


def _days_between(checker: Checker, parts: Parts) -> Node:
    return _of(Type.DATE, Op.DAYS, checker, parts[::-1])


def _months_between(checker: Checker, parts: Parts) -> Node:
    dates = [checker.cast(part, Type.DATE) for part in parts]
    start, end = (
        number(Op.ADD, number(Op.MULTIPLY, number(Op.YEAR, d), 12), number(Op.MONTH, d)) for d in dates
    )
    return number(Op.SUBTRACT, end, start)


def _of_number(op: Op, about: str) -> Function:
    return Function("x", about, partial(_of, Type.NUMBER, op))


def _of_date(op: Op, about: str) -> Function:
    return Function("date", about, partial(_of, Type.DATE, op))


FUNCTIONS = {
    "ABS": _of_number(Op.ABS, gettext_noop("Without its sign")),
    "ROUND": Function("x, digits", gettext_noop("Rounded, with halves away from zero"), _round, 1, 2),
    "FLOOR": _of_number(Op.FLOOR, gettext_noop("Rounded down")),
    "CEIL": _of_number(Op.CEIL, gettext_noop("Rounded up")),
    "LN": _of_number(Op.LN, gettext_noop("The natural logarithm")),
    "LOG10": _of_number(Op.LOG10, gettext_noop("The logarithm to base 10")),
    "EXP": _of_number(Op.EXP, gettext_noop("e to the power of x")),
    "SQRT": _of_number(Op.SQRT, gettext_noop("The square root")),
    "POWER": Function("x, y", gettext_noop("x to the power of y"), partial(_of, Type.NUMBER, Op.POWER), 2, 2),
    "MOD": Function("x, y", gettext_noop("The remainder of x divided by y"), remainder, 2, 2),
    "LEAST": Function("a, b, …", gettext_noop("The smallest"), partial(_extreme, Op.LEAST), 2, _MANY),
    "GREATEST": Function("a, b, …", gettext_noop("The largest"), partial(_extreme, Op.GREATEST), 2, _MANY),
    "COALESCE": Function("a, b, …", gettext_noop("The first that is not blank"), _coalesce, 2, _MANY),
    "NULLIF": Function("a, b", gettext_noop("Blank where a equals b, else a"), _null_if, 2, 2),
    "IF": Function("condition, a, b", gettext_noop("a where the condition is true, else b"), _if, 3, 3),
    "DATE": Function("date", gettext_noop("The day, without its time"), _date),
    "YEAR": _of_date(Op.YEAR, gettext_noop("The year")),
    "QUARTER": _of_date(Op.QUARTER, gettext_noop("The quarter, from 1 to 4")),
    "MONTH": _of_date(Op.MONTH, gettext_noop("The month, from 1 to 12")),
    "DAY": _of_date(Op.DAY, gettext_noop("The day of the month")),
    "WEEKDAY": _of_date(Op.WEEKDAY, gettext_noop("Monday is 1 and Sunday 7")),
    "HOUR": _of_date(Op.HOUR, gettext_noop("The hour, from 0 to 23")),
    "DAYS_BETWEEN": Function("start, end", gettext_noop("The days from start to end"), _days_between, 2, 2),
    "MONTHS_BETWEEN": Function(
        "start, end", gettext_noop("The calendar months from start to end"), _months_between, 2, 2
    ),
}
OTHER_NAMES = {"CEILING": "CEIL", "POW": "POWER", "IFNULL": "COALESCE", "NVL": "COALESCE", "IIF": "IF"}
