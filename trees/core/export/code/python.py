"""A Python module that scores one row or a DataFrame and imports nothing of ours.

The user's text enters it only through repr, and never in a comment or a docstring.
"""

import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator

from trees.core.base.formatting import date_text, number_text
from trees.core.data.conditions import Condition
from trees.core.derive import recipe_notes
from trees.core.export.code import python_parts
from trees.core.export.code.inputs import Input, Test, inputs_of, joined
from trees.core.models.protocol import (
    Cell,
    Decision,
    Logistic,
    Lookup,
    Model,
    Output,
    Purpose,
    Reason,
    Steps,
    Sum,
    named_outputs,
)

_OPENING = '''"""A Rulewood model. It needs Python 3.9 or later, and pandas only to score a DataFrame.

{usage}
Each also takes a pandas DataFrame, and then gives a Series or a DataFrame.

A row is a dict with the names in COLUMNS; other names are ignored. None and not-a-number are blanks.
Numbers may be plain text such as "1234.5", without thousands separators, currency or percent signs.
Dates are date objects or ISO text such as "2024-01-31 09:30:00".
"""

from datetime import datetime
from decimal import Decimal
from typing import Any

'''
_SCORE = '''
def score(row):
    """Every result, by name."""
    if hasattr(row, "columns"):
        return _each_row(row, score, NAMES, SWALLOWED)
    row = _read(row, COLUMNS)
    found = [find(row) for find in [{functions}]]{shared}
    return dict(zip(NAMES, [{results}]))
'''
_ONE_RESULT = """
def {function}(row):
    return score(row)[NAMES[{first}]]
"""
_PROBABILITIES = """
def predict_proba(row):
    results, names = score(row), NAMES[{first}:{stop}]
    if hasattr(row, "columns"):
        return results[names].set_axis(CLASSES, axis=1)
    return {{label: results[name] for label, name in zip(CLASSES, names)}}
"""
_REASONS = """
def reasons(row):
    results, names = score(row), NAMES[{first}:{stop}]
    if hasattr(row, "columns"):
        return results[names]
    return [results[name] for name in names if results[name] is not None]
"""
_SHORTCUTS: dict[Purpose, tuple[str, str]] = {
    "prediction": ("predict", _ONE_RESULT),
    "points": ("points", _ONE_RESULT),
    "probability": ("predict_proba", _PROBABILITIES),
    "reason": ("reasons", _REASONS),
    "rule_id": ("rule_id", _ONE_RESULT),
}
_READERS = {"number": "_number", "date": "_date", "text": "_text", "yes_no": "_yes_no", "code": "_code"}
_CALLED = {"_code": ("_number",), "_unambiguous": ("_number",), "_yes_no": ("_trimmed",)}
# The words that pandas.read_csv and read_excel take for a blank.
_PANDAS_BLANKS = {
    *("NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "None", "NULL", "null"),
    *("NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
}
_USAGE = {
    "predict": "the answer",
    "points": "the total of points",
    "reasons": "what lost the most points, the worst first",
    "predict_proba": "each class's probability",
    "rule_id": "the number of the rule that the row matches",
    "transform": "each column's bin and weight of evidence, in a dict",
    "score": "every result, in a dict",
}


def write(model: Model, columns: Iterable[str] = ()) -> str:
    """`columns` are names that no result may take."""
    inputs, outputs = inputs_of(model.used_features), named_outputs(model, columns)
    constants = [f"TARGET = {model.target.name!r}", f"NAMES = {[*outputs]!r}"]
    if derived := recipe_notes(model.used_features):
        constants.append("# Derived columns, which you must compute and put in each row:")
        constants.append(f"DERIVED = {derived!r}")
    swallowed = {name: words for name, given in inputs.items() if (words := _swallowed(given, model))}
    constants.append(f"SWALLOWED = {swallowed!r}  # categories that pandas reads as blanks")
    shortcuts = _shortcuts([output.purpose for output in outputs.values()])
    if "predict_proba" in shortcuts:
        constants.append(f"CLASSES = {[*map(model.target.notation.native, model.target.classes)]!r}")
    lookups: dict[Decision, list[Lookup]] = defaultdict(list)
    for term in dict.fromkeys(term for output in outputs.values() for term in output.terms):
        lookups[term.decision].append(term)
    functions = {one: f"_bin_{i}" if one.title else f"_rule_{i}" for i, one in enumerate(lookups, 1)}
    places = {
        term: f"found[{i}][{j}]" for i, own in enumerate(lookups.values()) for j, term in enumerate(own)
    }
    shared: dict[str, str] = {}
    results = ", ".join(_expression(output, places, shared) for output in outputs.values())
    lines = "".join(f"\n    {name} = {source}" for source, name in shared.items())
    usage = "\n".join(f"    {name + '(row)':<20}{_USAGE[name]}" for name in [*shortcuts, "score"])
    blocks = [
        _OPENING.format(usage=usage) + "\n".join(constants),
        _SCORE.format(functions=", ".join(functions.values()), shared=lines, results=results),
        *shortcuts.values(),
        *(_function(name, lookups[decision], inputs) for decision, name in functions.items()),
        *_reading(inputs),
    ]
    if any(isinstance(output, Logistic) for output in outputs.values()):
        blocks.append(inspect.getsource(python_parts._logistic))
    if "reasons" in shortcuts:
        blocks.append(inspect.getsource(python_parts._ranked))
    return "\n\n\n".join(block.strip("\n") for block in blocks) + "\n"


def _shortcuts(purposes: list[Purpose]) -> dict[str, str]:
    """The source of the functions that give some of the results."""
    found = {}
    for purpose, (function, source) in _SHORTCUTS.items():
        if count := purposes.count(purpose):
            first = purposes.index(purpose)
            found[function] = source.format(function=function, first=first, stop=first + count)
    return found or {"transform": "transform = score"}


def _expression(output: Output, places: dict[Lookup, str], shared: dict[str, str]) -> str:
    """What several results need is computed once: `shared` gains its source, with its variable."""

    def variable(name: str, source: str) -> str:
        return shared.setdefault(source, f"{name}_{len(shared)}" if name in shared.values() else name)

    match output:
        case Lookup():
            return places[output]
        case Sum():
            return variable(
                "total", " + ".join([repr(output.constant), *map(places.__getitem__, output.terms)])
            )
        case Logistic():
            total = _expression(output.total, places, shared)
            return f"_logistic({output.intercept!r} + {output.slope!r} * {total})"
        case Reason():
            losses = "".join(f"        ({term.name!r}, {places[term]}),\n" for term in output.terms)
            ranked = variable("ranked", f"_ranked(\n{losses}    )")
            return f"{ranked}.get({output.place + 1})"


def _reading(inputs: dict[str, Input]) -> Iterator[str]:
    """The source of the readers that these columns need, and the table of them."""
    needed, lines = {"_Blank", "_is_blank", "_text", "_read", "_each_row"}, []
    for name, given in inputs.items():
        reader = _reader(given)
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
        lines.append(f"    {name!r}: {reader},  # {given.expectation}")
    yield from (inspect.getsource(part) for name, part in vars(python_parts).items() if name in needed)
    yield "\n".join(["BLANK = _Blank()", "COLUMNS = {", *lines, "}"])


def _reader(given: Input) -> str:
    if given.form == "number" and given.feature.notation.decimal == ",":
        return "_unambiguous"
    return "_trimmed" if given.form == "text" and given.trimmed else _READERS[given.form]


def _swallowed(given: Input, model: Model) -> list[str]:
    """A file's categories that pandas reads as blanks, where the model parts them from blanks."""
    if not (given.form == "text" and given.trimmed):
        return []
    words = {c: [t for t in texts if t in _PANDAS_BLANKS] for c, texts in given.spellings.items() if c}
    if not (words := {category: texts for category, texts in words.items() if texts}):
        return []
    forks = (tested for decision in model.decisions() for _, tested in decision.forks())
    conditions = {one for tested in forks for one in tested if one.column == given.feature.name}
    parted = (category for category in words if any(c.holds(category) != c.blank for c in conditions))
    return [text for category in parted for text in words[category]]


def _function(name: str, lookups: list[Lookup], inputs: dict[str, Input]) -> str:
    """It gives the cells of the lookups, which share a decision."""
    answers = [repr(cells) for cells in zip(*(lookup.cells for lookup in lookups), strict=True)]
    return "\n".join([f"def {name}(row):", *_lines(lookups[0].decision.steps(), answers, inputs, "    ")])


def _lines(steps: Steps, answers: list[str], inputs: dict[str, Input], indent: str) -> Iterator[str]:
    """Every branch returns, so there is no need for elif, whose long chains overflow the compiler."""
    for conditions, then in steps:
        inner = f"{indent}    " if conditions else indent
        if conditions:
            tests = [_tests(condition, inputs[condition.column]) for condition in conditions]
            yield f"{indent}if {joined(tests, ' and ', ' or ', 'False')}:"
        if isinstance(then, int):
            yield f"{inner}return {answers[then]}"
        else:
            yield from _lines(then, answers, inputs, inner)


def _tests(condition: Condition, given: Input) -> list[list[str]]:
    ways = given.tests(condition)
    if ways and ways[0][0].operator == "not in":
        # Unlike the other tests, Python's "not in" lets a blank through.
        ways = ways[:1] if condition.blank else [[Test("present"), *ways[0]]]
    return [[_test(test, given) for test in way] for way in ways]


def _test(test: Test, given: Input) -> str:
    cell = f"row[{given.feature.name!r}]"
    values = [_value(value, given) for value in test.values]
    if not values:
        return f"{cell} is BLANK" if test.operator == "blank" else f"{cell} is not BLANK"
    if test.operator not in ("in", "not in"):
        return f"{cell} {test.operator} {values[0]}"
    if len(values) == 1:
        return f"{cell} {'==' if test.operator == 'in' else '!='} {values[0]}"
    return f"{cell} {test.operator} {{{', '.join(values)}}}"


def _value(value: Cell, given: Input) -> str:
    if not given.feature.kind.ordered:
        return repr(value)
    number = float(value)
    if given.form == "date":
        return f"_date({date_text(number // 1)!r})"
    # Python compares a long whole number with a float exactly, so such a cut must be written as a float.
    return number_text(number) if abs(number) < 2**53 else repr(number)
