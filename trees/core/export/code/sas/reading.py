"""A data set's own variables, whichever of its two types SAS gave them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from trees.core.data.formula.nodes import Ref, Type
from trees.core.export.code.inputs import Input
from trees.core.export.code.remarks import refusal
from trees.core.export.code.sas import words
from trees.core.export.code.sas.step import Step, width_of

_ROOM = 200  # bytes past the longest known text, so that a longer one is not cut down to a known one
_DATETIME_FORMATS = "/^(DATETIME|DATEAMPM|DT|MDYAMPM|NLDATM|(E|B|IS)8601(D[NTXZ]|LX))/"


class Held:
    """Which of a column's texts SAS can hold. Spaces at the end do not count, and empty text is a blank."""

    def __init__(self, given: Input) -> None:
        known = sorted({*given.feature.categories, *given.feature.spellings}, key=len, reverse=True)
        self.meant = {} if given.trimmed else {text.rstrip(" "): text for text in known}

    def __contains__(self, text: str) -> bool:
        bare = text.rstrip(" ")
        return bool(bare) and self.meant.get(bare, bare) == text

    def literals(self, texts: Iterable[object]) -> list[str]:
        return [words.text(text) for text in map(str, texts) if text in self]


class Reader:
    def __init__(self, step: Step) -> None:
        self.step, self.held = step, cache(Held)
        self._refuse = cache(self._refusing)
        self._text, self._moment = cache(self._as_text), cache(self._as_moment)

    def supplied(self, given: Input) -> str:
        """A number, a datetime, or text without the spaces that do not count."""
        feature, variable = given.feature, words.name(given.feature.name)
        if given.form == "date":
            return self._moment(feature.name, (*given.zone_suffixes,) if given.zone else None)
        if given.form in ("number", "code"):
            self._refuse(feature.name, f"vtype({variable}) ne 'N'", "numbers, not text")
            return variable
        if feature.doubtful:
            self._refuse(feature.name, f"vtype({variable}) ne 'C'", "text, exactly as it was written")
        width = width_of([*feature.categories, *feature.spellings]) + _ROOM
        return self._text(feature.name, "cats" if given.trimmed else "catt", width)

    def compared(self, variable: str, given: Input) -> str:
        if given.computed and given.trimmed:
            variable = f"strip({variable})"
        return f"lowcase({variable})" if given.form == "yes_no" else variable

    def for_formula(self, variable: str, ref: Ref, given: Input) -> str:
        """A category under its own name, or seconds since 1970. Whatever stands for a blank is missing."""
        if ref.type is Type.TEXT:
            return self._category(variable, given)
        blanks = [*map(words.moment if given.is_supplied_date else words.number, given.blanks(ref))]
        if not (blanks or given.is_supplied_date):
            return variable
        read = self.step.variable(ref.name)
        known = f"not missing({variable})" + (f" and not ({words.among(variable, blanks)})" if blanks else "")
        value = f"{variable} - {words.SECONDS_TO_1970}" if given.is_supplied_date else variable
        self.step.say(f"if {known} then {read} = {value};")
        return read

    def _category(self, variable: str, given: Input) -> str:
        feature, ways = given.feature, defaultdict[str, list[str]](list)
        if given.form == "code":
            ways |= {code: [words.number(float(code))] for code in feature.categories}
        else:
            for text, meant in given.meanings.items():
                ways[meant] += self.held(given).literals([text])
        if given.form != "code" and not any(ways.values()):
            return variable
        read = self.step.variable(feature.name, max(self.step.widths.get(variable, 0), width_of(ways), 32))
        tested = self.compared(variable, given)
        arms = [(words.among(tested, own), f"{read} = {words.text(to)};") for to, own in ways.items() if own]
        own = f"cats({variable})" if given.form == "code" else variable
        self.step.choose([*arms, (f"not missing({variable})", f"{read} = {own};")])
        return read

    def _refusing(self, name: str, test: str, expected: str) -> None:
        with self.step.block(f"if {test} then "):
            self.step.say(f"putlog 'ERROR: {refusal(name)} {expected}.';", "abort;")

    def _as_text(self, name: str, joining: str, width: int) -> str:
        """CATS and CATT take a number too, but make a full stop of a missing one."""
        variable, read = words.name(name), self.step.variable(name, width)
        self.step.say(f"if not missing({variable}) then {read} = substrn({joining}({variable}), 1, {width});")
        return read

    def _as_moment(self, name: str, suffixes: tuple[str, ...] | None) -> str:
        """Only its format tells a date, which counts days, from a datetime, which counts seconds."""
        step, variable = self.step, words.name(name)
        read, unit = step.variable(name), step.variable(f"{name}_unit")
        step.say(f"retain {unit};")
        with step.block("if _n_ = 1 then "):
            step.choose(
                [
                    (f"vtype({variable}) = 'C'", f"{unit} = .;"),
                    (f"prxmatch('{_DATETIME_FORMATS}', vformatn({variable}))", f"{unit} = 1;"),
                    (f"fmtinfo(vformatn({variable}), 'cat') = 'date'", f"{unit} = 86400;"),
                ]
            )
        with step.block(f"if not missing({variable}) then "):
            step.say(f"if not missing({unit}) then {read} = floorz({variable}) * {unit};")
            self._from_iso(variable, read, suffixes)
            self._refusing(name, f"missing({read})", "a date or datetime with such a format, or ISO text")
        return read

    def _from_iso(self, variable: str, read: str, suffixes: tuple[str, ...] | None) -> None:
        """`suffixes` are the zones that a time may have, unless any will do."""
        zone = ".*" if suffixes is None else "|".join(map(re.escape, suffixes))
        pattern = rf"/^\d{{4}}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?({zone})?)? *$/"
        day = f"input(substrn(cats({variable}), 1, 10), ?? yymmdd10.)"
        hour, minute, second = (f"input(substrn(cats({variable}), {at}, 2), ?? 2.)" for at in (12, 15, 18))
        second = f"(substrn(cats({variable}), 17, 1) = ':') * sum({second}, 0)"
        self.step.say(
            f"else if prxmatch('{pattern}', cats({variable})) then "
            f"{read} = dhms({day}, sum({hour}, 0), sum({minute}, 0), {second});"
        )
