"""A Python module that scores one row or a DataFrame and imports nothing of ours.

The user's text enters it only through repr, and never in a comment or a docstring.
"""

import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator

from trees.core.base.formatting import date_text, number_text
from trees.core.data.conditions import Condition
from trees.core.derive import computed_notes, recipe_notes
from trees.core.export.code import python_formulas, python_parts
from trees.core.export.code.inputs import Input, Test, engine_for, infix, inputs_of, supplied
from trees.core.export.code.python_reading import reading, swallowed_words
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

A row is a dict with the names in INPUTS; other names are ignored. None and not-a-number are blanks.
Numbers may be plain text such as "1234.5", without thousands separators, currency or percent signs.
Dates are date objects or ISO text such as "2024-01-31 09:30:00".
"""

{imports}
from decimal import Decimal
from typing import Any

'''
_SCORE = '''
def score(row):
    """Every result, by name."""
    if hasattr(row, "columns"):
        return _each_row(row, score, INPUTS, NAMES, SWALLOWED)
    {body}
    return {{
{results}    }}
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
_USAGE = {
    "predict": "the answer",
    "points": "the total of points",
    "reasons": "what lost the most points, the worst first",
    "predict_proba": "each class's probability",
    "rule_id": "the number of the rule that the row matches",
    "transform": "each column's bin and weight of evidence, in a dict",
    "score": "every result, in a dict",
}


def write(model: Model, columns: Iterable[str] = (), derived: str = "compute", note: str = "") -> str:
    """`columns` are names that no result may take."""
    engine = engine_for("python", derived)
    inputs = inputs_of(model.used_features, engine)
    read = [*dict.fromkeys(given.feature.name for given in supplied(inputs))]
    outputs = named_outputs(model, [*columns, *read])
    constants = [f"TARGET = {model.target.name!r}", f"INPUTS = {read!r}", f"NAMES = {[*outputs]!r}"]
    if note:
        constants.insert(0, f"NOTE = {note!r}")
    computed = computed_notes(model.used_features, engine)
    required = recipe_notes(model.used_features, engine)
    if computed:
        constants += ["# Derived columns that this module computes:", f"COMPUTED = {computed!r}"]
    if computed or required:
        constants += [
            "# Derived columns that you must compute and put in each row:",
            f"DERIVED = {required!r}",
        ]
    swallowed = swallowed_words(inputs, model.decisions())
    constants.append(f"SWALLOWED = {swallowed!r}  # categories that pandas reads as blanks")
    shortcuts = _shortcuts([output.purpose for output in outputs.values()])
    if "predict_proba" in shortcuts:
        constants.append(f"CLASSES = {[*map(model.target.notation.native, model.target.classes)]!r}")
    program = _Program()
    body, results = program.computing([*outputs.values()], inputs)
    named = "".join(f"        {name!r}: {result},\n" for name, result in zip(outputs, results, strict=True))
    usage = "\n".join(f"    {name + '(row)':<20}{_USAGE[name]}" for name in [*shortcuts, "score"])
    imports = python_formulas.IMPORTS if computed else "from datetime import datetime"
    blocks = [
        _OPENING.format(usage=usage, imports=imports) + "\n".join(constants),
        _SCORE.format(body=body, results=named),
        *shortcuts.values(),
        *program.functions.values(),
        *python_formulas.parts("".join([body, *program.functions.values()]) if computed else ""),
        *reading(program.tables, program.whole),
    ]
    if any(isinstance(output, Logistic) for output in outputs.values()):
        blocks.append(inspect.getsource(python_parts._logistic))
    if "reasons" in shortcuts:
        blocks.append(inspect.getsource(python_parts._ranked))
    return "\n\n\n".join(block.strip("\n") for block in blocks) + "\n"


class _Program:
    """The functions and the tables of columns that are needed so far, by name."""

    def __init__(self) -> None:
        self.functions: dict[str, str] = {}
        self.tables: dict[str, dict[str, Input]] = {}
        self.whole: set[str] = set()  # the tables whose texts go to a recipe, and so keep their case

    def computing(self, outputs: list[Output], inputs: dict[str, Input]) -> tuple[str, list[str]]:
        """The statements that work on `row`, and then the outputs' expressions."""
        row = self._row(inputs)
        lookups: dict[Decision, list[Lookup]] = defaultdict(list)
        for term in dict.fromkeys(term for output in outputs for term in output.terms):
            lookups[term.decision].append(term)
        finders = ", ".join(f"{self._finder(own, inputs)}(row)" for own in lookups.values())
        places = {
            term: f"found[{i}][{j}]" for i, own in enumerate(lookups.values()) for j, term in enumerate(own)
        }
        shared: dict[str, str] = {}
        results = [_expression(output, places, shared) for output in outputs]
        lines = [f"row = {row}", f"found = [{finders}]"]
        return "\n    ".join([*lines, *(f"{name} = {source}" for source, name in shared.items())]), results

    def _row(self, inputs: dict[str, Input], *, whole: bool = False) -> str:
        table = f"COLUMNS_{len(self.tables) + 1}" if self.tables else "COLUMNS"
        self.tables[table] = {name: given for name, given in inputs.items() if not given.computed}
        if whole:
            self.whole.add(table)
        cells = []
        for name, given in inputs.items():
            if given.computed:
                cell = f"{self._derived(given)}(row)"
                if given.form == "yes_no" and not whole:
                    cell = f"_lowered({cell})"
                cells.append(f"{name!r}: {cell}")
        return f"_read(row, {table})" + (f" | {{{', '.join(cells)}}}" if cells else "")

    def _derived(self, given: Input) -> str:
        assert given.computed
        if isinstance(given.computed, Lookup | Sum):
            body, [result] = self.computing([given.computed], given.sources)
            lines = [body, f"return {result}"]
        else:
            row = self._row(given.sources, whole=True)
            lines = [f"row = {row}", *python_formulas.statements(given.computed, given.sources)]
        return self._added("derived", (f"    {line}" for line in lines))

    def _finder(self, lookups: list[Lookup], inputs: dict[str, Input]) -> str:
        """It gives the cells of the lookups, which share a decision."""
        answers = [repr(cells) for cells in zip(*(lookup.cells for lookup in lookups), strict=True)]
        decision = lookups[0].decision
        return self._added(
            "bin" if decision.title else "rule", _lines(decision.steps(), answers, inputs, "    ")
        )

    def _added(self, word: str, lines: Iterable[str]) -> str:
        name = f"_{word}_{len(self.functions) + 1}"
        self.functions[name] = "\n".join([f"def {name}(row):", *lines])
        return name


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


def _lines(steps: Steps, answers: list[str], inputs: dict[str, Input], indent: str) -> Iterator[str]:
    """Every branch returns, so there is no need for elif, whose long chains overflow the compiler."""
    for conditions, then in steps:
        inner = f"{indent}    " if conditions else indent
        if conditions:
            tests = [_tests(condition, inputs[condition.column]) for condition in conditions]
            yield f"{indent}if {infix(tests, ' and ', ' or ', 'False')}:"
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
