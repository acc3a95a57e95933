"""Edits of bins, a binning's or a scorecard's. A term is a column, a cross or a written rule."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.binning import BinParams, ChoiceParams, CrossParams, Tally, choose_columns, edit, tally_of
from trees.core.binning.chance import cross_floor, floor_of
from trees.core.binning.cross import cross_bins, features_for, rule_bins
from trees.core.binning.fit import binned_again
from trees.core.binning.values import Movable, Unlisted
from trees.core.data.cuts import typed_cut
from trees.core.data.formula.conjunctions import rule_in
from trees.core.data.sample import Sample
from trees.core.edits.action import Action, Cell, Fitted, Words, position
from trees.core.edits.rules import WHEN
from trees.core.models.bins.cross import Cross
from trees.core.models.bins.model import Binning, BinSet
from trees.core.models.protocol import Model
from trees.core.models.scorecard.model import Scorecard
from trees.core.tree.hand_splits import typed_value

_WITH_BINS = (BinSet.kind, Scorecard.kind)


class OfColumn(Action):
    kinds = _WITH_BINS
    term: str

    def binning(self, bins: BinSet) -> Binning:
        own = {one.title: one for one in bins.binnings}
        if self.term not in own:
            raise unknown("column", self.term, own)
        return own[self.term]


class Recut(OfColumn):
    """An edit that needs only the column's tally."""

    def changed(self, binning: Binning, tally: Tally) -> Binning:
        raise NotImplementedError

    def applied(self, to: Fitted) -> Model:
        binning = self.binning(to.bins)
        return to.with_bins(to.bins.with_term(self.changed(binning, tally_of(to.training, binning.feature))))


class Cuts(Recut):
    """Replace a column's cuts."""

    action: Literal["cuts"] = "cuts"
    cuts: tuple[Cell, ...] = Field(description="Numbers, or dates such as 2024-03-31.")

    def changed(self, binning: Binning, tally: Tally) -> Binning:
        return edit.set_cuts(binning, tally, (typed_cut(str(cut), binning.feature.kind) for cut in self.cuts))


class Snap(Recut):
    """Move one column's cuts to round numbers."""

    action: Literal["snap"] = "snap"

    def changed(self, binning: Binning, tally: Tally) -> Binning:
        return edit.snap_cuts(binning, tally)


class Merge(Recut):
    """Make one bin of several."""

    action: Literal["merge"] = "merge"
    bins: tuple[int, ...]

    def changed(self, binning: Binning, tally: Tally) -> Binning:
        return edit.merge_bins(binning, tally, *(position(one, len(binning.labels)) for one in self.bins))


class Move(Recut):
    """Move categories, special codes, the blanks or new categories to another bin."""

    action: Literal["move"] = "move"
    values: tuple[Cell, ...] = ()
    blanks: bool = False
    new_categories: bool = False
    to: int | None = Field(None, description="By default, a bin of their own.")

    def changed(self, binning: Binning, tally: Tally) -> Binning:
        typed = (typed_value(str(cell), binning.feature) for cell in self.values)
        values: list[Movable] = [Unlisted.BLANKS if value is None else value for value in typed]
        values += [Unlisted.BLANKS] if self.blanks else []
        values += [Unlisted.NEW_CATEGORIES] if self.new_categories else []
        if not values:
            raise RulewoodError(_("Give values, blanks or new_categories to move."))
        to = None if self.to is None else position(self.to, len(binning.labels))
        return edit.move_values(binning, tally, values, to)


class Rename(Recut):
    """Name a bin. An empty name brings back its label."""

    action: Literal["rename"] = "rename"
    bin: int
    name: Words

    def changed(self, binning: Binning, tally: Tally | None = None) -> Binning:
        return edit.rename_bin(binning, position(self.bin, len(binning.labels)), self.name)


class BinAgain(OfColumn):
    """Search for one column's bins afresh."""

    action: Literal["bin_again"] = "bin_again"
    params: BinParams = Field(default_factory=BinParams.of)
    special: tuple[float, ...] | None = Field(None, description="Its special codes, if they change.")

    def codes(self, bins: BinSet) -> tuple[float, ...]:
        own = self.binning(bins).feature.special
        return own if self.special is None else self.special

    def applied(self, to: Fitted) -> Model:
        binning = binned_again(to.training, self.term, self.codes(to.bins), self.params)
        return to.with_bins(to.bins.with_term(binning))


class AddCross(Action):
    """Bin two columns together, or search again if they are crossed already."""

    kinds = _WITH_BINS
    action: Literal["cross"] = "cross"
    first: str
    second: str
    params: CrossParams = Field(default_factory=CrossParams.of)

    def present(self, bins: BinSet) -> Cross | None:
        pair = {self.first, self.second}
        return next((one for one in bins.crosses if one.is_pair and {*one.by_name} == pair), None)

    def applied(self, to: Fitted) -> Model:
        old = self.present(to.bins)
        first, second = old.by_name if old else (self.first, self.second)
        cross = cross_bins(to.training, first, second, self.params, to.bins)
        return to.with_bins(to.bins.with_term(replace(cross, name=old.name) if old else cross))


class RuleTerm(Action):
    """Add a rule as a term of its own, or rewrite the one of that name."""

    kinds = _WITH_BINS
    action: Literal["rule_term"] = "rule_term"
    when: str = Field(description=WHEN)
    name: Words = ""

    def term(self, bins: BinSet, training: Sample) -> Cross:
        cross = rule_bins(training, rule_in(self.when, features_for(training.table, bins)), bins, self.name)
        is_rewritten = any(one.title == self.name and not one.is_pair for one in bins.crosses)
        return replace(cross, name=self.name) if is_rewritten else cross

    def applied(self, to: Fitted) -> Model:
        return to.with_bins(to.bins.with_term(self.term(to.bins, to.training)))


class Drop(Action):
    """Leave a term out."""

    kinds = _WITH_BINS
    action: Literal["drop"] = "drop"
    term: str

    def kept(self, bins: BinSet) -> set[str]:
        if not (kept := _titles(bins, self.term) - {self.term}):
            message = _("“{name}” is all that is left, so it cannot be removed.")
            raise RulewoodError(message.format(name=self.term))
        return kept

    def applied(self, to: Fitted) -> Model:
        return to.with_bins(to.bins.only(self.kept(to.bins)))


class Keep(Action):
    """Leave all other terms out."""

    kinds = (BinSet.kind,)
    action: Literal["keep"] = "keep"
    terms: tuple[str, ...] = Field(min_length=1)

    def kept(self, bins: BinSet) -> set[str]:
        return _titles(bins, *self.terms) & {*self.terms}

    def applied(self, to: Fitted) -> Model:
        return to.bins.only(self.kept(to.bins))


class Choose(Action):
    """Leave out the columns that are weak, unstable or too like a stronger one."""

    kinds = (BinSet.kind,)
    action: Literal["choose"] = "choose"
    params: ChoiceParams = Field(default_factory=ChoiceParams.of)

    def applied(self, to: Fitted) -> Model:
        training, other = to.training, to.parts.validation.table if to.parts.validation else None
        floors = {one.title: floor_of(one, tally_of(training, one.feature)) for one in to.bins.binnings}
        floors |= {one.title: cross_floor(one, training) for one in to.bins.crosses}
        drops = choose_columns(to.bins, floors, self.params, training.table, other)
        if not (kept := floors.keys() - {drop.column for drop in drops}):
            raise none_passes()
        return to.bins.only(kept)


def none_passes() -> RulewoodError:
    return RulewoodError(_("No column passes, so there are no bins to keep."))


def _titles(bins: BinSet, *named: str) -> set[str]:
    """Of all the terms, which must include the named ones."""
    titles = [term.title for term in bins.decisions()]
    if strangers := [term for term in named if term not in titles]:
        raise unknown("column", strangers[0], titles)
    return {*titles}
