"""How an exported Python module reads its columns."""

import inspect
from collections.abc import Iterator, Sequence

from trees.core.data.formula.nodes import In, Ref
from trees.core.export.code import python_parts
from trees.core.export.code.inputs import Input
from trees.core.models.protocol import Decision, Lookup, Sum

_READERS = {"number": "_number", "date": "_date", "text": "_text", "yes_no": "_yes_no", "code": "_code"}
_CALLED = {"_yes_no": ("_trimmed",)}
# Read once: finding a class parses its file, which two threads cannot do together before Python 3.11.8.
_BLANK = inspect.getsource(python_parts._Blank)
# The words that pandas.read_csv and read_excel take for a blank.
_PANDAS_BLANKS = {
    *("NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "None", "NULL", "null"),
    *("NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
}


def reading(tables: dict[str, dict[str, Input]], whole: set[str]) -> Iterator[str]:
    """The source of the readers, and the tables of them. `whole` tables read any category as its text."""
    needed, lines = {"_is_blank", "_number", "_text", "_read", "_each_row"}, ["BLANK = _Blank()"]
    for table, inputs in tables.items():
        lines += [f"{table} = {{", *_entries(inputs, needed, table in whole), "}"]
    yield _BLANK
    yield from (inspect.getsource(part) for name, part in vars(python_parts).items() if name in needed)
    yield "\n".join(lines)


def _entries(inputs: dict[str, Input], needed: set[str], whole: bool) -> Iterator[str]:
    for name, given in inputs.items():
        reader = _reader(given)
        if whole and given.form in ("yes_no", "code"):
            reader = "_trimmed" if given.feature.notation.trimmed else "_text"
        needed |= {reader, *_CALLED.get(reader, ())}
        if given.zone:
            needed.add("_in_zone")
            reader = f"_in_zone{given.zone_parts!r}"
        if given.feature.kind.ordered and (spellings := dict(given.feature.notation.spellings)):
            needed.add("_respelt")
            reader = f"_respelt({reader}, {spellings!r})"
        if doubtful := sorted(given.feature.doubtful):
            needed.add("_as_written")
            reader = f"_as_written({reader}, {{{', '.join(map(repr, doubtful))}}})"
        yield f"    {name!r}: {reader},  # {given.expectation}"


def _reader(given: Input) -> str:
    if given.form == "number" and given.feature.notation.decimal == ",":
        return "_unambiguous"
    return "_trimmed" if given.form == "text" and given.trimmed else _READERS[given.form]


def swallowed_words(inputs: dict[str, Input], decisions: Sequence[Decision]) -> dict[str, list[str]]:
    """A file's categories that pandas reads as blanks, where the model parts them from blanks."""
    found = {name: words for name, given in inputs.items() if (words := _swallowed(given, decisions))}
    for given in inputs.values():
        terms = given.computed.terms if isinstance(given.computed, Lookup | Sum) else ()
        found = (
            swallowed_words(given.sources, [term.decision for term in terms]) | _named_words(given) | found
        )
    return found


def _named_words(given: Input) -> dict[str, list[str]]:
    """Those that a formula looks for."""
    found: dict[str, list[str]] = {}
    for node in given.nodes:
        if isinstance(node, In) and isinstance(node.operand, Ref):
            name = node.operand.name
            if given.sources[name].trimmed and (words := _PANDAS_BLANKS & {*node.values}):
                found[name] = sorted({*words, *found.get(name, ())})
    return found


def _swallowed(given: Input, decisions: Sequence[Decision]) -> list[str]:
    if not (given.form == "text" and given.trimmed):
        return []
    words = {c: [t for t in texts if t in _PANDAS_BLANKS] for c, texts in given.spellings.items() if c}
    if not (words := {category: texts for category, texts in words.items() if texts}):
        return []
    forks = (tested for decision in decisions for _, tested in decision.forks())
    conditions = {one for tested in forks for one in tested if one.column == given.feature.name}
    parted = (category for category in words if any(c.holds(category) != c.blank for c in conditions))
    return [text for category in parted for text in words[category]]
