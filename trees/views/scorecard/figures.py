"""A scorecard's figures, for the pages that show them beside something else."""

from typing import Any

from django.utils.translation import gettext as _

from trees.core.models.bins.model import BinSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.quality import Totals
from trees.models import Revision
from trees.services.scorecard import card_reports
from trees.services.scorecard.card_edits import CardEditor


def titled(samples: dict[str, Totals], revision: Revision) -> list[tuple[str, Totals]]:
    titles = {"training": _("Training"), "validation": revision.provenance.title}
    return [(titles[name], totals) for name, totals in samples.items()]


def on_the_bench(revision: Revision, bins: BinSet | None = None) -> dict[str, Any]:
    """The `card` and its `samples` with these bins, or as they are stored. A binning has neither."""
    if revision.model.kind != Scorecard.kind:
        return {}
    editor = CardEditor(revision)
    card = editor.rebinned(bins) if bins else editor.card
    samples = card_reports.measured(card, editor.parts) if bins else editor.report.samples(card)
    return {"card": card, "samples": titled(samples, revision)}
