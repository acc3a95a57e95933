"""The sheet in which typing a case gives its points, and the calculation behind it.

Every formula is stored with its value for a typical case, as viewers and previews calculate nothing.
"""

from dataclasses import dataclass
from math import exp
from typing import Any

from xlsxwriter.utility import quote_sheetname, xl_cell_to_rowcol

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import one_line
from trees.core.base.i18n import _
from trees.core.data.conditions import Condition, Value
from trees.core.derive.recipes import recipes_in
from trees.core.export.code.inputs import Input
from trees.core.export.reports.xlsx.cells import HEADING, QUIET, fitting, write_text
from trees.core.export.reports.xlsx.pages import add_page
from trees.core.export.reports.xlsx.readers import Categories, Dates, Numbers, together
from trees.core.models.protocol import Logistic, Lookup, Model, Reason
from trees.core.models.sheets import Sheet

TOP = 11  # the first row of the columns and of the terms, from 1. The calculation uses the same rows
_RESULTS = 4
_LONGEST_FORMULA = 8_192
_TYPED = {"bg_color": "#FFF8DC", "border": 1, "border_color": "#C8B878", "align": "left"}
_RESULT = {"bold": True, "align": "left"}


@dataclass(frozen=True)
class _Term:
    points: Lookup
    reason: str
    first: int  # the row of its first bin, the same on the card and in the calculation
    passes: list[bool]  # whether the typical case passes each bin

    def bins(self, column: str) -> str:
        return f"${column}${self.first}:${column}${self.first + len(self.passes) - 1}"

    @property
    def bin(self) -> int:
        return self.passes.index(True)

    @property
    def own(self) -> int:
        return int(self.points.cells[self.bin])

    @property
    def lost(self) -> int:
        return max(map(int, self.points.cells)) - self.own


class Case:
    """Its page takes its place in the workbook at once. `fill` adds the others, which go last."""

    def __init__(self, book: Any, model: Model, card: Sheet, card_tab: str, first: int) -> None:
        """The card's bins begin in the row `first`, from 0."""
        self.book, self.model, self.labels = book, model, card.columns[_("Bin")].cells
        self.later_tabs = _("Calculation"), _("Categories")
        self.card, self.calculation = quote_sheetname(card_tab), quote_sheetname(self.later_tabs[0])
        help = _(
            "Type over the yellow cells. An empty one is a blank. The points are taken from the card’s sheet."
        )
        self.page = add_page(book, _("Try a case"), _("Try a case"), help)
        self.readers = _readers(model, self.later_tabs[1])
        self.values = {name: reader.example(_usual(model, name)) for name, reader in self.readers.items()}
        self.reasons = [output for output in model.outputs() if isinstance(output, Reason)]
        chances = [output for output in model.outputs() if isinstance(output, Logistic)]
        self.chance = chances[model.target.followed or 0]
        self.terms: list[_Term] = []
        self.first = row = first + 1
        for points, lost in zip(self.chance.terms, self.reasons[0].terms, strict=True):
            passes = [
                all(c.holds(self.values[c.column]) for c in rule) for rule in points.decision.tried_in_turn
            ]
            self.terms.append(_Term(points, lost.name, row, passes))
            row += len(passes)

    def fill(self) -> None:
        help = _(
            "The case’s calculation: each column as it is read, each term’s bin, and the bins that it passes."
        )
        work = add_page(self.book, self.later_tabs[0], self.later_tabs[0], help)
        self._add_columns(work)
        self._add_terms(work)
        self._add_bins(work)
        self._add_results()
        self._add_lists()

    def _add_columns(self, work: Any) -> None:
        page, recipes = self.page, recipes_in(self.model.used_features)
        self._headings(page, f"A{TOP - 1}", _("Column"), _("Value"), "")
        self._headings(work, f"A{TOP - 1}", _("Column"), _("Read as"), _("If it cannot be read"))
        remark = self.book.add_format({"font_color": "#B04A00"})
        digits = self.book.add_format({"align": "left"})
        for row, (name, reader) in enumerate(self.readers.items(), TOP):
            for one, cell, text in ((page, "A", name), (work, "A", name), (work, "C", reader.mistake)):
                _text(one, f"{cell}{row}", text)
            reader.write(page, f"B{row}", self.values[name], self.book.add_format(_TYPED | reader.look))
            typed, read = f"{quote_sheetname(page.name)}!B{row}", f"{self.calculation}!B{row}"
            work.write_formula(f"B{row}", reader.read(typed), digits, reader.reading_of(self.values[name]))
            _formula(
                page,
                f"C{row}",
                f"IF(ISERROR({read}),{self.calculation}!C{row},{reader.note(read)})",
                "",
                remark,
            )
        derived = [name for name in recipes if name in self.readers]
        for row, name in enumerate(derived, TOP + max(len(self.readers), len(self.terms))):
            said = _("The sheet does not compute “{name}”. Work it out and type it in: {recipe}")
            note = one_line(said.format(name=name, recipe=recipes[name].describe()))
            write_text(page, row, 0, note, self.book.add_format(QUIET))
        for one in (page, work):
            one.set_column("A:A", fitting([*self.readers, self._chance_title, _("Total points")], 50))
            one.set_column("B:B", 24)
            one.set_column("C:C", 34)

    def _add_terms(self, work: Any) -> None:
        page, card, count = self.page, self.card, len(self.terms)
        self._headings(page, f"E{TOP - 1}", _("Term"), _("Bin"), _("Points"), _("Points lost"), numbers=2)
        self._headings(work, f"E{TOP - 1}", _("Term"), _("Reason"), _("Bin"), _("Rank by"), numbers=2)
        for place, term in enumerate(self.terms):
            row, passes, points = TOP + place, term.bins("L"), f"{card}!{term.bins('C')}"
            found = f"{self.calculation}!G{row}"
            for one, cell, text in (
                (page, "E", term.points.name),
                (work, "E", term.points.name),
                (work, "F", term.reason),
            ):
                _text(one, f"{cell}{row}", text)
            _formula(work, f"G{row}", f"IF(ISERROR(SUM({passes})),NA(),MATCH(1,{passes},0))", term.bin + 1)
            # The earlier term wins a tie, and one that lost nothing is not above 0.
            rank = f"(MAX({points})-INDEX({points},G{row}))*{count}-{place}"
            _formula(work, f"H{row}", rank, term.lost * count - place)
            label = self.labels[term.first - self.first + term.bin]
            _formula(page, f"F{row}", f'IFERROR(INDEX({card}!{term.bins("B")},{found}),"?")', label)
            _formula(page, f"G{row}", f'IFERROR(INDEX({points},{found}),"?")', term.own)
            _formula(page, f"H{row}", f'IF(ISNUMBER(G{row}),MAX({points})-G{row},"?")', term.lost)
        for one in (page, work):
            one.set_column("D:D", 2)
            one.set_column("E:E", fitting((term.points.name for term in self.terms), 50))
            one.set_column("F:F", fitting(self.labels, 50))
            one.set_column("G:H", 12)

    def _add_bins(self, work: Any) -> None:
        self._headings(work, f"J{self.first - 1}", _("Term"), _("Bin"), _("Passes"), numbers=1)
        cells = {name: f"$B${row}" for row, name in enumerate(self.readers, TOP)}
        for term in self.terms:
            for row, (rule, passes) in enumerate(
                zip(term.points.decision.tried_in_turn, term.passes, strict=True), term.first
            ):
                _text(work, f"J{row}", term.points.name)
                _text(work, f"K{row}", self.labels[row - self.first])
                tests = [self.readers[c.column].test(c, cells[c.column]) for c in rule]
                _formula(work, f"L{row}", f"IF({together('AND', tests)},1,0)", int(passes))
        work.set_column("J:K", 30)

    def _add_results(self) -> None:
        page, style, last = self.page, self.book.add_format(_RESULT), TOP + len(self.terms) - 1
        total, chance, points = sum(term.own for term in self.terms), self.chance, f"G{TOP}:G{last}"
        titles = [_("Reason {number}").format(number=reason.place + 1) for reason in self.reasons]
        for row, title in enumerate([_("Total points"), self._chance_title, *titles], _RESULTS):
            _text(page, f"A{row}", title)
        large, cell = self.book.add_format(_RESULT | {"font_size": 14}), f"B{_RESULTS}"
        _formula(page, cell, f'IF(COUNT({points})={len(self.terms)},SUM({points}),"?")', total, large)
        known = f'IF(ISNUMBER({cell}),{{}},"?")'.format
        formula = known(f"1/(1+EXP(-({chance.intercept!r}+{chance.slope!r}*{cell})))".upper())
        percent = self.book.add_format(_RESULT | {"num_format": "0.00%"})
        _formula(
            page,
            f"B{_RESULTS + 1}",
            formula,
            1 / (1 + exp(-chance.intercept - chance.slope * total)),
            percent,
        )
        ranks, texts = (f"{self.calculation}!${column}${TOP}:${column}${last}" for column in "HF")
        ranked = [term.reason for term in sorted(self.terms, key=lambda term: -term.lost) if term.lost]
        for place in range(min(len(self.reasons), len(self.terms))):
            rank = f"LARGE({ranks},{place + 1})"
            formula = known(f'IF({rank}>0,INDEX({texts},MATCH({rank},{ranks},0)),"")')
            _formula(page, f"B{_RESULTS + 2 + place}", formula, "".join(ranked[place : place + 1]), style)

    def _add_lists(self) -> None:
        if not (lists := [reader for reader in self.readers.values() if isinstance(reader, Categories)]):
            return
        help = _("Each way to write a category, with a 1 for each of the card’s tests that it passes.")
        page = add_page(self.book, self.later_tabs[1], self.later_tabs[1], help)
        page.set_column("A:B", 28)
        for reader in lists:
            reader.add_list(
                page, self.book.add_format(reader.look), self.book.add_format(QUIET | {"italic": True})
            )

    @property
    def _chance_title(self) -> str:
        target = self.model.target
        return _("Probability of {target} = {event}").format(target=target.name, event=target.followed_class)

    def _headings(self, page: Any, cell: str, *titles: str, numbers: int = 0) -> None:
        row, first = xl_cell_to_rowcol(cell)
        for place, title in enumerate(titles):
            look = HEADING | {"align": "right" if place >= len(titles) - numbers else "left"}
            write_text(page, row, first + place, title, self.book.add_format(look))


def _readers(model: Model, tab: str) -> dict[str, Numbers | Categories]:
    readers: dict[str, Numbers | Categories] = {}
    tested, top = [c for one in model.decisions() for rule in one.conjunctions for c in rule], 3
    for given in map(Input, model.used_features):
        name = given.feature.name
        if given.feature.kind.ordered:
            readers[name] = Dates(given) if given.form == "date" else Numbers(given)
        else:
            readers[name] = listed = Categories(given, [c for c in tested if c.column == name], tab, top)
            top = listed.last + 1
    return readers


def _usual(model: Model, column: str) -> Condition:
    """What the most training rows pass, in the first term that tests the column."""
    for decision in model.decisions():
        for group in (-decision.counts.rows).argsort(kind="stable"):
            for condition in decision.conjunctions[group]:
                if condition.column == column:
                    return condition
    return Condition(column)


def _text(page: Any, cell: str, text: str) -> None:
    row, column = xl_cell_to_rowcol(cell)
    write_text(page, row, column, text, None)


def _formula(page: Any, cell: str, formula: str, value: Value, style: Any = None) -> None:
    if len(formula) > _LONGEST_FORMULA:
        raise RulewoodError(_("A bin has too many special codes for a formula in Excel."))
    # XlsxWriter would store a control character as it is, which XML bars.
    page.write_formula(cell, formula, style, one_line(value) if isinstance(value, str) else value)
