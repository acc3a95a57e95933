"""sqlglot finds the structure of the words. Only what is listed here is taken from its tree."""

import math
from dataclasses import replace
from typing import Any

from sqlglot import ParseError, Parser, exp
from sqlglot.tokens import Token, TokenType

from trees.core.base.errors import unknown
from trees.core.base.i18n import _
from trees.core.data.formula import functions
from trees.core.data.formula.checking import Checker, Part, as_date, truth
from trees.core.data.formula.nodes import Constant, FormulaError, Node, Op, Type
from trees.core.data.formula.words import Word

MAX_DEPTH = 50  # operations inside each other: a + b + c has two

_SIGNS = {
    "+": "PLUS", "-": "DASH", "*": "STAR", "/": "SLASH", "%": "MOD", "(": "L_PAREN", ")": "R_PAREN",
    ",": "COMMA", "=": "EQ", "<>": "NEQ", "<": "LT", "<=": "LTE", ">": "GT", ">=": "GTE",
}  # fmt: skip
_ARITHMETIC = {exp.Add: Op.ADD, exp.Sub: Op.SUBTRACT, exp.Mul: Op.MULTIPLY, exp.Div: Op.DIVIDE}
_COMPARISONS = {exp.EQ: Op.EQUAL, exp.LT: Op.LESS, exp.LTE: Op.AT_MOST, exp.GT: Op.MORE, exp.GTE: Op.AT_LEAST}
_VALUES = ("number", "text", "name")
_CONSTANTS = {"NULL": Constant(None, Type.NUMBER), "TRUE": Constant(True, Type.TRUTH)}
_CONSTANTS["FALSE"] = Constant(False, Type.TRUTH)


def build(words: list[Word], checker: Checker) -> Part:
    _check_neighbours(words)
    try:
        (tree,) = Parser().parse([_token(place, words) for place in range(len(words))], "")
        return _Builder(words, checker).part(tree, 0)
    except (ParseError, RecursionError) as error:
        if not isinstance(error, ParseError) or isinstance(error.__context__, RecursionError):
            raise _too_deep(words) from None
        raise _unexpected(words[(error.errors[0].get("col") or 1) - 1]) from None


def _token(place: int, words: list[Word]) -> Token:
    """sqlglot sees only a word's place, so no name or text of the user's means anything to it."""
    word, before = words[place], words[max(0, place - 2) : place]
    after_is = any(one.kind == "keyword" and one.value == "IS" for one in before)
    if word.kind in _VALUES or (word.value in _CONSTANTS and word.kind == "keyword" and not after_is):
        kind, text = TokenType.IDENTIFIER, str(place)
    elif word.kind == "function":
        kind, text = TokenType.VAR, f"f{place}"
    else:
        kind, text = TokenType[_SIGNS.get(word.value, word.value)], word.value
    return Token(kind, text, col=place + 1)


def _ends_value(word: Word) -> bool:
    return word.kind in _VALUES or word.value in (")", "END", *_CONSTANTS)


def _check_neighbours(words: list[Word]) -> None:
    """Values and operators take turns. SQL would read some slips as aliases, or pass over them."""
    for before, word in zip([None, *words], words, strict=False):
        after_value = before is not None and _ends_value(before)
        if word.kind in (*_VALUES, "function") or word.value in ("(", "CASE", *_CONSTANTS):
            if after_value:
                raise word.error(_("An operator or a comma is missing before this."))
        elif not after_value and word.value not in ("-", "+", "NOT"):
            pair = (before and before.value, word.value)
            if pair == ("*", "*"):
                raise FormulaError(
                    _("Write POWER(x, y) in place of {sign}.").format(sign="**"), word.start - 1, word.end
                )
            if pair not in (("NOT", "IN"), ("NOT", "BETWEEN"), ("CASE", "WHEN")):
                raise word.error(_("A value is missing before this."))
    if not _ends_value(last := words[-1]):
        raise last.error(_("A value is missing after this."))


def _unexpected(word: Word) -> FormulaError:
    return word.error(_("The formula cannot be read here."))


def _too_deep(words: list[Word]) -> FormulaError:
    message = _("A formula can have at most {most} operations inside each other.").format(most=MAX_DEPTH)
    return FormulaError(message, words[0].start, words[-1].end)


class _Builder:
    def __init__(self, words: list[Word], checker: Checker) -> None:
        self.words, self.checker = words, checker

    def part(self, tree: Any, depth: int) -> Part:
        if depth > MAX_DEPTH:
            raise _too_deep(self.words)
        parts = [self.part(child, depth + 1) for child in self._children(tree)]
        if isinstance(tree, exp.Paren):
            return parts[0]
        own = self._own_word(tree)
        places: list[Any] = [*filter(None, [own]), *parts]
        start = min((place.start for place in places), default=self.words[0].start)
        end = max((place.end for place in places), default=self.words[-1].end)
        at = Part(_CONSTANTS["NULL"], start, end)  # its place in the text, until it has its node
        if own and own.kind == "function":
            return self._call(own, parts, replace(at, end=self._closing(own)))
        node = self._value(own) if own else self._operation(tree, parts, at)
        return replace(at, node=self._negated(tree, node))

    def _own_word(self, tree: Any) -> Word | None:
        if isinstance(tree, exp.Column | exp.Anonymous):
            return self.words[int(tree.name.removeprefix("f"))]
        return None

    def _closing(self, function: Word) -> int:
        depth = 0
        for word in self.words[self.words.index(function) + 1 :]:
            depth += {"(": 1, ")": -1}.get(word.value, 0) if word.kind == "sign" else 0
            if not depth:
                break
        return word.end

    @staticmethod
    def _negated(tree: Any, node: Node) -> Node:
        return truth(Op.NOT, node) if isinstance(tree, exp.NEQ) or tree.args.get("negate") else node

    @staticmethod
    def _children(tree: Any) -> list[Any]:
        args = tree.args
        match tree:
            case exp.Column():
                return []
            case exp.Anonymous():
                return tree.expressions
            case exp.And() | exp.Or():
                return [*tree.flatten(unnest=False)]
            case exp.In():
                return [tree.this, *tree.expressions]
            case exp.Between():
                return [tree.this, args["low"], args["high"]]
            case exp.Case():
                branches = (part for branch in args["ifs"] for part in (branch.this, branch.args["true"]))
                return [*filter(None, [tree.this]), *branches, *filter(None, [args.get("default")])]
            case exp.Is():
                return [tree.this]
            case exp.Binary():
                return [tree.this, tree.expression]
            case exp.Unary():
                return [tree.this]
        return []

    def _value(self, word: Word) -> Node:
        if word.kind == "keyword":
            return _CONSTANTS[word.value]
        if word.kind == "name":
            return self.checker.scope.ref(word.value)
        if word.kind == "text":
            if not word.value:
                raise word.error(_("Empty text is a blank. Write NULL, or IS NULL."))
            return Constant(word.value, Type.TEXT)
        if not math.isfinite(value := float(word.value)):
            raise word.error(_("This number is too large."))
        return Constant(value, Type.NUMBER)

    def _call(self, word: Word, parts: list[Part], at: Part) -> Part:
        name = functions.OTHER_NAMES.get(word.value, word.value)
        if not (function := functions.FUNCTIONS.get(name)):
            raise word.error(str(unknown("function", name, functions.FUNCTIONS)))
        if not function.least <= len(parts) <= function.most:
            raise at.error(
                _("Write it as {name}({arguments}).").format(name=name, arguments=function.arguments)
            )
        is_day = name == "DATE" and as_date(parts[0]).is_day
        return replace(at, node=function.make(self.checker, parts), is_day=is_day)

    def _operation(self, tree: Any, parts: list[Part], at: Part) -> Node:
        checker = self.checker
        if op := _ARITHMETIC.get(type(tree)):
            return functions.arithmetic(op, checker, parts)
        if op := _COMPARISONS.get(exp.EQ if isinstance(tree, exp.NEQ) else type(tree)):
            if type(tree.this) in _COMPARISONS:
                raise at.error(_("Join two comparisons with AND, or use BETWEEN."))
            return checker.compare(op, *parts)
        match tree:
            case exp.Neg():
                return functions.negated(checker.cast(parts[0], Type.NUMBER))
            case exp.Mod():
                return functions.remainder(checker, parts)
            case exp.And() | exp.Or() | exp.Not():
                return truth(Op(tree.key), *(checker.cast(part, Type.TRUTH) for part in parts))
            case exp.Between():
                low, high = checker.compare(Op.AT_LEAST, *parts[:2]), checker.compare(Op.AT_MOST, *parts[::2])
                return truth(Op.AND, low, high)
            case exp.In() if len(parts) > 1:
                return checker.among(parts[0], parts[1:])
            case exp.In():
                raise at.error(_("IN takes a list in brackets, as in IN ('A', 'B')."))
            case exp.Is() if isinstance(tree.expression, exp.Null):
                return truth(Op.IS_NULL, parts[0].node)
            case exp.Is() if isinstance(tree.expression, exp.Boolean):
                answer = replace(at, node=Constant(tree.expression.this, Type.TRUTH))
                return truth(Op.COALESCE, checker.compare(Op.EQUAL, parts[0], answer), _CONSTANTS["FALSE"])
            case exp.Case() if tree.args["ifs"]:
                parts = parts if tree.args.get("default") else [*parts, at]  # which holds a NULL
                return self._case(parts[0] if tree.this else None, parts[bool(tree.this) :])
        raise at.error(_("The formula cannot be read here."))

    def _case(self, subject: Part | None, parts: list[Part]) -> Node:
        checker = self.checker
        tests = [
            checker.compare(Op.EQUAL, subject, test) if subject else checker.cast(test, Type.TRUTH)
            for test in parts[:-1:2]
        ]
        return functions.case(checker, tests, [*parts[1::2], parts[-1]])
