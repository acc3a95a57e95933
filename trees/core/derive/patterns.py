"""The regular expressions that RE2, Python and Java all read alike, spelled so that they do."""

import re
from contextlib import suppress
from functools import cache
from itertools import accumulate
from warnings import catch_warnings

NUMBER = r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"  # the text that is read as a number
_SETS = {"d": "0-9", "w": "0-9A-Za-z_", "s": r"\t\n\f\r "}  # RE2's are ASCII
_ESCAPE = r"\\[tnr]|\\[ -/:-@\[-`{-~]"
_PIECE = re.compile(
    rf"(?P<set>\[\^?(?:{_ESCAPE}|\\[dws]|[^\\\[\]])+\])|(?P<named>\\[dwsDWS])"
    r"|(?P<repeat>(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??)"
    rf"|(?P<other>\(\?:|\((?!\?)|{_ESCAPE}|[^\\\[\]{{}}(])"
)
_MOST_REPEATS = 8  # each can multiply the time that a backtracking engine takes


def pieces(pattern: str) -> list[str] | None:
    """None for flags, Unicode classes and the like, and for a repeated group, which may never end."""
    found = [*_PIECE.finditer(pattern)]
    texts = [piece[0] for piece in found]
    repeats = [(texts[i - 1], piece[0]) for i, piece in enumerate(found) if piece["repeat"]]
    if "".join(texts) != pattern or len(repeats) > _MOST_REPEATS:
        return None
    if any(before in ("^", "$") or (before == ")" and repeat != "?") for before, repeat in repeats):
        return None
    if any(re.search(r"&&|--|~~|\|\||\\[dws]-[^\]]|-\\[dws]", piece["set"] or "") for piece in found):
        return None
    return [*map(_spelled_out, found)]


def portable(pattern: str, end: str) -> str | None:
    """`end` is how the engine writes the very end of the text."""
    found = pieces(pattern)
    return (found and "".join(end if piece == "$" else piece for piece in found)) or None


def _spelled_out(piece: re.Match[str]) -> str:
    text = piece[0]
    if piece["named"]:
        return f"[{'^' if text[1].isupper() else ''}{_SETS[text[1].lower()]}]"
    if piece["set"]:
        return re.sub(r"\\(.)", lambda escape: _SETS.get(escape[1], escape[0]), text)
    return r"[^\n]" if text == "." else text


def example(pattern: str, found: str) -> str:
    """A guess at a text in which the pattern's first group matches `found`."""
    texts = [piece[0] for piece in _PIECE.finditer(pattern)]
    if "(" not in texts:
        return found
    start = texts.index("(")
    depths = accumulate(text.startswith("(") - (text == ")") for text in texts[start:])
    end = start + next((place for place, depth in enumerate(depths) if not depth), 0)
    return _matching(texts[:start]) + found + _matching(texts[end + 1 :])


def _matching(texts: list[str]) -> str:
    made = [""]
    for text in texts:
        if times := re.match(r"\{([0-9]+)", text):
            made[-1] *= int(times[1])
        elif text[0] not in "()^$|*+?":
            with suppress(re.error), catch_warnings(action="ignore"):
                made.append(next((c for c in f"{text[-1]}x1X " if re.fullmatch(text, c)), ""))
    return "".join(made)


@cache
def white_space() -> str:
    """What Arrow trims, and Python too."""
    return "".join(filter(str.isspace, map(chr, range(0x3001))))
