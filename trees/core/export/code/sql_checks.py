"""A query's comments, and its WHERE, which stops at a cell that would be compared wrongly."""

from collections.abc import Iterable

from trees.core.export import DIALECTS
from trees.core.export.code.dialects import SYNTAX
from trees.core.export.code.inputs import Input
from trees.core.export.code.remarks import refusal
from trees.core.export.code.sql_syntax import Dialect


def where(inputs: Iterable[Input], syntax: Dialect) -> str:
    arms = []
    for given in inputs:
        tests, expected = _check(given, syntax)
        if test := " OR ".join(filter(None, tests)):
            column = syntax.column(given.feature.name)
            message = syntax.text(f"{refusal(given.feature.name)} {expected}")
            test = test.format(column)
            failure = syntax.fail.format(column=column, message=message, test=test)
            arms.append(f"  WHEN {column} IS NOT NULL AND ({test})\n    THEN {failure}")
    case = "\n".join(["CASE", *dict.fromkeys(arms), "END"])
    return f"WHERE {syntax.passes.format(case)}\n" if arms else ""


def size_warning(query: str, dialect: str) -> list[str]:
    most, size = SYNTAX[dialect].most_bytes, len(query.encode())
    said = f"This query has {size:,} bytes. Unless its limit is raised, {DIALECTS[dialect]} takes {most:,}."
    return [said] if 0 < most < size else []


def comment(text: str) -> str:
    """Clients that split scripts at semicolons do not all know a comment when they see one."""
    return f"-- {text}".replace(";", ",")


def _check(given: Input, syntax: Dialect) -> tuple[list[str], str]:
    """The tests for a cell that cannot be used, and what the column must hold instead."""
    if given.form in ("number", "code"):
        return [syntax.not_number], "plain numbers, with NULL for a blank"
    if given.form != "date" and given.feature.aliased:
        return [syntax.not_code], "text or whole numbers, not binary floats"
    if given.form != "date":
        return [syntax.not_text] if given.feature.doubtful else [], "text, exactly as it was written"
    if not given.zone:
        return [syntax.not_date, syntax.has_zone], "dates without a zone, or text such as 2024-01-31"
    tests = [syntax.not_date] if syntax.in_zone else [syntax.not_date, *_other_zone(given, syntax)]
    return tests, f"times on the clock of {given.zone}, such as 2024-01-31 09:30:00"


def _other_zone(given: Input, syntax: Dialect) -> list[str]:
    text = syntax.trimmed.format(syntax.as_text.format("{0}"))
    zoned = " OR ".join(f"{text} LIKE '%:%{sign}%'" for sign in "+-Z")
    not_own = "".join(f" AND {text} NOT LIKE '%{suffix}'" for suffix in given.zone_suffixes)
    return [syntax.has_zone, syntax.is_instant, f"(({zoned}){not_own})"]
