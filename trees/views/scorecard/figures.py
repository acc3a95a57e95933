"""A scorecard's figures, for the pages that show them beside something else."""

from typing import Any

from django.utils.translation import gettext as _

from trees.core.models.bins.model import BinSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.quality import Totals
from trees.models import Revision
from trees.services.scorecard.card_edits import CardEditor


def titled(samples: dict[str, Totals], revision: Revision) -> list[tuple[str, Totals]]:
    titles = {"training": _("Training"), "validation": revision.provenance.title}
    return [(titles[name], totals) for name, totals in samples.items()]


def on_the_bench(revision: Revision, bins: BinSet | None = None) -> dict[str, Any]:
    """The `card` as it is stored, or with other bins, and its most honest sample. A binning has neither."""
    if revision.model.kind != Scorecard.kind:
        return {}
    editor = CardEditor(revision)
    stored = editor.report.samples(editor.card)
    if bins is None:
        return {"card": editor.card, "samples": titled(stored, revision)[-1:]}
    card, held_out = editor.rebinned(bins), editor.parts.validation
    name = "validation" if held_out else "training"
    samples = {name: Totals.of(card, held_out or editor.training)}
    return {"card": card, "samples": titled(samples, revision), "before": stored.get(name)}
