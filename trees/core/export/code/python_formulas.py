"""A formula as a Python expression. Numbers, dates and truths are floats, and any value may be BLANK."""

import inspect
from collections.abc import Iterator

from trees.core.base.formatting import DAY
from trees.core.data.formula.nodes import Call, Case, Constant, In, Node, Op, Ref, Type
from trees.core.derive.patterns import NUMBER
from trees.core.derive.step import Match
from trees.core.export.code import python_formula_parts
from trees.core.export.code.formulas import is_arithmetic
from trees.core.export.code.inputs import Input

IMPORTS = "import math\nimport operator\nimport re\nfrom datetime import datetime, timedelta"
_CALLS = {
    Op.POWER: "_of(math.pow, {})",
    Op.ROUND: "_of(_round, {})",
    Op.ABS: "_of(abs, {})",
    Op.FLOOR: "_of(math.floor, {})",
    Op.CEIL: "_of(math.ceil, {})",
    Op.LN: "_of(math.log, {})",
    Op.LOG10: "_of(math.log10, {})",
    Op.EXP: "_of(math.exp, {})",
    Op.SQRT: "_of(math.sqrt, {})",
    Op.LEAST: "_of(min, {})",
    Op.GREATEST: "_of(max, {})",
    Op.EQUAL: "_of(operator.eq, {})",
    Op.LESS: "_of(operator.lt, {})",
    Op.AT_MOST: "_of(operator.le, {})",
    Op.MORE: "_of(operator.gt, {})",
    Op.AT_LEAST: "_of(operator.ge, {})",
    Op.AND: "_all({})",
    Op.OR: "_any({})",
    Op.NOT: "(1.0 - {})",
    Op.NUMBER: "{}",
    Op.IS_NULL: "float({} is BLANK)",
    Op.COALESCE: "_coalesce({})",
    Op.DAYS: f"(operator.sub({{}}) / {DAY})",
    Op.ADD_DAYS: "_of(_add_days, {})",
}


def statements(computed: Node | Match, sources: dict[str, Input]) -> Iterator[str]:
    """They give the value of a `row` that has been read."""
    for name, given in sources.items():
        if codes := given.blank_codes:
            yield f"row[{name!r}] = _unless(row[{name!r}], {sorted(codes)!r})"
        if not given.feature.kind.ordered and given.meanings:
            any_case = ", any_case=True" if given.feature.yes_no else ""
            yield f"row[{name!r}] = _meant(row[{name!r}], {given.meanings!r}{any_case})"
    if isinstance(computed, Match):
        found = f"_matched(row[{computed.column!r}], {computed.pattern!r}, {computed.group})"
        if computed.as_number:
            found = f"_finite(_of(float, _matched({found}, {f'^{NUMBER}$'!r}, 0)))"
        yield f"return {found}"
    elif computed.type is Type.TRUTH:
        yield f"return {{1: 'yes', 0: 'no'}}.get({_value(computed)}, BLANK)"
    else:
        yield f"return {_value(computed)}"


def parts(source: str) -> Iterator[str]:
    """The functions that the source calls."""
    for name, part in vars(python_formula_parts).items():
        if inspect.isfunction(part) and (f"{name}(" in source or f"({name}," in source):
            yield inspect.getsource(part)


def _value(node: Node) -> str:
    return f"_finite({_unchecked(node)})" if is_arithmetic(node) else _unchecked(node)


def _unchecked(node: Node) -> str:
    match node:
        case Constant(value=None):
            return "BLANK"
        case Constant(value=bool(truth)):
            return repr(float(truth))
        case Constant():
            return repr(node.value)
        case Ref():
            return f"_unless(row[{node.name!r}], {node.special!r})" if node.special else f"row[{node.name!r}]"
        case In():
            return f"_among({_value(node.operand)}, {{{', '.join(map(repr, node.values))}}})"
        case Case():
            branches = "".join(f"({_value(test)}, {_value(value)}), " for test, value in node.branches)
            return f"_case({branches}otherwise={_value(node.otherwise)})"
    return _call(node)


def _call(node: Call) -> str:
    if node.op is Op.DIVIDE:
        return f"_divide({_unchecked(node.args[0])}, {_value(node.args[1])})"
    if is_arithmetic(node):
        return "(" + f" {node.op} ".join(map(_unchecked, node.args)) + ")"
    values = ", ".join(map(_value, node.args))
    return _CALLS.get(node.op, f"_date_part({{}}, {node.op.value!r})").format(values)
