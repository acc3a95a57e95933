"""Derived columns, as DerivedFields."""

from functools import cached_property
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from trees.core.data.conditions import Condition
from trees.core.data.formula.nodes import Node, Ref, Type
from trees.core.derive.patterns import NUMBER, white_space
from trees.core.derive.step import Match
from trees.core.export.code.inputs import Input, Test
from trees.core.export.code.pmml.elements import OPERATORS, applied, chosen, every, ref, some, trimmed
from trees.core.export.code.pmml.formulas import FormulaWriter, among
from trees.core.models.protocol import Lookup, Sum

if TYPE_CHECKING:
    from trees.core.export.code.pmml.fields import Fields


class Derived:
    def __init__(self, given: Input, sources: "Fields") -> None:
        self.given, self.sources = given, sources

    def field(self) -> Element:
        match self.given.computed:
            case Lookup() as lookup:
                return self._keep(self._lookup(lookup), isinstance(lookup.cells[0], str))
            case Sum() as total:
                return self._keep(applied("sum", float(total.constant), *map(self._lookup, total.terms)))
            case Match() as match:
                return self._matched(match)
        assert isinstance(self.given.computed, Node)
        return self._formulas.column(self.given.computed)

    @cached_property
    def _formulas(self) -> FormulaWriter:
        return FormulaWriter(self._keep, self._read)

    def _keep(self, expression: Element, is_text: bool = False) -> Element:
        return ref(self.sources.kept(f"{self.given.feature.name}_step", expression, is_text))

    def _lookup(self, lookup: Lookup) -> Element:
        cells = [cell if isinstance(cell, str) else float(cell) for cell in lookup.cells]
        tests = [every([*map(self._holds, rule)]) for rule in lookup.decision.conjunctions[:-1]]
        return chosen([*zip([*tests, None], cells, strict=True)], cells[0])

    def _holds(self, condition: Condition) -> Element:
        name = condition.column
        ways = [way for way in self.sources.inputs[name].tests(condition) if way[0].operator != "blank"]
        passes = some([every([self._passes(test, name) for test in way if test.values]) for way in ways])
        is_there = applied("isNotMissing", ref(self.sources.columns[name]))
        return applied("if", is_there, passes, every([]) if condition.blank else some([]))

    def _passes(self, test: Test, name: str) -> Element:
        field, values = ref(self.sources.fields[name]), [self.sources.literal(v, name) for v in test.values]
        if test.operator in ("<=", ">"):
            return applied(OPERATORS[test.operator], field, *values)
        return among(field, values) if test.operator == "in" else applied("not", among(field, values))

    def _read(self, source: Ref) -> Element:
        given, field = self.sources.inputs[source.name], ref(self.sources.fields[source.name])
        if source.type is Type.TEXT:
            return self._category(given)
        if given.is_supplied_date:
            seconds = self._formulas.seconds(field)
            assert isinstance(seconds, Element)
            field = seconds
        if blanks := given.blanks(source):
            return self._if_there(field, applied("if", applied("not", among(field, blanks)), field))
        return field

    def _category(self, given: Input) -> Element:
        name, notation = given.feature.name, given.feature.notation
        column, tested = ref(self.sources.columns[name]), ref(self.sources.fields[name])
        own = trimmed(column) if notation.trimmed else column
        ways: dict[str, list[str]] = {}
        for text, meant in given.meanings.items():
            ways.setdefault(meant, []).append(text)
        arms = [(among(tested, texts), meant or None) for meant, texts in ways.items()]
        if given.form == "code":  # 7 arrives as 7.0
            own, arms = applied("replace", applied("concat", column, " "), r"(\.0)? \z()", "$2"), []
        elif not arms:
            return column
        return self._if_there(column, chosen([*arms, (None, own)], "?"), is_text=True)

    def _if_there(self, field: Element, expression: Element, *, is_text: bool = False) -> Element:
        return self._keep(applied("if", applied("isNotMissing", field), expression), is_text)

    def _matched(self, match: Match) -> Element:
        """Each step puts ~ before its text, since some scorers take empty text for a missing value."""
        text = self._category(self.sources.inputs[match.column])
        pattern = rf"\A(?s:.*?)({match.pattern})(?s:.*)|\A(?s:.*)"
        found = applied("replace", text, pattern, f"~${match.group + 1}")
        space = "[" + "".join(f"\\u{ord(character):04x}" for character in white_space()) + "]*"
        found = self._if_there(
            text, applied("replace", found, rf"(?s)\A~{space}(.*?){space}\z", "~$1"), is_text=True
        )
        wanted = NUMBER if match.as_number else "(?s:.+)"
        is_wanted = applied("equal", applied("replace", found, rf"\A~{wanted}\z", "yes"), "yes")
        value = applied("if", is_wanted, applied("replace", found, r"\A~()", "$1"))
        return self._if_there(found, value, is_text=not match.as_number)
