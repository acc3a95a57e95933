"""A model's outputs as statements. Each decision is made once, and sets all that follows from it."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from trees.core.data.conditions import Conjunction
from trees.core.data.formula.nodes import In, Node, Ref
from trees.core.export.code.inputs import Input, Test, flattened, infix
from trees.core.export.code.remarks import mention
from trees.core.export.code.sas import words
from trees.core.export.code.sas.formulas import FormulaWriter
from trees.core.export.code.sas.reading import Reader
from trees.core.export.code.sas.step import opening, width_of
from trees.core.models.protocol import Cell, Decision, Logistic, Lookup, Output, Reason, Steps, Sum

_NESTING = 9


class Writer:
    def __init__(self, reader: Reader, inputs: dict[str, Input], number: Callable[[float], str]) -> None:
        """`number` writes the cells that are floats."""
        self.reader, self.step, self.inputs, self.number = reader, reader.step, inputs, number
        self.column = cache(self._column)
        self.variables: dict[Output, str] = {}

    def results(self, outputs: dict[str, Output]) -> None:
        """Into the variables of these names."""
        lookups: dict[Decision, list[tuple[str, Lookup]]] = defaultdict(list)
        for variable, output in outputs.items():
            self.step.widths[variable] = _width(output)
            if isinstance(output, Lookup):
                self.variables[output] = variable
                lookups[output.decision].append((variable, output))
        for term in (term for output in outputs.values() for term in output.terms):
            if term not in self.variables:
                self.variables[term] = self.step.variable(term.name, _width(term))
                lookups[term.decision].append((self.variables[term], term))
        for decision, own in lookups.items():
            for name in decision.by_name:
                self.column(self.inputs[name])
            self.step.say(*words.comment(mention(decision.title)) if decision.title else ())
            self._decide(flattened(decision.steps(), _NESTING), own)
        self._follow(outputs)

    def _decide(self, steps: Steps, lookups: list[tuple[str, Lookup]]) -> None:
        for place, (conditions, then) in enumerate(steps):
            before = opening(self._when(conditions), place)
            if isinstance(then, int):
                sets = [f"{variable} = {self._cell(lookup.cells[then])};" for variable, lookup in lookups]
                self.step.say(before + " ".join(sets if len(sets) == 1 else ["do;", *sets, "end;"]))
            else:
                with self.step.block(before):
                    self._decide(then, lookups)
            if not conditions:
                break

    def _follow(self, outputs: dict[str, Output]) -> None:
        for variable, output in outputs.items():
            match output:
                case Sum():
                    self.step.say(f"{variable} = {self._total(output)};")
                case Logistic():
                    odds = f"{self._cell(output.intercept)} + {self._cell(output.slope)} * ({{}})"
                    self.step.say(f"{variable} = 1 / (1 + exp(-({odds.format(self._total(output.total))})));")
                case Reason():
                    self._reason(variable, output)

    def _total(self, total: Sum) -> str:
        return " + ".join([self._cell(total.constant), *(self.variables[term] for term in total.terms)])

    def _reason(self, variable: str, reason: Reason) -> None:
        """The loss at this place may be that of several terms, which then come in their own order."""
        losses = [self.variables[term] for term in reason.terms]
        self.step.say(f"{variable} = ' ';")
        if reason.place >= len(losses):
            return
        lost, ahead = self.step.variable("lost"), self.step.variable("ahead")
        self.step.say(f"{lost} = largest({reason.place + 1}, {', '.join(losses)}, 0);")
        self.step.say(f"{ahead} = {' + '.join(f'({loss} > {lost})' for loss in losses)};")
        with self.step.block(f"if {lost} > 0 then "):
            for loss, term in zip(losses, reason.terms, strict=True):
                named = f"if {ahead} = {reason.place} then {variable} = {words.text(term.name)};"
                self.step.say(f"if {loss} = {lost} then do; {named} {ahead} = {ahead} + 1; end;")

    def _cell(self, cell: Cell) -> str:
        if isinstance(cell, str):
            return words.text(cell)
        return self.number(cell) if isinstance(cell, float) else str(int(cell))

    def _when(self, conditions: Conjunction) -> str:
        ways = [
            [[self._test(test, given) for test in way] for way in given.tests(condition)]
            for condition in conditions
            for given in [self.inputs[condition.column]]
        ]
        return infix(ways, " and ", " or ", "0")

    def _test(self, test: Test, given: Input) -> str:
        """A missing value, and each of .A to .Z, is less than every number."""
        variable = self.column(given)
        present = f"not missing({variable})"
        if not test.values:
            return f"missing({variable})" if test.operator == "blank" else present
        if given.form in ("text", "yes_no"):
            values = self.reader.held(given).literals(test.values)
        else:
            written = words.moment if given.is_supplied_date else words.number
            values = [written(float(value)) for value in test.values]
        if test.operator in ("<=", ">"):
            return f"{variable} > {values[0]}" if test.operator == ">" else f".z < {variable} <= {values[0]}"
        among = words.among(self.reader.compared(variable, given), values)
        return among if test.operator == "in" else f"{present} and not ({among})"

    def _column(self, given: Input) -> str:
        if given.computed is None:
            return self.reader.supplied(given)
        inner, name = Writer(self.reader, given.sources, words.number), given.feature.name
        if isinstance(given.computed, Lookup | Sum):
            inner.results({(variable := self.step.variable(name)): given.computed})
            return variable
        assert isinstance(given.computed, Node)
        return FormulaWriter(self.step, name, inner._read, inner._texts).column(given.computed)

    def _read(self, ref: Ref) -> str:
        given = self.inputs[ref.name]
        return self.reader.for_formula(self.column(given), ref, given)

    def _texts(self, node: In) -> list[str]:
        if isinstance(node.operand, Ref):
            return self.reader.held(self.inputs[node.operand.name]).literals(node.values)
        return [words.text(str(value)) for value in node.values]


def _width(output: Output) -> int:
    if isinstance(output, Reason):
        return width_of([" ", *(term.name for term in output.terms)])
    return width_of(output.cells) if isinstance(output, Lookup) else 0
