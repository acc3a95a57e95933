"""A column's values as a recipe takes them, in SQL."""

from collections import defaultdict

from trees.core.data.formula.nodes import Ref, Type
from trees.core.derive.patterns import NUMBER, white_space
from trees.core.derive.step import Match
from trees.core.export.code.inputs import Input
from trees.core.export.code.sql_layers import Layers
from trees.core.export.code.sql_syntax import Dialect

_SHORT = 50  # characters. A longer reading is named


def compared(column: str, given: Input, syntax: Dialect) -> str:
    """Ready to be compared with a literal."""
    if given.form in ("text", "yes_no") and given.feature.aliased:
        column = syntax.as_text.format(column)
    if given.zone and syntax.in_zone:
        name, seconds = given.zone_parts
        column = syntax.in_zone.format(column, name=syntax.text(name), seconds=seconds)
    if given.form == "yes_no":
        return (syntax.lowered or f"LOWER({syntax.trimmed})").format(column)
    if given.form == "text":
        return (syntax.trimmed if given.trimmed else syntax.exact).format(column)
    if given.computed:
        return column
    return {"date": syntax.moment, "number": syntax.as_number}.get(given.form, "{}").format(column)


def texts(values: list[str], given: Input, syntax: Dialect) -> list[str]:
    """The literals for `compared`."""
    found = [
        syntax.text((value or syntax.empty) if given.trimmed else value + syntax.end) for value in values
    ]
    if given.form == "yes_no" and syntax.has_bits:
        found += [syntax.text(chr(bit)) for bit in (0, 1) if str(bit) in values]
    return found


def read(column: str, ref: Ref, given: Input, layers: Layers) -> str:
    """A double, or a category under its own name. Whatever stands for a blank is NULL."""
    is_text = ref.type is Type.TEXT
    if is_text:
        sql = _category(column, given, layers)
    else:
        sql = column if given.computed else _double(column, given, layers)
        if blanks := given.blanks(ref):
            is_known = layers.syntax.among(sql, [*map(layers.syntax.real, blanks)], negated=True)
            sql = f"CASE WHEN {is_known} THEN {sql} END"
    if sql == column or len(sql) <= _SHORT:
        return sql
    return layers.kept(sql, f"{ref.name}_read", is_text=is_text)


def _double(column: str, given: Input, layers: Layers) -> str:
    syntax, functions = layers.syntax, layers.functions
    if given.form == "date":
        return functions.double.format(functions.seconds.format(compared(column, given, syntax)))
    double = functions.double.format(column)
    if not functions.printed:
        return double
    is_narrow, printed = syntax.is_narrow.format(column), functions.printed.format(column)
    return f"CASE WHEN {is_narrow} THEN {printed} ELSE {double} END"


def _category(column: str, given: Input, layers: Layers) -> str:
    syntax, plain, feature = layers.syntax, layers.functions.plain, given.feature
    own = syntax.as_text.format(column)
    if feature.notation.trimmed:
        own = (plain or "{}").format(syntax.trimmed.format(own))
    else:
        own = column if given.computed else (plain or syntax.exact).format(own)
    ways: dict[str, list[str]] = defaultdict(list)
    if given.form == "code":  # or 7 might become 7.0
        ways |= {code: [repr(feature.notation.native(code))] for code in feature.categories}
    else:
        for text, meant in given.meanings.items():
            ways[meant] += texts([text], given, syntax)
    tested = compared(column, given, syntax)
    arms = (
        f"WHEN {syntax.among(tested, ways[meant])} THEN {syntax.text(meant) if meant else 'NULL'}"
        for meant in ways
    )
    return f"CASE {' '.join(arms)} ELSE {own} END" if ways else own


def matched(text: str, match: Match, syntax: Dialect) -> str:
    """In DuckDB."""
    found = f"REGEXP_EXTRACT({text}, {syntax.text(match.pattern)}, {match.group})"
    space = "".join(f"\\x{{{ord(character):x}}}" for character in white_space())
    found = f"REGEXP_REPLACE({found}, '^[{space}]+|[{space}]+$', '', 'g')"
    if match.as_number:
        return f"TRY_CAST(REGEXP_EXTRACT({found}, '^{NUMBER}$') AS DOUBLE)"
    return f"NULLIF({found}, '')"
