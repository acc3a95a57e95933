"""The closed, typed set of operations. Whatever computes a formula must do just what is said here.

Numbers are float64, and dates whole seconds since 1970. Any value may be blank. An operation gives a blank
if an argument is blank, unless it says otherwise, and also where its result is no finite number.
The rest of the language, such as BETWEEN, NULLIF and MOD, is written in these operations when it is read.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from trees.core.base.errors import RulewoodError


class FormulaError(RulewoodError):
    """A mistake in the characters from `start` up to `end`."""

    def __init__(self, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.start, self.end = start, end


class Type(StrEnum):
    NUMBER = "number"
    TEXT = "text"
    DATE = "date"
    TRUTH = "truth"


class Op(StrEnum):
    # Two numbers to a number
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"  # never rounded to a whole number; blank by zero
    POWER = "power"  # blank for 0 to a negative power, or a negative number to a fraction; 0 to the 0 is 1
    # (x, d): floor(|x| * 10^d + 0.5) / 10^d, with the sign of x. d is a whole Constant from 0 to 15.
    ROUND = "round"
    # A number to a number
    ABS = "abs"
    FLOOR = "floor"
    CEIL = "ceil"
    LN = "ln"  # blank unless x > 0
    LOG10 = "log10"  # likewise
    EXP = "exp"
    SQRT = "sqrt"  # blank if x < 0
    # Two or more numbers, or dates, to one of them. Blank if any is blank.
    LEAST = "least"
    GREATEST = "greatest"
    # Two numbers or two dates to a truth. EQUAL also takes two texts, which must be the very same.
    EQUAL = "="
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="
    # Truths to a truth
    AND = "and"  # two or more: false if any is false, else blank if any is blank
    OR = "or"  # two or more: true if any is true, else blank if any is blank
    NOT = "not"
    NUMBER = "number"  # a truth to 1 or 0
    # Of any type
    IS_NULL = "is_null"  # never blank
    COALESCE = "coalesce"  # the first of two or more that is not blank
    # A date to a number
    YEAR = "year"
    QUARTER = "quarter"
    MONTH = "month"
    DAY = "day"
    WEEKDAY = "weekday"  # Monday is 1 and Sunday 7
    HOUR = "hour"
    DAYS = "days"  # (a, b): (a - b) / 86400, with its fraction
    # (date, n): floor(n * 86400 + 0.5) seconds later; blank outside the years 1 to 9999
    ADD_DAYS = "add_days"


@dataclass(frozen=True)
class Constant:
    value: float | str | bool | None  # None is a blank. Text is never empty.
    type: Type


@dataclass(frozen=True)
class Ref:
    """A column, which is never a truth: a yes/no column is text inside an `In`."""

    name: str
    type: Type
    special: tuple[float, ...] = ()  # these count as blanks


@dataclass(frozen=True)
class Call:
    op: Op
    args: tuple["Node", ...]
    type: Type


@dataclass(frozen=True)
class In:
    """Whether a number or a text is one of these, or blank if it is blank.

    For a column of text they are categories, and so stand for each of their spellings.
    """

    operand: "Node"
    values: tuple[float | str, ...]  # at least one
    type: Type = Type.TRUTH


@dataclass(frozen=True)
class Case:
    """The value of the first branch whose test is true. A blank test is not true."""

    branches: tuple[tuple["Node", "Node"], ...]
    otherwise: "Node"
    type: Type


Node = Constant | Ref | Call | In | Case


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Call():
            return node.args
        case In():
            return (node.operand,)
        case Case():
            return (*(part for branch in node.branches for part in branch), node.otherwise)
    return ()


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)
