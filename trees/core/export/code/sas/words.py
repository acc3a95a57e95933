"""How SAS writes names, text, numbers and times. Users' text stays in single quotes, where no macro runs."""

import re
import struct
import textwrap
from collections.abc import Iterable
from math import floor

from trees.core.base.formatting import moment_at, number_text
from trees.core.export.code.sql_literals import CONTROL, quoted
from trees.core.export.code.sql_syntax import EXACT_DIGITS

LONGEST_NAME = 32  # bytes
FIRST_YEAR = 1582
SECONDS_TO_1970, DAYS_TO_1970 = 315_619_200, 3_653  # SAS counts from 1960
PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_OPERATORS = {"and", "or", "not", "in", "eq", "ne", "lt", "le", "gt", "ge", "min", "max", "of"}
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
# Some hosts cut a line at 256 bytes, without a word.
_WIDTH, _PIECE = 110, 50  # bytes in a line that can be broken; characters in a literal, which cannot
_WORD = re.compile(r"(?:'[^']*'|[^\s'])+")
_CONSTANT = re.compile(r"('[^']*')+(dt)?|-?[0-9.]+")


def name(wanted: str) -> str:
    is_plain = PLAIN_NAME.fullmatch(wanted) and wanted.lower() not in _OPERATORS
    return wanted if is_plain else quoted(wanted) + "n"


def shortened(wanted: str, longest: int) -> str:
    """With no signs. A long name loses its middle, since its end tells results apart."""
    cut = re.sub(r"^(?=[0-9])|\W", "_", wanted).encode()
    if len(cut) > longest:
        cut = cut[: longest - 11] + b"_" + cut[-10:]
    return cut.decode(errors="ignore")


def text(value: str) -> str:
    pieces = re.findall(f"[{CONTROL}]|[^{CONTROL}]{{1,{_PIECE}}}", value or " ")
    parts = [in_bytes(piece) if re.match(f"[{CONTROL}]", piece) else quoted(piece) for piece in pieces]
    return parts[0] if len(parts) == 1 else f"({' || '.join(parts)})"


def in_bytes(value: str) -> str:
    """The same, whatever encoding the program is read in."""
    digits = " || ".join(f"'{run}'x" for run in textwrap.wrap(value.encode().hex().upper(), 2 * _PIECE))
    return digits if value.isascii() else f"trim(kcvt({digits}, 'utf-8', getoption('encoding')))"


def number(value: float) -> str:
    """SAS may read a long decimal as the neighbouring float, so that is given by its bits."""
    plain = number_text(value)
    if "e" not in plain and sum(map(str.isdigit, plain)) <= EXACT_DIGITS:
        return plain
    return f"input('{struct.pack('>d', value).hex().upper()}', hex16.) /* {value!r} */"


def moment(seconds: float) -> str:
    """From seconds since 1970."""
    when = moment_at(floor(seconds))
    if when.year < FIRST_YEAR:
        return str(floor(seconds) + SECONDS_TO_1970)
    return f"'{when.day:02}{_MONTHS[when.month - 1]}{when.year}:{when:%H:%M:%S}'dt"


def among(variable: str, values: Iterable[str]) -> str:
    """IN takes only constants."""
    values = [*dict.fromkeys(values)]
    constants = [value for value in values if _CONSTANT.fullmatch(value)]
    tests = [f"{variable} in ({', '.join(constants)})"] if len(constants) > 1 else []
    tests += (f"{variable} = {value}" for value in values if len(constants) == 1 or value not in constants)
    return f"({' or '.join(tests)})" if len(tests) > 1 else tests[0] if tests else "0"


def comment(said: str) -> list[str]:
    said = said.replace("*/", "* /").replace("/*", "/ *")
    is_wide = len(said.encode()) - len(said) > _WIDTH
    return [f"/* {line} */" for line in textwrap.wrap(said, _PIECE if is_wide else _WIDTH)]


def wrapped(statement: str, depth: int) -> list[str]:
    indent = "  " * depth
    if statement.startswith("/*"):
        return [indent + statement]
    lines = [indent]
    for word in _WORD.findall(statement):
        if lines[-1].strip() and len(f"{lines[-1]} {word}".encode()) > _WIDTH:
            lines.append(indent + "    ")
        lines[-1] += f" {word}" if lines[-1].strip() else word
    return lines
