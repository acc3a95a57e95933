"""A scorecard's Quality tab."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import path

from trees.core.evaluation.score_bands import band_label
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.quality import CUT_OFFS, Bands, Totals
from trees.http import Request
from trees.services.bins.bin_reports import BinReport
from trees.services.scorecard.card_reports import CardReport
from trees.services.scorecard.cut_offs import best_cut_off
from trees.views.money import card_money
from trees.views.pages import ModelPage
from trees.views.scorecard.figures import titled


def quality(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Scorecard)
    samples = titled(CardReport.of(page.revision).samples(page.content), page.revision)
    context = {"card": page.content, "report": BinReport.of(page.revision), "samples": samples}
    return page.render(
        "scorecard/quality.html", "card_quality", **context, **_tables(page, samples) if samples else {}
    )


def _tables(page: ModelPage[Scorecard], samples: list[tuple[str, Totals]]) -> dict[str, Any]:
    """The training rows set the edges of both samples. A row of a table has a cell for each sample."""
    training = samples[0][1]
    coarse, fine = training.band_edges(), training.edges(CUT_OFFS)
    bands = [totals.bands(coarse) for _title, totals in samples]
    labels = [band_label(row["above"], row["up_to"]) for row in bands[0].rows()]
    in_bands, cut_offs = (
        [one.rows() for one in bands],
        [totals.bands(fine).cut_offs() for _title, totals in samples],
    )
    return (
        card_money.in_bands(page, coarse, in_bands)
        | card_money.at_cut_offs(page, cut_offs)
        | {
            "bands": [*zip(labels, zip(*in_bands, strict=True), strict=True)],
            "cut_offs": [*zip(*cut_offs, strict=True)],
            "best_cut_off": best_cut_off(page.revision),
            "psi": training.psi(samples[1][1]) if len(samples) > 1 else None,
            "charts": {
                "bands": labels,
                "samples": [_charted(*sample, own) for sample, own in zip(samples, bands, strict=True)],
            },
        }
    )


def _charted(title: str, totals: Totals, bands: Bands) -> dict[str, Any]:
    events, others = bands.class_shares()
    calibration = [
        {"label": band_label(row["above"], row["up_to"])}
        | {name: row[name] for name in ("expected", "rate", "rows")}
        for row in totals.calibration().rows()
    ]
    shares = {"events": events.tolist(), "others": others.tolist()}
    return {"title": title, "curve": totals.curve, "calibration": calibration, **shares}


urlpatterns = [path("models/<uuid:pk>/card/quality/", quality, name="card_quality")]
