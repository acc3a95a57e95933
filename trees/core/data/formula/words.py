"""A formula's text as words, each with its place. Full-width signs and curly quotes count as plain ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal
from unicodedata import normalize

from trees.core.base.i18n import _
from trees.core.data.formula.nodes import FormulaError

MAX_LENGTH = 2_000  # characters
MAX_BRACKETS = 20  # brackets and CASEs inside each other

KEYWORDS = (
    *("AND", "OR", "NOT", "IN", "BETWEEN", "IS", "NULL", "TRUE", "FALSE"),
    *("CASE", "WHEN", "THEN", "ELSE", "END"),
)

_SIGNS = str.maketrans("、−×÷【】‘’", ",-*/[]‘‘")
_SAME = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">=", "《": "<", "》": ">"}
_BARE = r"\w[\w.]*"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.])"
_WORD = re.compile(
    rf"""(?P<number>{_NUMBER})|(?P<bare>{_BARE})|(?P<text>'(?:[^']|'')*'|‘[^‘]*‘)"""
    r"""|(?P<name>"(?:[^"]|"")*"|`[^`]*`|\[[^]]*])|(?P<either>[“”][^“”]*[“”])"""
    r"|(?P<sign><=|>=|<>|!=|==|[-+*/%(),=<>≠≤≥《》])|(?P<stray>\S)"
)


@dataclass(frozen=True)
class Word:
    # "either" is in curly double quotes: a column if there is one of that name, else text.
    kind: Literal["number", "text", "name", "either", "function", "keyword", "sign"]
    value: str
    start: int
    end: int

    def error(self, message: str) -> FormulaError:
        return FormulaError(message, self.start, self.end)


def words_of(text: str) -> list[Word]:
    if len(text) > MAX_LENGTH:
        message = _("A formula can have at most {most:,} characters.").format(most=MAX_LENGTH)
        raise FormulaError(message, MAX_LENGTH, len(text))
    found = [_word(match, text) for match in _WORD.finditer(_plain(text))]
    if not found:
        raise FormulaError(_("The formula is empty."))
    _check_brackets(found)
    return [*_with_functions(found, text)]


def names_in(text: str) -> tuple[str, ...]:
    """The columns of a `Formula.text`, which spells them exactly."""
    return (*dict.fromkeys(word.value for word in words_of(text) if word.kind in ("name", "either")),)


def written(name: str) -> str:
    """A column's name as a formula has it: in quotes only if it needs them."""
    plain = _plain(name)
    bare = re.fullmatch(_BARE, plain) and not re.match(_NUMBER, plain) and plain.upper() not in KEYWORDS
    return name if bare else quoted(name, '"')


def quoted(text: str, mark: str = "'") -> str:
    """Marks inside it are doubled."""
    return mark + "".join(c * 2 if _plain(c) == mark else c for c in text) + mark


def _plain(text: str) -> str:
    """Character for character, so that places stay the same."""
    return "".join(normalize("NFKC", c) if "！" <= c <= "～" else c for c in text).translate(_SIGNS)


def _word(match: re.Match[str], text: str) -> Word:
    kind, plain, (start, end) = match.lastgroup, match[0], match.span()
    if kind == "stray":
        raise FormulaError(_stray(plain).format(sign=text[start]), start, end)
    if kind == "number":
        return Word("number", plain, start, end)
    if kind == "sign":
        return Word("sign", _SAME.get(plain, plain), start, end)
    if kind == "bare":
        if plain.upper() in KEYWORDS:
            return Word("keyword", plain.upper(), start, end)
        return Word("name", text[start:end], start, end)
    inside = text[start + 1 : end - 1]
    if plain[0] in "'\"":
        inside = re.sub("(['＇])." if plain[0] == "'" else '(["＂]).', r"\1", inside)
    return Word("text" if kind == "text" else "name" if kind == "name" else "either", inside, start, end)


def _stray(sign: str) -> str:
    if sign in "'\"`[‘“”":
        return _("This {sign} is never closed.")
    if sign in "&|!~":
        return _("Write AND, OR or NOT in place of {sign}.")
    if sign == "^":
        return _("Write POWER(x, y) in place of {sign}.")
    return _("A formula has no use for {sign}. If it is in a column’s name, put the name in double quotes.")


def _check_brackets(words: list[Word]) -> None:
    """Before sqlglot, which recurses for each one."""
    opened: list[Word] = []
    for word in (word for word in words if word.kind in ("sign", "keyword")):
        if word.value in ("(", "CASE"):
            opened.append(word)
            if len(opened) > MAX_BRACKETS:
                message = _("Brackets and CASE can be nested at most {most} deep.").format(most=MAX_BRACKETS)
                raise word.error(message)
        elif opener := {")": "(", "END": "CASE"}.get(word.value):
            if not any(other.value == opener for other in opened):
                message = _("This {word} closes nothing.").format(word=word.value)
                raise word.error(message)
            if opened[-1].value != opener:
                break
            opened.pop()
    if opened:
        last = opened[-1]
        message = _("This CASE has no END.") if last.value == "CASE" else _("This bracket is never closed.")
        raise last.error(message)


def _with_functions(words: list[Word], text: str) -> Iterator[Word]:
    """A bare name before a bracket is a function, and DATE '2024-03-31' is DATE('2024-03-31')."""
    after_date = False
    for word, following in zip(words, [*words[1:], words[-1]], strict=True):
        if after_date:
            yield from (replace(word, kind="sign", value="("), word, replace(word, kind="sign", value=")"))
            after_date = False
            continue
        name = _plain(text[word.start : word.end]).upper()
        bare = word.kind == "name" and len(word.value) == word.end - word.start
        after_date = bare and name == "DATE" and following.kind == "text"
        called = after_date or (bare and (following.kind, following.value) == ("sign", "("))
        yield replace(word, kind="function", value=name) if called else word
