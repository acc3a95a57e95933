"""Changing bins by hand, a binning's or a scorecard's. They are counted from prefix counts, not from rows."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, ngettext
from trees.core.binning.chance import cross_floor, floor_of
from trees.core.binning.choice import ChoiceParams, Drop, choose_columns
from trees.core.binning.curve import CutCurve, cut_curve
from trees.core.binning.fit import binned_again
from trees.core.binning.judged import Judged
from trees.core.binning.limits import Breach, broken_limits
from trees.core.binning.params import BinParams
from trees.core.binning.tally import Tally, tally_of
from trees.core.data.features import Feature
from trees.core.data.role_edits import for_testing
from trees.core.data.selection import select
from trees.core.evaluation.drift import Months, by_month
from trees.core.models.bins.model import Binning, BinSet, Term
from trees.core.models.scorecard.model import Scorecard
from trees.models import Revision, User
from trees.services.bins.bin_reports import BinReport
from trees.services.library import revisions
from trees.services.library.source import Source
from trees.services.scorecard.card_edits import CardEditor

KINDS_WITH_BINS = (BinSet.kind, Scorecard.kind)
Own = TypeVar("Own", bound=Term)


def bins_of(revision: Revision) -> BinSet:
    """A binning itself, or the bins of a scorecard. `revise` stores a change to either."""
    content = storage.content_of(revision)
    return content.bins if isinstance(content, Scorecard) else storage.content_of(revision, BinSet)


@dataclass
class TermEditor(Generic[Own]):
    """One column or cross of one revision."""

    revision: Revision
    bins: BinSet
    binning: Own

    @property
    def has_rows(self) -> bool:
        return self.revision.snapshot_id is not None

    @cached_property
    def source(self) -> Source:
        return Source.of(self.revision)

    @cached_property
    def report(self) -> BinReport:
        return BinReport.of(self.revision)

    def months(self, dates: str) -> Months:
        """Over all the rows of the binning's own table that have an answer."""
        table, roles, names = (
            storage.table_of(self.source.snapshot),
            self.source.roles,
            (*self.binning.by_name,),
        )
        chosen = select(table, for_testing(roles, names, table), like=self.bins.target)
        return by_month(self.binning, chosen.sample, table[dates].take(chosen.rows))


class BinEditor(TermEditor[Binning]):
    """One column, with what it takes to change its bins."""

    @classmethod
    def of(cls, revision: Revision, column: str) -> "BinEditor | None":
        bins = bins_of(revision)
        return next((cls(revision, bins, one) for one in bins.binnings if one.feature.name == column), None)

    @property
    def feature(self) -> Feature:
        return self.binning.feature

    @cached_property
    def limits(self) -> BinParams | None:
        model = self.revision.model  # a scorecard's own settings are not those of a search for bins
        return self.report.limits(self.feature.name, self.revision.setup if model.kind == BinSet.kind else {})

    @property
    def tally(self) -> Tally:
        return self.tallies(self.feature)[0]

    def tallies(self, feature: Feature) -> list[Tally]:
        """Of the training rows, then of the validation rows if there are any."""

        def count() -> list[Tally]:
            parts = self.source.parts()
            return [tally_of(sample, feature) for sample in (parts.training, parts.validation) if sample]

        return storage.kept(self._key(feature), count, lambda found: sum(tally.n_bytes for tally in found))

    def curve(self, low: float, high: float) -> CutCurve:
        key = (*self._key(self.feature), low, high)
        return storage.kept(key, lambda: cut_curve(self.tally, low, high), lambda c: 4 * c.cuts.nbytes)

    def judge(self, binning: Binning) -> Judged:
        """The figures of the column's bins, or of a change to them."""
        if binning.counts is self.binning.counts or not self.report.validation_counts:
            return self.report.judge(binning, self.bins.target)
        if validation := self.tallies(binning.feature)[1:]:
            return self.report.judge(binning, self.bins.target, validation[0].recount(binning))
        return BinReport().judge(binning, self.bins.target)

    def breaches(self, judged: Judged) -> list[Breach]:
        limits, events = self.limits, None
        if limits and (limits.min_events or limits.enough_events) and self.has_rows:
            events = self.tally.event_rows(cast(Binning, judged.binning))
        elif limits and self.revision.setup.get("roles", {}).get("weight"):
            limits = limits.replace(
                min_events=0, enough_events=False
            )  # the bins hold the events' weight only
        return broken_limits(judged.training, limits, events)

    def _key(self, feature: Feature) -> tuple[Any, ...]:
        return (
            "tally",
            self.revision.model_id,
            self.source.key,
            feature.name,
            feature.special,
            feature.order,
            feature.direction,
        )


def change(editor: BinEditor, action: str, binning: Binning, *, user: User) -> None:
    """Store what an edit by hand made of a column's bins, unless they are as they were."""
    summaries = {
        "cuts": _("Changed the cuts of “{column}”"),
        "snap": _("Rounded the cuts of “{column}”"),
        "merge": _("Merged bins of “{column}”"),
        "move": _("Moved values of “{column}” to another bin"),
        "rename": _("Renamed a bin of “{column}”"),
    }
    if (binning.conditions, binning.labels) != (editor.binning.conditions, editor.binning.labels):
        save(editor, binning, user=user, summary=summaries[action].format(column=editor.feature.name))


def save(
    editor: BinEditor, binning: Binning, *, user: User, summary: str, params: BinParams | None = None
) -> Revision:
    """Store a column's changed bins, with the settings that found them if they were searched for."""
    name, report = editor.feature.name, editor.report
    if validation := editor.judge(binning).validation:
        report = report.with_counts({name: validation.counts})
    else:
        report = report.unvalidated()
    if binning.conditions != editor.binning.conditions:
        report = replace(report, provenance=report.provenance.by_hand("editing"))
    if params or binning.conditions != editor.binning.conditions:
        floor = floor_of(binning, editor.tallies(binning.feature)[0], params or editor.limits)
        report = replace(report, floors=report.floors | {name: floor})
    report = report.found_by(name, params)
    return revise(editor.revision, editor.bins.with_term(binning), report, user, summary)


def bin_again(editor: BinEditor, params: BinParams, special: Collection[float], *, user: User) -> Revision:
    """Search for one column's bins afresh, with other settings or special codes."""
    binning = binned_again(editor.source.parts().training, editor.feature.name, special, params)
    summary = _("Binned “{column}” again").format(column=editor.feature.name)
    return save(editor, binning, user=user, summary=summary, params=params)


def keep_columns(revision: Revision, columns: Collection[str], *, user: User) -> Revision:
    """Leave every other column out of the binning."""
    bins, report = storage.content_of(revision, BinSet).only(columns), BinReport.of(revision).only(columns)
    if not (count := len(bins.decisions())):
        raise RulewoodError(_("Tick at least one column to keep."))
    summary = ngettext("Kept {count:,} column", "Kept {count:,} columns", count).format(count=count)
    report = replace(report, provenance=report.provenance.by_hand("choosing"))
    return revise(revision, bins, report, user, summary)


def choose(revision: Revision, params: ChoiceParams, *, user: User) -> list[Drop]:
    """Leave out the columns that fail a limit, and give them. If that is all or none, nothing is changed."""
    bins, report = storage.content_of(revision, BinSet), BinReport.of(revision)
    parts, floors = Source.of(revision).parts(), dict(report.floors)
    for one in (binning for binning in bins.binnings if binning.title not in floors):  # from before floors
        limits = report.limits(one.title, revision.setup)
        floors[one.title] = floor_of(one, tally_of(parts.training, one.feature), limits)
    floors = {one.title: cross_floor(one, parts.training) for one in bins.crosses} | floors
    other = parts.validation.table if parts.validation else None
    drops = choose_columns(bins, floors, params, parts.training.table, other)
    if drops and (kept := floors.keys() - {drop.column for drop in drops}):
        provenance = report.provenance.plus(("choosing", "training"))
        report = replace(
            report, floors=floors, dropped=[*map(asdict, drops), *report.dropped], provenance=provenance
        )
        summary = _("Chose {count:,} of {total:,} columns").format(count=len(kept), total=len(floors))
        revise(revision, bins.only(kept), report.only(kept), user, summary)
    return drops


def revise(base: Revision, bins: BinSet, report: BinReport, user: User, summary: str) -> Revision:
    """A scorecard's points follow its new bins."""
    if base.model.kind == Scorecard.kind:
        editor = CardEditor(base)
        return editor.save(editor.rebinned(bins), report, user=user, summary=summary)
    with storage.Batch() as batch:
        return revisions.revise(base, report.draft(batch, bins), user=user, summary=summary)
