"""From a scorecard to a rule that tests its points."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from trees import access
from trees.core.base.errors import RulewoodError
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.quality import Totals
from trees.forms.rules.finding import CutOffForm
from trees.http import Request
from trees.models import Role, SavedModel
from trees.services.library.source import Source
from trees.services.rules import set_rows
from trees.services.scorecard.card_reports import CardReport
from trees.services.scorecard.cut_offs import CutOff, usual_cut_off
from trees.views.money import card_money
from trees.views.pages import ModelPage
from trees.views.rules.listing import terms
from trees.views.scorecard.figures import titled


def use_in_rules(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Scorecard, Role.EDITOR)
    samples = titled(CardReport.of(page.revision).samples(page.content), page.revision)
    offer = usual_cut_off(page.revision)
    form = CutOffForm(request.POST or None, page.model, {"cut_off": request.GET.get("cut_off", offer)})
    if form.is_valid():
        try:
            return redirect(_used(page, **form.cleaned_data))
        except RulewoodError as error:
            form.add_error(None, str(error))
    effects = _effects(samples, form)
    shown = {"form": form, "card": page.content, "effects": effects}
    if money := card_money.at_cut_offs(page, [[effect] for _title, effect in effects], wide=True):
        cells = zip(*(effect["money"] for _title, effect in effects), strict=True)
        shown |= money | {"sums": [*zip(money["cut_money"].headings, cells, strict=True)]}
    return page.render("scorecard/use.html", "scorecard", **shown, **terms(page.content.target))


def _used(page: ModelPage[Scorecard], cut_off: int, outcome: str, into: str) -> SavedModel:
    user, rule, (kind, _colon, chosen) = (
        page.request.user,
        CutOff(page.revision, cut_off, outcome),
        into.partition(":"),
    )
    if kind == "set":
        return rule.add_to(access.model(user, chosen, Role.EDITOR, "rules"), user=user)
    target = page.content.target
    source = set_rows.source_on(access.dataset(user, chosen), target) if chosen else Source.of(page.revision)
    return rule.start(source, user=user, by_hand="choosing")


def _effects(samples: list[tuple[str, Totals]], form: CutOffForm) -> list[tuple[str, dict[str, Any]]]:
    try:
        cut_off = int(form["cut_off"].value())
    except (TypeError, ValueError):
        return []
    known = (
        (title, totals) for title, totals in samples if cut_off % totals.step == 0 and abs(cut_off) < 2**31
    )
    return [(title, totals.bands([cut_off]).cut_offs()[0]) for title, totals in known]


urlpatterns = [path("models/<uuid:pk>/card/use/", use_in_rules, name="use_card")]
