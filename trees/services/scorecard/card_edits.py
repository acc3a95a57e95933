"""Changing a scorecard by hand. Its cuts and merges come through the binning workbench."""

from dataclasses import dataclass, replace
from functools import cached_property

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.provenance import Act
from trees.core.data.sample import Sample
from trees.core.models.bins.model import BinSet, Term
from trees.core.models.scorecard.model import Scale, Scorecard
from trees.core.scorecard import edit
from trees.core.validation import Parts
from trees.models import Revision, User
from trees.services.bins.bin_reports import BinReport
from trees.services.library import revisions
from trees.services.library.source import Source
from trees.services.scorecard import card_reports
from trees.services.scorecard.card_reports import CardReport


@dataclass
class CardEditor:
    """One revision of a scorecard, with what it takes to change it."""

    revision: Revision

    @cached_property
    def card(self) -> Scorecard:
        return storage.content_of(self.revision, Scorecard)

    @cached_property
    def report(self) -> CardReport:
        return CardReport.of(self.revision)

    @property
    def has_rows(self) -> bool:
        return self.revision.snapshot_id is not None

    @cached_property
    def parts(self) -> Parts:
        return Source.of(self.revision).parts()

    @property
    def training(self) -> Sample:
        return self.parts.training

    @property
    def seed(self) -> int:
        return self.revision.setup.get("params", {}).get("random_state", 0)

    @property
    def absent(self) -> list[str]:
        """The titles of the terms that could be added."""
        return [title for title in self.report.offered if title not in self.card.points]

    def rebinned(self, bins: BinSet) -> Scorecard:
        """With new points, unless the bins differ only in their names."""
        if edit.has_groups_of(self.card, bins):
            return replace(self.card, bins=bins)
        return edit.refit(self.card, bins, self.training, self.seed)

    def draft(self, batch: storage.Batch, card: Scorecard, bins: BinReport) -> revisions.Draft:
        """New words change no figure, and so read no rows."""
        base, old = self.revision, self.card
        same = (card.points, card.scale, bins.provenance) == (old.points, old.scale, base.provenance)
        if same and edit.has_groups_of(self.card, card.bins):
            report = base.report | bins.to_json()
            return revisions.draft(
                batch, card, headline=base.headline, report=report, provenance=base.provenance
            )
        return card_reports.draft(batch, card, self.parts if self.has_rows else None, bins, self.report)

    def save(self, card: Scorecard, bins: BinReport, *, user: User, summary: str) -> Revision:
        with storage.Batch() as batch:
            return revisions.revise(self.revision, self.draft(batch, card, bins), user=user, summary=summary)

    def bin_report(self, act: Act | None = None) -> BinReport:
        """After `act`, if the change is one that the validation figures could have guided."""
        report = BinReport.of(self.revision)
        return replace(report, provenance=report.provenance.by_hand(act)) if act else report


def type_points(editor: CardEditor, *, user: User, term: str, bin: int, points: int) -> Revision:
    summary = _("Typed points for “{term}”").format(term=term)
    card = edit.type_points(editor.card, term, bin, points)
    return editor.save(card, editor.bin_report("editing"), user=user, summary=summary)


def untype(editor: CardEditor, *, user: User, term: str) -> Revision:
    card = edit.untype(editor.card, term, editor.training, editor.seed)
    summary = _("Fitted the points of “{term}” again").format(term=term)
    return editor.save(card, editor.bin_report(), user=user, summary=summary)


def reword(editor: CardEditor, *, user: User, term: str, text: str) -> Revision:
    summary = _("Reworded the reason of “{term}”").format(term=term)
    return editor.save(edit.reword(editor.card, term, text), editor.bin_report(), user=user, summary=summary)


def rescale(editor: CardEditor, *, user: User, scale: Scale) -> Revision:
    if scale == editor.card.scale:
        return editor.revision
    card = edit.rescaled(editor.card, scale, editor.training, editor.seed)
    return editor.save(card, editor.bin_report(), user=user, summary=_("Changed the scale"))


def drop(editor: CardEditor, *, user: User, term: str) -> Revision:
    if not (kept := editor.card.points.keys() - {term}):
        raise RulewoodError(_("A scorecard needs at least one term."))
    card, summary = editor.rebinned(editor.card.bins.only(kept)), _("Dropped “{term}”").format(term=term)
    return editor.save(card, editor.bin_report("choosing"), user=user, summary=summary)


def add(editor: CardEditor, *, user: User, term: str) -> Revision:
    """With the bins that the card's binning has for it, or else with new ones."""
    if term not in editor.absent:
        message = _("“{term}” cannot be added: it is on the card already, or was not among its columns.")
        raise RulewoodError(message.format(term=term))
    bins, report = editor.card.bins, editor.bin_report("choosing")
    if (new := _from_binning(editor.revision, term)) is None:
        new, report = _searched(editor, term, report)
    return editor.save(
        editor.rebinned(bins.with_term(new)), report, user=user, summary=_("Added “{term}”").format(term=term)
    )


def binning_of(revision: Revision) -> Revision | None:
    """What a classic card was built from, while that is in the library."""
    if not (origin := CardReport.of(revision).binning):
        return None
    own = Revision.objects.filter(model__team=revision.model.team_id, model__trashed_at=None)
    return own.filter(model=origin["model"], number=origin["revision"]).select_related("model").first()


def _from_binning(revision: Revision, title: str) -> Term | None:
    terms = storage.content_of(binning, BinSet).decisions() if (binning := binning_of(revision)) else ()
    return next((term for term in terms if term.title == title), None)


def _searched(editor: CardEditor, column: str, report: BinReport) -> tuple[Term, BinReport]:
    binning, floors = edit.new_term(editor.card, editor.training, column)
    limits = {name: own for name, own in report.params.items() if name != column}
    return binning, replace(report, floors=report.floors | floors, params=limits)
