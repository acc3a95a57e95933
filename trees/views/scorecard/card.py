"""A scorecard's own page, and the edits made there."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.core.data.sample import Counts
from trees.core.data.table import Array
from trees.core.models.bins.model import Term, contents, shown_labels
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.classic import Step
from trees.core.scorecard.quality import leanings
from trees.forms.checked import checked
from trees.forms.scorecard.edits import EDITS, ScaleForm
from trees.http import Request
from trees.models import Revision, Role
from trees.services.scorecard import card_edits, card_reports
from trees.services.scorecard.card_edits import CardEditor
from trees.views.bins.column import column_url
from trees.views.pages import ModelPage
from trees.views.scorecard.opening import opening


@never_cache
def show(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Scorecard)
    card, editor, may_change = page.content, CardEditor(page.revision), page.may_edit and page.is_latest
    held_out, leaning = card_reports.validation_of(card, page.revision.report), leanings(card)
    widest = max(abs(own).max() for own in leaning.values()) or 1
    binning = card_edits.binning_of(page.revision)
    return page.render(
        "scorecard/card.html",
        "scorecard",
        card=card,
        report=editor.bin_report(),
        **opening(page),
        terms=[
            _term(page, term, counts, leaning[term.title] / widest)
            for term, counts in zip(card.terms, held_out, strict=True)
        ],
        is_validated=any(held_out),
        scale=ScaleForm(None, card),
        absent=editor.absent,
        steps=[Step(**step) for step in editor.report.steps],
        binning=binning,
        again=_again_url(page, binning),
        may_type=may_change,
        may_refit=may_change and editor.has_rows,
    )


@require_POST
def edit(request: Request, pk: UUID, action: str) -> HttpResponse:
    page = ModelPage.of(request, pk, Scorecard, Role.EDITOR)
    if action not in EDITS:
        raise Http404
    form, change = EDITS[action]
    change(CardEditor(page.revision), user=request.user, **checked(form(request.POST, page.content)))
    return redirect(page.model)


def _again_url(page: ModelPage[Scorecard], binning: Revision | None) -> str:
    """The form that built it, with the same settings, if what it was built from is still there."""
    if not (page.may_edit and (snapshot := page.revision.snapshot)) or (
        page.content.regression and not binning
    ):
        return ""
    route, pk = ("classic_card", binning.model_id) if binning else ("build_card", snapshot.dataset_id)
    return f"{reverse(route, args=[pk])}?model={page.model.pk}"


def _term(page: ModelPage[Scorecard], term: Term, held_out: Counts | None, bars: Array) -> dict[str, Any]:
    card, title = page.content, term.title
    samples = [(own.rows, own.rate(card.target)) for own in (term.counts, held_out) if own]
    bins = zip(shown_labels(term), contents(term), card.points[title], bars, strict=True)
    return {
        "title": title,
        "url": column_url(page, title),
        "reason": card.reason(title),
        "typed": title in card.typed,
        "coefficient": card.regression and card.regression.coefficients[title],
        "wrong_sign": card.has_wrong_sign(term),
        "bins": [
            {
                "label": label,
                "holds": holds,
                "points": points,
                "bar": round(100 * abs(bar)),
                "riskier": bar < 0,
                "samples": [(rows[i], None if rates is None else rates[i]) for rows, rates in samples],
            }
            for i, (label, holds, points, bar) in enumerate(bins)
        ],
    }


urlpatterns = [
    path("models/<uuid:pk>/card/", show, name="scorecard"),
    path("models/<uuid:pk>/card/edit/<slug:action>/", edit, name="card_edit"),
]
