"""The page that previews and applies the rounding of all a model's cuts."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _

from trees.core.data.cuts import typed_number
from trees.core.data.rounding import USUAL_SHARE
from trees.core.evaluation.metrics import FIGURES
from trees.core.models.protocol import Model
from trees.http import Request
from trees.models import Role
from trees.services import rounding
from trees.views.pages import ModelPage

_SHARES = (0, 0.01, 0.02, USUAL_SHARE, 0.1)
_MOST_LISTED = 200


def round_cuts(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    share = typed_number((request.POST or request.GET).get("share") or str(USUAL_SHARE))
    if request.method == "POST":
        messages.success(request, rounding.apply(page.revision, share, user=request.user).summary)
        return redirect(page.model)
    found = rounding.preview(page.revision, share)
    effects = {_("Training"): found.training}
    if found.validation:
        effects[page.revision.provenance.title] = found.validation
    names = {key: name for key, (name, _meaning) in FIGURES.items()}
    names |= {"coverage": _("Coverage"), "caught": _("Caught")}
    return page.render(
        "library/rounding.html",
        page.model.kind,
        share=share,
        shares=_SHARES,
        moves=[
            (move.feature.name, move.feature.show_cut(move.old), move.feature.show_cut(move.new), move.rows)
            for move in found.moves[:_MOST_LISTED]
        ],
        unlisted=max(0, len(found.moves) - _MOST_LISTED),
        effects=effects,
        figures=[
            (names[key], key not in FIGURES, [(one.before[key], one.after[key]) for one in effects.values()])
            for key in found.training.before
        ],
    )


urlpatterns = [path("models/<uuid:pk>/round/", round_cuts, name="round_cuts")]
