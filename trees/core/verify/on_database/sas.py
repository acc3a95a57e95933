"""The self-check as a SAS program: the cases, the export itself reading them, and a comparison."""

from datetime import datetime

from trees.core.base.formatting import seconds_at
from trees.core.export.code import sas
from trees.core.export.code.inputs import Input
from trees.core.export.code.remarks import mention
from trees.core.export.code.sas import words
from trees.core.export.code.sas.reading import Held
from trees.core.export.code.sas.step import Step, width_of
from trees.core.models.protocol import Cell, Model, Names
from trees.core.verify.on_database.cases import TOLERANCE, Case, Cases, Form, cases_of, one_part

_CASES, _DIFFERENCES = "rulewood_cases", "rulewood_differences"
_MOST_CASES, _MOST_BYTES = 2_000, 500_000
_BLANKS = (".", ".a", ".z", "._")


def write(model: Model, derived: str = "compute", part: int = 1) -> str:
    cases = cases_of(model, "sas", derived)
    held = {given: Held(given) for given in cases.inputs.values()}
    cases = cases.where(lambda given, text: _is_held(given, text, held[given]))
    names = Names([*cases.inputs, *(feature.name for feature in model.features)])
    own = [names.add("case_number"), names.add("differs_in")]
    own += (names.add(f"expected_{n + 1}") for n in range(len(model.outputs())))
    number, differs, *expected = own
    results = [*sas.result_names(model, [*own, *cases.inputs])]
    variables = [*map(words.name, cases.inputs), *expected]
    written = [_case(number, n, variables, row, cases) for n, row in enumerate(cases.rows, 1)]
    chosen, said = one_part(written, part, _MOST_CASES, _MOST_BYTES)
    lines = [
        f"Verify on my database: Rulewood’s model of {mention(model.target.name)}, for SAS.",
        "Run this as it is. It reads none of your data, and writes only to WORK.",
        f"If SAS agrees with Rulewood, {_DIFFERENCES} has NO ROWS and the log ends by saying so.",
        *said,
    ]
    scored = sas.scored_name(_CASES)
    program = [
        *(line for one in lines for line in words.comment(one)),
        *sas.options(cases.inputs),
        *_cases(variables, cases, chosen),
        "/* Should the export fail, no earlier run may stand in for it. */",
        f"data {scored}; set {_CASES}(obs=0); run;",
        sas.write(model, _CASES, own, derived),
        *_comparison(number, differs, dict(zip(results, expected, strict=True)), cases, len(chosen)),
        f"proc print data={_DIFFERENCES}; run;",
    ]
    return "\n".join(program) + "\n"


def _is_held(given: Input, text: str, held: Held) -> bool:
    return int(text[:4]) >= words.FIRST_YEAR if given.form == "date" else given.trimmed or text in held


def _cases(variables: list[str], cases: Cases, written: list[str]) -> list[str]:
    step = Step(())
    for place, (variable, form) in enumerate(zip(variables, cases.forms, strict=True)):
        step.widths[variable] = width_of([" ", *(row[place] for row in cases.rows)]) if form == "text" else 0
        step.say(*[f"format {variable} datetime20.;"] if form == "date" else ())
    return [f"data {_CASES};", *step.declared(), *step.lines, *written, "run;"]


def _case(counter: str, number: int, variables: list[str], row: Case, cases: Cases) -> str:
    blank = _BLANKS[number % len(_BLANKS)]
    cells = zip(variables, row, cases.forms, strict=True)
    statements = (f"{variable} = {_literal(cell, form, blank)};" for variable, cell, form in cells)
    return "\n".join(words.wrapped(f"{counter} = {number}; {' '.join(statements)} output;", 1))


def _literal(cell: Cell | None, form: Form, blank: str) -> str:
    if cell is None:
        return "' '" if form == "text" else blank
    if not isinstance(cell, str):
        return words.number(float(cell))
    if form == "date":
        return words.moment(seconds_at(datetime.fromisoformat(cell)))
    return words.text(cell) if cell.isascii() else words.in_bytes(cell)


def _comparison(number: str, differs: str, expected: dict[str, str], cases: Cases, count: int) -> list[str]:
    """It starts from the cases, so that one which the export loses is not passed over."""
    step, arms = Step([*cases.inputs, *expected]), []
    scored, last, agreeing = map(step.variable, ("scored", "last", "agreeing"))
    for (name, answer), form in zip(expected.items(), cases.forms[len(cases.inputs) :], strict=True):
        found = words.name(name)
        test = f"{found} ne {answer}"
        if form == "float":
            test = f"missing({found}) or abs({found} - {answer}) > {TOLERANCE} * abs({answer})"
        arms.append((test, f"{differs} = {words.text(name)};"))
    step.choose([(f"not {scored}", f"{differs} = 'the row is lost';"), *arms])
    step.say(f"if missing({differs}) then {agreeing} + 1;", "else output;")
    with step.block(f"if {last} then "):
        step.say(f"if {agreeing} = {count} then putlog 'NOTE: Rulewood: all {count} cases agree.';")
        step.say(f"else putlog 'ERROR: Rulewood: some cases differ. See {_DIFFERENCES}.';")
    return [
        f"data {_DIFFERENCES};",
        f"  merge {_CASES} {sas.scored_name(_CASES)}(in={scored}) end={last};",
        f"  by {number};",
        f"  length {differs} $ {words.LONGEST_NAME};",
        f"  drop {agreeing};",
        *step.lines,
        "run;",
    ]
