"""What a scorecard's page opens with: one cut-off in a sentence, on the chart of gains."""

from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from trees.core.models.scorecard.model import Scorecard
from trees.core.swap.effect import Effect
from trees.services.money import Ledger, padded
from trees.services.scorecard.card_reports import CardReport
from trees.services.scorecard.cut_offs import best_cut_off, usual_cut_off
from trees.views import gains
from trees.views.pages import ModelPage


def opening(page: ModelPage[Scorecard]) -> dict[str, Any]:
    """For parts/opening.html. The training rows choose the cut-off, and the last sample judges it."""
    if (cut_off := usual_cut_off(page.revision)) is None:
        return {}
    target, ledger = page.content.target, Ledger.of_model(page.revision)
    samples = [*CardReport.of(page.revision).samples(page.content).values()]
    sides = ledger and ledger.extremes
    effect = Effect(target, samples[-1].bands([cut_off]).counts, np.array([True, False]), sides or ())
    sums = padded(ledger.by_points(page.revision), len(samples))[-1] if ledger else None
    curve = [point[:2] for point in samples[-1].curve]
    mark = {"at": effect.point, "text": _("Cut-off {points}").format(points=cut_off)}
    series = [
        gains.leading(_("From the fewest points up"), curve, [mark], target),
        *gains.in_force(page.revision),
    ]
    in_money = effect.in_money(sums.bands([cut_off])) if sums else []
    if cut_off == best_cut_off(page.revision):
        in_money.append(_("This cut-off earns most on the training rows."))
    return {
        "target": target,
        "headline": effect.headline(cut_off),
        "backing": effect.backing(page.revision.provenance),
        "in_money": in_money,
        "gains": curve and gains.chart(series, target),
        "ranking": samples[-1].figures,
    }
