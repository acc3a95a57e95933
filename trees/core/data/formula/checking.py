"""Types: what may stand where, and how values are compared."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from trees.core.base.errors import unknown
from trees.core.base.formatting import DAY, number_text, seconds_at
from trees.core.base.i18n import _, gettext_noop
from trees.core.data import aliases
from trees.core.data.formula.nodes import Call, Case, Constant, FormulaError, In, Node, Op, Ref, Type
from trees.core.data.formula.scope import Scope

TYPE_NAMES = {
    Type.NUMBER: gettext_noop("a number"),
    Type.TEXT: gettext_noop("some text"),
    Type.DATE: gettext_noop("a date"),
    Type.TRUTH: gettext_noop("a condition"),
}
_MIRRORED = {Op.LESS: Op.MORE, Op.MORE: Op.LESS, Op.AT_MOST: Op.AT_LEAST, Op.AT_LEAST: Op.AT_MOST}
_TESTS = {Op.LESS: operator.lt, Op.AT_MOST: operator.le, Op.MORE: operator.gt, Op.AT_LEAST: operator.ge}
_DAY_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y年%m月%d日")
_TIME_FORMATS = ("%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S")


@dataclass(frozen=True)
class Part:
    """A node, with its place in the text."""

    node: Node
    start: int
    end: int
    is_day: bool = False  # a date that was written without a time

    @property
    def is_null(self) -> bool:
        return isinstance(self.node, Constant) and self.node.value is None

    def error(self, message: str) -> FormulaError:
        return FormulaError(message, self.start, self.end)


def number(op: Op, *args: Node | float) -> Call:
    nodes = (arg if isinstance(arg, Node) else Constant(float(arg), Type.NUMBER) for arg in args)
    return Call(op, (*nodes,), Type.NUMBER)


def truth(op: Op, *args: Node) -> Node:
    if op in (Op.AND, Op.OR) and len(args) == 1:
        return args[0]
    return Call(op, args, Type.TRUTH)


def as_date(part: Part) -> Part:
    """A text constant as a date. Anything else stays as it is."""
    if not (isinstance(part.node, Constant) and isinstance(text := part.node.value, str)):
        return part
    for layout in (*_DAY_FORMATS, *_TIME_FORMATS):
        try:
            seconds = seconds_at(datetime.strptime(text.strip(), layout))
        except ValueError:
            continue
        return replace(part, node=Constant(seconds, Type.DATE), is_day=layout in _DAY_FORMATS)
    raise part.error(_("“{text}” is not a date. Write it as '2024-03-31'.").format(text=text))


class Checker:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.doubts: list[FormulaError] = []

    def cast(self, part: Part, wanted: Type) -> Node:
        node = as_date(part).node if wanted is Type.DATE else part.node
        if part.is_null:
            return Constant(None, wanted)
        if node.type is wanted:
            return node
        if wanted in (Type.TRUTH, Type.NUMBER) and (answer := self._as_truth(node)):
            return answer if wanted is Type.TRUTH else _as_number(answer)
        message = _("This is {found}, where {wanted} is needed.")
        raise part.error(message.format(found=_(TYPE_NAMES[node.type]), wanted=_(TYPE_NAMES[wanted])))

    def _as_truth(self, node: Node) -> Node | None:
        """Yes and no mean the same as a boolean, as 0 and 1, and as words."""
        if node.type is Type.TRUTH:
            return node
        if isinstance(node, Constant) and node.type is not Type.DATE:
            word = aliases.folded(_as_text(node))
            return next(
                (Constant(yes, Type.TRUTH) for yes, forms in aliases.FORMS.items() if word in forms), None
            )
        if isinstance(node, Ref) and node.type is Type.NUMBER and self.scope.is_binary(node.name):
            return truth(Op.NOT, In(node, (0.0,)))
        if isinstance(node, Ref) and node.type is Type.TEXT and (answers := self.scope.answers(node.name)):
            yes = tuple(category for category, answer in answers.items() if answer)
            return In(node, yes) if yes else truth(Op.NOT, In(node, (*answers,)))
        return None

    def alike(self, parts: Sequence[Part]) -> tuple[Node, ...]:
        """All of one type: that of the first, unless another shows that it is a date or a number."""
        types = [part.node.type for part in parts if not part.is_null] or [Type.NUMBER]
        wanted = types[0]
        if wanted is Type.TEXT and Type.DATE in types:
            wanted = Type.DATE
        elif len({*types}) > 1 and self._as_truth(next(part.node for part in parts if not part.is_null)):
            wanted = Type.NUMBER if Type.NUMBER in types else Type.TRUTH if Type.TRUTH in types else wanted
        return tuple(self.cast(part, wanted) for part in parts)

    def compare(self, op: Op, left: Part, right: Part) -> Node:
        if blank := next((part for part in (left, right) if part.is_null), None):
            raise blank.error(_("A comparison with NULL is never true. Write IS NULL or IS NOT NULL."))
        if isinstance(left.node, Constant) and not isinstance(right.node, Constant):
            op, left, right = _MIRRORED.get(op, op), right, left
        may_be_category = isinstance(right.node, Constant) and right.node.type is not Type.DATE
        if left.node.type is Type.TEXT and may_be_category:
            return self.among(left, [right]) if op is Op.EQUAL else self._in_order(op, left, right)
        if left.node.type is Type.DATE and (day := as_date(right)).is_day:
            return _against_day(op, left.node, day.node)
        if left.node.type is Type.NUMBER and isinstance(right.node, Constant) and self._is_flag(left, right):
            right = replace(right, node=self.cast(right, Type.TRUTH))
        a, b = self.alike([left, right])
        if a.type is Type.TEXT and op is not Op.EQUAL:
            raise left.error(_("Texts can be compared only with = and <>."))
        if isinstance(a, Ref) and isinstance(b, Constant) and op is Op.EQUAL and b.value in a.special:
            self.doubts.append(
                right.error(_("Special codes count as blanks here. Use IS NULL to find them."))
            )
        return truth(op, *((_as_number(a), _as_number(b)) if a.type is Type.TRUTH else (a, b)))

    def _is_flag(self, left: Part, right: Part) -> bool:
        return right.node.type is Type.TEXT and bool(self._as_truth(left.node) and self._as_truth(right.node))

    def among(self, operand: Part, options: Sequence[Part]) -> Node:
        node = operand.node
        constants = [o.node for o in options if isinstance(o.node, Constant) and not o.is_null]
        if len(constants) == len(options) and node.type is Type.TEXT:
            return self._among_texts(operand, options)
        tests = [self.compare(Op.EQUAL, operand, option) for option in options]
        numbers = [c.value for c in constants if c.type is Type.NUMBER and isinstance(c.value, float)]
        if node.type is Type.NUMBER and len(numbers) == len(options):
            return In(node, (*dict.fromkeys(numbers),))
        return truth(Op.OR, *tests)

    def _among_texts(self, operand: Part, options: Sequence[Part]) -> Node:
        node = operand.node
        if not isinstance(node, Ref):
            return In(node, (*dict.fromkeys(_as_text(self.cast(option, Type.TEXT)) for option in options),))
        answers = [self._as_truth(option.node) for option in options]
        if all(answers) and (yes := self._as_truth(node)):
            tests = (
                yes if answer == Constant(True, Type.TRUTH) else truth(Op.NOT, yes) for answer in answers
            )
            return truth(Op.OR, *tests)
        known = self.scope.categories(node.name)
        values = [self._category(node, option) for option in options]
        for option, value in zip(options, values, strict=True):
            if known and value not in known:
                self.doubts.append(option.error(str(unknown("category", value, known[:1000]))))
        return In(node, (*dict.fromkeys(values),))

    def _category(self, ref: Ref, part: Part) -> str:
        text = _as_text(part.node if part.node.type is Type.NUMBER else self.cast(part, Type.TEXT))
        return self.scope.used[ref.name].meaning(text) or text

    def _in_order(self, op: Op, left: Part, right: Part) -> Node:
        """A category outside the order is neither above nor below."""
        ref = left.node
        if not isinstance(ref, Ref) or not (order := self.scope.order(ref.name)):
            raise left.error(_("This holds categories without an order. Use = or IN, or give it an order."))
        if (category := self._category(ref, right)) not in order:
            raise right.error(str(unknown("category", category, order)))
        limit = order.index(category)
        runs = {
            answer: tuple(name for place, name in enumerate(order) if _TESTS[op](place, limit) == answer)
            for answer in (True, False)
        }
        branches = ((In(ref, run), Constant(answer, Type.TRUTH)) for answer, run in runs.items() if run)
        return Case((*branches,), Constant(None, Type.TRUTH), Type.TRUTH)


def _as_number(node: Node) -> Node:
    if isinstance(node, Constant):
        return Constant(None if node.value is None else float(node.value), Type.NUMBER)
    return number(Op.NUMBER, node)


def _as_text(node: Node) -> str:
    assert isinstance(node, Constant)
    return number_text(node.value) if isinstance(node.value, float) else str(node.value)


def _against_day(op: Op, date: Node, day: Node) -> Node:
    """A day stands for the whole of it."""
    assert isinstance(day, Constant)
    assert isinstance(day.value, float)
    last = Constant(day.value + DAY - 1, Type.DATE)
    if op is Op.EQUAL:
        return truth(Op.AND, truth(Op.AT_LEAST, date, day), truth(Op.AT_MOST, date, last))
    return truth(op, date, last if op in (Op.AT_MOST, Op.MORE) else day)
