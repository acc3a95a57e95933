"""One SELECT that counts a warehouse's rows as `tally_of` would, so that only the counts need leave it.

Its innermost part is the SQL export of a model whose results are each row's groups. So it reads the columns,
derives others and stops at bad cells just as the export does, in every dialect.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from pydantic import Field

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import one_line
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data.conditions import EVERYTHING, Condition
from trees.core.data.features import Feature, Kind, Notation
from trees.core.data.formula import Formula, parse, written
from trees.core.data.sample import Target
from trees.core.derive import Calculated, Recipe
from trees.core.export.code import sql
from trees.core.export.code.dialects import SYNTAX
from trees.core.export.code.remarks import mention
from trees.core.export.code.sql_checks import comment
from trees.core.export.code.sql_functions import FUNCTIONS
from trees.core.models.protocol import Cell, Decision, Lookup, Model, Output, Sum
from trees.core.monitor.layout import Layout, layout_of
from trees.core.monitor.results import CELL, KEY, KEY_PREFIX, LINES, MADE_FOR, PERIOD, TOTALS
from trees.core.monitor.slices import Slices

_CODES = {"day": "YEAR({0}) * 10000 + MONTH({0}) * 100 + DAY({0})", "month": "YEAR({0}) * 100 + MONTH({0})"}
_EXPLODING = ("spark", "hive", "maxcompute")  # which may refuse a cross join


class Counting(Settings):
    by: str = Field(min_length=1, max_length=300, title="Date column")
    dialect: str = Field("sqlite", title="Database")
    table: str = Field("data", max_length=500, title="Table name")
    each: Literal["day", "month", "code"] = Field(
        "day",
        title="Count each",
        description="Days can be shown as weeks too, and months make a smaller result. "
        "Choose code if the column holds 20240315 or 202403.",
    )
    outcomes: bool = Field(True, title="The table has the target")


@dataclass(frozen=True, eq=False)
class _Groups(Model):
    kind = "groups"
    target: Target
    features: tuple[Feature, ...]
    used_features: tuple[Feature, ...]
    results: tuple[Output, ...]

    def decisions(self) -> Sequence[Decision]:
        return [*dict.fromkeys(term.decision for one in self.results for term in one.terms)]

    def outputs(self) -> Sequence[Output]:
        return self.results


def counting_query(
    model: Model,
    how: Counting,
    name: str,
    *,
    weight: str | None = None,
    exclusions: Sequence[Formula] = (),
    known: Iterable[Feature] = (),
) -> str:
    """`name` tells its result from another model's. `known` are the date columns of the model's table."""
    layout, target = layout_of(model), model.target
    own = {feature.name: feature for feature in (*known, *model.used_features)}
    numbers = {"RW_PERIOD": _period(how, own)}
    numbers |= {
        f"RW_OUT{i}": _computed(
            f"exclusion {i + 1}", f"CASE WHEN {one.text}\nTHEN 1 ELSE 0 END", one.features
        )
        for i, one in enumerate(exclusions)
    }
    results, used = [*_groups(layout)], [*model.used_features]
    if how.outcomes and target.is_numeric:
        numbers["RW_Y"] = _computed("the outcome", written(target.name), [target.feature])
    elif how.outcomes:
        results += _classes(layout)
        used.append(target.feature)
    if how.outcomes and weight:
        numbers["RW_W"] = _computed(
            "the weight", written(weight), [own.get(weight, Feature(weight, Kind.NUMBER))]
        )
    features = (*used, *numbers.values())
    rows = sql.write(
        _Groups(target, features, features, (*results,)), how.dialect, how.table, numbers=numbers
    ).splitlines()
    _title, *needs = takewhile(lambda line: line.startswith("--"), rows)
    header = [
        comment(f"Rulewood counting query of {mention(name)}. It changes nothing, and returns only counts."),
        comment("Export its whole result as CSV, with the names of the columns, and add that under Monitor."),
    ]
    return "\n".join(
        [*header, *needs, _Query(layout, how, {*numbers}).around("\n".join(rows[1 + len(needs) :]), name)]
    )


@dataclass(frozen=True)
class _Query:
    """What is written around the rows. Names that come from them are in capitals, which no dialect folds."""

    layout: Layout
    how: Counting
    numbers: set[str]

    def around(self, rows: str, name: str) -> str:
        syntax, (cell, spread) = SYNTAX[self.how.dialect], self._spread()
        known, outcome = self._outcome()
        one, zero = syntax.real(1.0), syntax.real(0.0)
        weight = self._of("RW_W") if "RW_W" in self.numbers else one
        known += f" AND {weight} > 0" if "RW_W" in self.numbers else ""
        each = [
            f"{self._of('RW_PERIOD')} AS {PERIOD}",
            f"{cell} AS {CELL}",
            f"CASE WHEN {known} THEN {weight} ELSE {zero} END AS w",
            f"CASE WHEN {known} THEN {outcome} ELSE {zero} END AS y",
        ]
        products = ("w", "w * y", "w * y * y", "w * w", "w * w * y", "w * w * y * y")
        sums = ["COUNT(*)", "COUNT(CASE WHEN w > 0 THEN 1 END)", *(f"SUM({product})" for product in products)]
        # A name is only for a reader, so what a spreadsheet or a client might act on is left out of it.
        plain = mention(name)[1:-1].replace(";", ",").lstrip("=+-@ ")
        totals = [
            f"{syntax.text(KEY_PREFIX + self.layout.key)} AS {KEY}",
            f"{syntax.text(one_line(plain) or 'model')} AS {MADE_FOR}",
            f"COUNT(*) OVER () AS {LINES}",
            PERIOD,
            CELL,
            *(f"{total} AS {title}" for total, title in zip(sums, TOTALS, strict=True)),
        ]
        kept = " AND ".join(
            f"{self._of(out)} = 0" for out in sorted(self.numbers) if out.startswith("RW_OUT")
        )
        lines = [
            *(_select(totals), "FROM ("),
            *(_select(each), "FROM (", rows, ") r", spread, kept and f"WHERE {kept}"),
            *(") c", f"GROUP BY {PERIOD}, {CELL}"),
        ]
        return "\n".join(filter(None, lines)) + "\n"

    def _of(self, name: str) -> str:
        return f"r.{SYNTAX[self.how.dialect].name(name)}"

    def _outcome(self) -> tuple[str, str]:
        """When it is known, and what it is."""
        real = SYNTAX[self.how.dialect].real
        if not self.how.outcomes:
            return "1 = 0", real(0.0)
        if "RW_Y" in self.numbers:
            return f"{self._of('RW_Y')} IS NOT NULL", self._of("RW_Y")
        wanted = self._of("RW_GIVEN") if self.layout.followed is None else self.layout.followed
        return (
            f"{self._of('RW_CLASS')} >= 0",
            f"CASE WHEN {self._of('RW_CLASS')} = {wanted} THEN {real(1.0)} ELSE {real(0.0)} END",
        )

    def _spread(self) -> tuple[str, str]:
        """A row's cell, and the join that repeats the row for each facet. So the table is read once."""
        dialect, cells = self.how.dialect, [self._of(f"RW_{i}") for i in range(len(self.layout.facets))]
        if self.layout.total:
            cells[0] = self._band(cells[0])
        if dialect in _EXPLODING:
            return "f.facet_cell", f"LATERAL VIEW EXPLODE(ARRAY({', '.join(cells)})) f AS facet_cell"
        arms = "".join(f"\n    WHEN {i} THEN {cell}" for i, cell in enumerate(cells))
        dual = " FROM DUAL" if dialect == "oracle" else ""
        facets = " UNION ALL ".join(f"SELECT {i} AS facet{dual}" for i in range(len(cells)))
        if dialect == "sqlite":  # which allows a union of 500
            facets = f"SELECT column1 AS facet FROM (VALUES {', '.join(f'({i})' for i in range(len(cells)))})"
        return f"CASE f.facet{arms}\n  END", f"CROSS JOIN ({facets}) f"

    def _band(self, points: str) -> str:
        """The edges are equally far apart."""
        edges, real = self.layout.edges, SYNTAX[self.how.dialect].real
        if len(edges) < 2:
            return f"CASE WHEN {points} > {edges[0]} THEN 1 ELSE 0 END" if edges else "0"
        inner = FUNCTIONS[self.how.dialect].ceil.format(
            f"(({points} - ({edges[0]})) / {real(float(edges[1] - edges[0]))})"
        )
        outer = f"WHEN {points} <= {edges[0]} THEN 0 WHEN {points} > {edges[-1]} THEN {len(edges)}"
        return f"CASE {outer} ELSE {inner} END"


def _select(columns: list[str]) -> str:
    return "SELECT\n" + ",\n".join(f"  {column}" for column in columns)


def _groups(layout: Layout) -> Iterable[Output]:
    for i, facet in enumerate(layout.facets):
        if layout.total and facet.role == "bands":
            yield Sum("RW_0", layout.total.terms, layout.total.constant)
        else:
            yield Lookup(f"RW_{i}", facet.decision, [*range(facet.cells.start, facet.cells.stop)])


def _classes(layout: Layout) -> Iterable[Output]:
    """The position of a row's class, or -1. If no class is followed, also that of the class it is given."""
    target, first = layout.model.target, layout.facets[0].decision
    rest = Condition.of(target.name, EVERYTHING, exclude=target.classes, blank=True)
    conditions = (*(Condition.of(target.name, include=[name]) for name in target.classes), rest)
    yield Lookup("RW_CLASS", Slices(target.feature, conditions), [*range(len(target.classes)), -1])
    if layout.followed is None:
        given: list[Cell] = [*map(int, first.classes(target))]
        yield Lookup("RW_GIVEN", first, given)


def _period(how: Counting, known: dict[str, Feature]) -> Feature:
    if how.each == "code":  # as text or as a number
        return (
            known[how.by]
            if how.by in known and known[how.by].kind is not Kind.DATE
            else Feature(how.by, Kind.CATEGORY)
        )
    dates = known.get(how.by, Feature(how.by, Kind.DATE))
    if dates.kind is not Kind.DATE:
        raise RulewoodError(_("Periods need a date column, and “{column}” is not one.").format(column=how.by))
    return _computed("the period", _CODES[how.each].format(written(how.by)), [dates])


def _computed(name: str, text: str, sources: Iterable[Feature]) -> Feature:
    recipe = Recipe.of(step=Calculated(formula=text), sources=parse(text, sources).features)
    return Feature(name, Kind.NUMBER, notation=Notation(recipe=recipe.model_dump(mode="json")))
