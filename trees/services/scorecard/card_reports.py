"""What a scorecard's rows said of it, kept with each revision so that its pages read no rows.

A revision's `report` is that of its bins, as a binning has it, with a CardReport under "card".
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from trees import storage
from trees.core.base.i18n import _, ngettext
from trees.core.data.provenance import Provenance
from trees.core.data.sample import Counts
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.quality import Totals
from trees.core.validation import Parts
from trees.models import Revision
from trees.services.bins.bin_reports import BinReport
from trees.services.library import revisions


@dataclass(frozen=True)
class CardReport:
    """That of an imported card is empty."""

    totals: dict[str, dict[str, Any]] = field(default_factory=dict)  # of "training" and "validation"
    offered: list[str] = field(default_factory=list)  # the titles of all the terms that it could have
    steps: list[dict[str, Any]] = field(default_factory=list)  # the log of a classic card's selection
    binning: dict[str, Any] = field(default_factory=dict)  # the "model" and "revision" that it came from

    @classmethod
    def of(cls, revision: Revision) -> "CardReport":
        return cls(**revision.report.get("card", {}))

    def samples(self, card: Scorecard) -> dict[str, Totals]:
        """Training comes first, whichever order the database keeps."""
        return {name: Totals.from_json(self.totals[name], card.target) for name in sorted(self.totals)}


def _measured(card: Scorecard, parts: Parts) -> dict[str, Totals]:
    samples = {"training": parts.training, "validation": parts.validation}
    return {name: Totals.of(card, sample) for name, sample in samples.items() if sample}


def draft(
    batch: storage.Batch, card: Scorecard, parts: Parts | None, bins: BinReport, own: CardReport
) -> revisions.Draft:
    """Measures the card afresh, on the rows that it still has."""
    totals, held_out = _measured(card, parts) if parts else {}, parts and parts.validation
    bins = replace(
        bins,
        validation_counts={},
        validated_on=bins.validated_on if held_out else "",
        provenance=replace(bins.provenance, tested=bool(held_out)),
    )
    if held_out:
        counts = {t.title: held_out.count(t.assign(held_out.table), len(t.labels)) for t in card.terms}
        bins = bins.with_counts(counts)
    own = replace(own, totals={name: one.to_json() for name, one in totals.items()})
    return revisions.draft(
        batch,
        card,
        headline=_headline(card, [*totals.values()], bins.provenance),
        report=bins.to_json() | {"card": vars(own)},
        provenance=bins.provenance,
    )


def imported(batch: storage.Batch, card: Scorecard) -> revisions.Draft:
    return draft(batch, card, None, BinReport(), CardReport())


def validation_of(card: Scorecard, report: dict[str, Any]) -> Sequence[Counts | None]:
    stored = report.get("validation_counts", {})
    return [Counts.from_json(stored[t.title]) if t.title in stored else None for t in card.terms]


def _headline(card: Scorecard, samples: list[Totals], provenance: Provenance) -> str:
    size = ngettext("{count:,} term", "{count:,} terms", len(card.terms)).format(count=len(card.terms))
    if not samples or (auc := samples[-1].figures["auc"]) is None:
        return size
    return _("{size} · AUC {auc:.3f} ({sample})").format(size=size, auc=auc, sample=provenance.sample)
