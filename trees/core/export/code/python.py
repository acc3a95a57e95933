"""A Python module that scores one row or a DataFrame and imports nothing of ours.

The user's text enters it only through repr, and never in a comment or a docstring.
"""

import inspect
from collections.abc import Iterable, Iterator

from trees.core.data.conditions import Condition
from trees.core.data.table import Kind, date_text, number_text
from trees.core.derive import recipe_notes
from trees.core.export.code import python_parts
from trees.core.export.code.inputs import Input, Steps, Test, inputs_of, joined, steps_of
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Cell, Decision, Model, decisions

_OPENING = '''"""A Rulewood model. It needs Python 3.9 or later, and pandas only to score a DataFrame.

{usage}

A row is a dict with the names in COLUMNS; other names are ignored. None and not-a-number are blanks.
Numbers may be plain text such as "1234.5", without thousands separators, currency or percent signs.
Dates are date objects or ISO text such as "2024-01-31 09:30:00".
"""

from datetime import datetime
from decimal import Decimal
from typing import Any

'''
_RULE_USAGE = """    predict(row)        the answer
    predict_proba(row)  each class's probability, if the target has classes
    rule_id(row)        the number of the rule that the row matches
    score(row)          all of these, in a dict

Each also takes a pandas DataFrame, and then gives a Series or a DataFrame."""
_BIN_USAGE = """    transform(row)  each column's bin and weight of evidence, in a dict

It also takes a pandas DataFrame, and then gives a DataFrame."""
_SCORE = '''
def score(row):
    """Every result, by name."""
    if hasattr(row, "columns"):
        return _each_row(row, score, NAMES)
    row = _read(row, COLUMNS)
    return dict(zip(NAMES, {results}))
'''
_ANSWERS = """
def predict(row):
    return score(row)[NAMES[0]]


def rule_id(row):
    return score(row)[NAMES[{id_place}]]
"""
_PROBABILITIES = """
def predict_proba(row):
    results = score(row)
    if hasattr(row, "columns"):
        return results[NAMES[1:{id_place}]].set_axis(CLASSES, axis=1)
    return {{label: results[name] for label, name in zip(CLASSES, NAMES[1:])}}
"""


def write(model: Model, columns: Iterable[str] = ()) -> str:
    """`columns` are names that no result may take."""
    inputs, made = inputs_of(model.used_features), decisions(model, columns)
    is_bins = isinstance(model, BinSet)
    functions = [f"_bin_{i + 1}" for i in range(len(made))] if is_bins else ["_rule"]
    results = (
        f"(cell for find in [{', '.join(functions)}] for cell in find(row))" if is_bins else "_rule(row)"
    )
    constants = [f"TARGET = {model.target.name!r}", f"NAMES = {[n for d in made for n in d.results]!r}"]
    if derived := recipe_notes(model.used_features):
        constants += [
            "# Derived columns, which you must compute and put in each row:",
            f"DERIVED = {derived!r}",
        ]
    id_place = 1 + len(model.target.classes)
    answers = "transform = score" if is_bins else _ANSWERS.format(id_place=id_place)
    public = [_SCORE.format(results=results), answers]
    if model.target.classes and not is_bins:
        constants.append(f"CLASSES = {[*map(model.target.notation.native, model.target.classes)]!r}")
        public.append(_PROBABILITIES.format(id_place=id_place))
    blocks = [
        _OPENING.format(usage=_BIN_USAGE if is_bins else _RULE_USAGE) + "\n".join(constants),
        *public,
        *(_function(name, decision, inputs) for name, decision in zip(functions, made, strict=True)),
        *_reading(inputs),
    ]
    return "\n\n\n".join(block.strip("\n") for block in blocks) + "\n"


def _reading(inputs: dict[str, Input]) -> Iterator[str]:
    """The source of the readers that these columns need, and the table of them."""
    needed, lines = {"_Blank", "_is_blank", "_read", "_each_row"}, []
    for name, given in inputs.items():
        reader = _reader(given)
        needed |= {reader, {"_code": "_number", "_trimmed": "_text"}.get(reader, reader)}
        if given.literal is None and (spellings := dict(given.feature.notation.spellings)):
            needed.add("_respelt")
            reader = f"_respelt({reader}, {spellings!r})"
        lines.append(f"    {name!r}: {reader},  # {given.expectation}")
    yield from (inspect.getsource(part) for name, part in vars(python_parts).items() if name in needed)
    yield "\n".join(["BLANK = _Blank()", "COLUMNS = {", *lines, "}"])


def _reader(given: Input) -> str:
    if given.literal is None:
        return "_date" if given.feature.kind is Kind.DATE else "_number"
    return (
        "_trimmed" if given.trimmed else {"text": "_text", "number": "_code"}.get(given.literal, "_boolean")
    )


def _function(name: str, decision: Decision, inputs: dict[str, Input]) -> str:
    answers = [repr(cells) for cells in zip(*decision.results.values(), strict=True)]
    return "\n".join([f"def {name}(row):", *_lines(steps_of(decision.source), answers, inputs, "    ")])


def _lines(steps: Steps, answers: list[str], inputs: dict[str, Input], indent: str) -> Iterator[str]:
    """Every branch returns, so there is no need for elif, whose long chains overflow the compiler."""
    for conditions, then in steps:
        inner = indent + "    " * bool(conditions)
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
    if given.literal:
        return repr(value)
    number = float(value)
    if given.feature.kind is Kind.DATE:
        return f"_date({date_text(number // 1)!r})"
    # Python compares a long whole number with a float exactly, so such a cut must be written as a float.
    return number_text(number) if abs(number) < 2**53 else repr(number)
