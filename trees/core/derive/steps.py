"""The ways to derive a column. Each computes a row from that row alone, and runs no text as code."""

import json
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, gettext_noop
from trees.core.data.features import Feature, Kind
from trees.core.data.formula.nodes import Call, Case, Constant, In, Node, Op, Ref, Type
from trees.core.data.table import Array, Column, Table
from trees.core.derive.formulas import Arithmetic, Calculated, DatePart, Mapped, Missing
from trees.core.derive.patterns import NUMBER, portable
from trees.core.derive.points import Points
from trees.core.derive.step import SUPPLY, ColumnStep, Match, Step
from trees.core.models.bins.apply import cells_of, transform
from trees.core.models.bins.file import read_alone
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Lookup

BIN_OUTPUTS = {
    "label": gettext_noop("bin"),
    "woe": gettext_noop("weight of evidence"),
    "index": gettext_noop("bin number"),
}


class Extract(ColumnStep):
    kind: Literal["extract"] = "extract"
    pattern: str = Field(
        min_length=1,
        max_length=300,
        title="Pattern",
        description="A regular expression. The result is its first group in brackets, or else all that"
        " it matches. A row without a match is blank.",
    )
    as_number: bool = Field(False, title="Read the result as a number")

    def compute(self, table: Table) -> Column:
        column = _categories(table[self.column])
        found = pc.utf8_trim_whitespace(self._matches(column.levels))
        if not self.as_number:
            return relabelled(column, found)
        is_number = pc.match_substring_regex(found, f"^{NUMBER}$")
        numbers = pc.if_else(is_number, found, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return _numbers(np.append(numbers, np.nan)[column.values])

    def exported(self, sources: tuple[Feature, ...], engine: str) -> Match | None:
        """DuckDB has RE2 itself. The other databases' patterns differ from it, or cannot give a group."""
        pattern = self.pattern if engine == "duckdb" else None
        if end := {"python": r"\Z", "pmml": r"\z"}.get(engine):
            pattern = portable(self.pattern, end)
        if pattern is None:
            return None
        groups = pc.extract_regex(pa.array([""]), _with_named_groups(self.pattern)).type.num_fields
        return Match(self.column, pattern, min(groups, 1), self.as_number)

    def _matches(self, texts: pa.Array) -> pa.Array:
        """Arrow's RE2 takes linear time on any pattern. It extracts named groups only."""
        try:
            pc.match_substring_regex(pa.array([""]), self.pattern)
            named = f"(?P<whole>{_with_named_groups(self.pattern)})"
            groups = pc.extract_regex(texts, named).flatten()
            found = groups[min(1, len(groups) - 1)]
            found.validate(full=True)  # \C can match half of a character
        except pa.ArrowInvalid as error:
            cause = str(error).removeprefix("Invalid regular expression: ")
            raise RulewoodError(_("The pattern is not valid: {cause}").format(cause=cause)) from None
        return found

    def describe(self) -> str:
        if self.as_number:
            return _("the number in “{column}” that matches {pattern}").format(**dict(self))
        return _("the part of “{column}” that matches {pattern}").format(**dict(self))


class Group(ColumnStep):
    kind: Literal["group"] = "group"
    groups: dict[str, str] = {}  # each category's group
    others: str = Field(
        "",
        title="Group for all others",
        description="Takes new categories too. If this is empty, the others keep their own names.",
    )

    def compute(self, table: Table) -> Column:
        column = _categories(table[self.column])
        if not self.groups:
            raise RulewoodError(_("Name the group of at least one category."))
        names = [self.groups.get(category) or self.others or category for category in column.categories]
        return relabelled(column, pa.array(names, pa.large_string()))

    def exported(self, sources: tuple[Feature, ...], engine: str) -> Node | None:
        if engine == SUPPLY:
            return None
        column, blank = Ref(self.column, Type.TEXT), Constant(None, Type.TEXT)
        members: dict[str, list[str]] = {}
        for category, group in self.groups.items():
            members.setdefault(group, []).append(category)
        branches: list[tuple[Node, Node]] = [
            (In(column, (*own,)), Constant(group, Type.TEXT)) for group, own in members.items() if group
        ]
        if self.others:
            branches.append((Call(Op.IS_NULL, (column,), Type.TRUTH), blank))
        elif not sources[0].notation.trimmed:
            branches.append((In(column, ("",)), blank))
        return Case((*branches,), Constant(self.others, Type.TEXT) if self.others else column, Type.TEXT)

    def describe(self) -> str:
        groups = ", ".join(f"“{category}” → “{group}”" for category, group in self.groups.items())
        if self.others:
            text = _("“{column}” with {groups}, and all others → “{others}”")
            return text.format(column=self.column, groups=groups, others=self.others)
        return _("“{column}” with {groups}").format(column=self.column, groups=groups)


class Binned(ColumnStep):
    kind: Literal["binned"] = "binned"
    output: Literal["label", "woe", "index"] = Field("label", title="Result")
    bins: dict[str, Any]  # a model file with this column's binning, or with the cross of this name
    binning: str = ""  # that model's name
    learned_on: str = ""  # names the revision, for the app to find which rows shaped it

    @property
    def suggested_name(self) -> str:
        return f"{self.column}_{self.output}"

    @property
    def binset(self) -> BinSet:
        return read_alone(json.dumps(self.bins))

    @property
    def inputs(self) -> tuple[str, ...]:
        return (*(one.name for one in self.binset.features),) if "crosses" in self.bins else (self.column,)

    def compute(self, table: Table) -> Column:
        bins = self.binset
        if [one.title for one in bins.decisions()] != [self.column]:
            raise RulewoodError(_("The binning has no bins for “{column}”.").format(column=self.column))
        for feature in bins.features:
            if feature.kind is not table[feature.name].feature.kind:
                text = _("“{column}” has another type here than in the binning.")
                raise RulewoodError(text.format(column=feature.name))
        return transform(bins, table, self.output).columns[0]

    def exported(self, sources: tuple[Feature, ...], engine: str) -> Lookup | None:
        if engine == SUPPLY:
            return None
        bins = self.binset
        term = bins.decisions()[0]
        return Lookup(self.column, term, cells_of(term, bins.target, self.output))

    def reading(self, sources: tuple[Feature, ...]) -> tuple[Feature, ...]:
        """With the categories that the bins know, but written as in this table."""
        notations = {source.name: source.notation for source in sources}

        def as_here(feature: Feature) -> Feature:
            here = notations[feature.name]
            if not feature.kind.ordered:
                here = replace(here, spellings={**feature.notation.spellings, **here.spellings})
            return replace(feature, notation=here)

        return (*map(as_here, self.binset.features),)

    def describe(self) -> str:
        text = _("the {output} of “{column}” in the binning “{binning}”")
        return text.format(output=_(BIN_OUTPUTS[self.output]), column=self.column, binning=self.binning)


AnyStep = Calculated | Extract | Group | Arithmetic | Missing | DatePart | Binned | Points | Mapped
STEPS: dict[str, type[Step]] = {step.model_fields["kind"].default: step for step in get_args(AnyStep)}


def _with_named_groups(pattern: str) -> str:
    """Name each plain group. A bracket opens one if RE2 refuses an empty name in it, and else is text."""
    pieces = pattern.split("(")
    named = pieces[0]
    for number, piece in enumerate(pieces[1:], 1):
        trial = f"{'('.join(pieces[:number])}(?P<>{'('.join(pieces[number:])}"
        opens_group = not piece.startswith("?") and "named capture" in _fault(trial)
        named += f"(?P<group{number}>{piece}" if opens_group else f"({piece}"
    return named


def _fault(pattern: str) -> str:
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        return str(error)
    return ""


def _categories(column: Column) -> Column:
    if column.kind.ordered:
        text = _("“{column}” holds no text. Read it as a category first.")
        raise RulewoodError(text.format(column=column.name))
    return column


def relabelled(column: Column, names: pa.Array) -> Column:
    """With a new name for each category. An empty one is a blank."""
    return Column.of_codes("", pc.if_else(pc.equal(names, ""), None, names), column.values)


def _numbers(values: Array) -> Column:
    return Column("", Kind.NUMBER, np.where(np.isfinite(values), values + 0.0, np.nan))
