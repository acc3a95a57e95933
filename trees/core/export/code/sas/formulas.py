"""A formula as statements, one for each operation. A truth is 1, 0 or missing.

SAS takes a missing value for the least of all, and MIN, MAX and SUM skip it, so each operation asks first.
"""

from collections.abc import Callable

from trees.core.base.formatting import DAY
from trees.core.data.formula.nodes import Call, Case, Constant, In, Node, Op, Ref, Type
from trees.core.data.table import FIRST_SECOND, LAST_SECOND
from trees.core.export.code.formulas import COMPARISONS, MOST_LN
from trees.core.export.code.sas import words
from trees.core.export.code.sas.step import Step, width_of

_DATE = f"floorz({{0}} / {DAY}) + {words.DAYS_TO_1970}"
_LATER = f"{{0}} + floorz({{1}} * {DAY} + 0.5)"
# The result, and what must hold for there to be one. FLOOR and CEIL would fuzz by 1e-12.
_OPERATIONS: dict[Op, tuple[str, str]] = {
    **{op: (f"{{0}} {op} {{1}}", "") for op in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY)},
    **{op: (f"({{0}} {op} {{1}})", "") for op in COMPARISONS},
    Op.DIVIDE: ("{0} / {1}", "{1} ne 0"),
    Op.ABS: ("abs({0})", ""),
    Op.FLOOR: ("floorz({0})", ""),
    Op.CEIL: ("ceilz({0})", ""),
    Op.LN: ("log({0})", "{0} > 0"),
    Op.LOG10: ("log10({0})", "{0} > 0"),
    Op.EXP: ("exp({0})", f"{{0}} <= {MOST_LN}"),
    Op.SQRT: ("sqrt({0})", "{0} >= 0"),
    Op.LEAST: ("min({all})", ""),
    Op.GREATEST: ("max({all})", ""),
    Op.NOT: ("1 - {0}", ""),
    Op.NUMBER: ("{0}", ""),
    Op.YEAR: (f"year({_DATE})", ""),
    Op.QUARTER: (f"qtr({_DATE})", ""),
    Op.MONTH: (f"month({_DATE})", ""),
    Op.DAY: (f"day({_DATE})", ""),
    Op.WEEKDAY: (f"weekday({_DATE} - 1)", ""),  # its own week starts on Sunday
    Op.HOUR: (f"floorz({{0}} / 3600) - 24 * floorz({{0}} / {DAY})", ""),
    Op.DAYS: (f"({{0}} - {{1}}) / {DAY}", ""),
    Op.ADD_DAYS: (_LATER, f"abs({{1}}) < 1e7 and {_LATER} >= {FIRST_SECOND} and {_LATER} <= {LAST_SECOND}"),
}


class FormulaWriter:
    def __init__(
        self, step: Step, name: str, read: Callable[[Ref], str], texts: Callable[[In], list[str]]
    ) -> None:
        """`texts` gives the literals for an In of text."""
        self.step, self.name, self.read, self.texts = step, name, read, texts
        self._known: dict[Node, str] = {}

    def column(self, root: Node) -> str:
        value = self.value(root)
        if root.type is Type.TRUTH:
            return self._chosen([(f"{value} = 1", "'yes'"), (f"{value} = 0", "'no'")], 3)
        return value if value in self.step.widths else self._chosen([("", value)], self._width(root))

    def value(self, node: Node) -> str:
        """A variable or a constant."""
        if node not in self._known:
            self._known[node] = self._value(node)
        return self._known[node]

    def _value(self, node: Node) -> str:
        match node:
            case Constant(value=None):
                return "' '" if node.type is Type.TEXT else "."
            case Constant(value=str(text)):
                return words.text(text)
            case Constant(value=number):
                assert number is not None
                written = words.number(float(number))
                return f"({written})" if float(number) < 0 else written
            case Ref():
                return self.read(node)
        return self._chosen(self._arms(node), self._width(node))

    def _arms(self, node: Node) -> list[tuple[str, str]]:
        if isinstance(node, Case):
            arms = [(f"{self.value(test)} = 1", self.value(value)) for test, value in node.branches]
            return [*arms, ("", self.value(node.otherwise))]
        if isinstance(node, In):
            is_text, operand = node.operand.type is Type.TEXT, self.value(node.operand)
            values = self.texts(node) if is_text else [words.number(float(value)) for value in node.values]
            return [(f"not missing({operand})", f"({words.among(operand, values)})")]
        assert isinstance(node, Call)
        return _call(node, [*map(self.value, node.args)])

    def _chosen(self, arms: list[tuple[str, str]], width: int) -> str:
        variable = self.step.variable(self.name, width)
        self.step.choose((test, f"{variable} = {value};") for test, value in arms)
        return variable

    def _width(self, node: Node) -> int:
        match node:
            case _ if node.type is not Type.TEXT:
                return 0
            case Constant():
                return width_of([node.value or ""])
            case Case():
                return max(map(self._width, [*(value for _test, value in node.branches), node.otherwise]))
            case Call():
                return max(map(self._width, node.args))
        return self.step.widths[self.value(node)]


def _call(node: Call, values: list[str]) -> list[tuple[str, str]]:
    every, x = ", ".join(values), values[0]
    known = f"cmiss({every}) = 0"
    match node.op:
        case Op.IS_NULL:
            return [("", f"missing({x})")]
        case Op.COALESCE:
            return [(f"not missing({value})", value) for value in values]
        case Op.AND | Op.OR:
            decides, otherwise = ("0", "1") if node.op is Op.AND else ("1", "0")
            return [(" or ".join(f"{value} = {decides}" for value in values), decides), (known, otherwise)]
        case Op.ROUND:  # its own ROUND fuzzes too
            digits = node.args[1]
            assert isinstance(digits, Constant)
            scale = 10 ** int(digits.value or 0)
            return [(known, f"sign({x}) * floorz(abs({x}) * {scale} + 0.5) / {scale}")]
        case Op.POWER:
            y = values[1]
            return [
                (f"cmiss({every}) > 0", "."),
                (f"{y} = 0", "1"),
                (f"{x} = 0", f"ifn({y} > 0, 0, .)"),
                (f"({x} > 0 or {y} = floorz({y})) and {y} * log(abs({x})) <= {MOST_LN}", f"{x} ** {y}"),
            ]
    result, needed = (part.format(*values, all=every) for part in _OPERATIONS[node.op])
    return [(f"{known} and {needed}" if needed else known, result)]
