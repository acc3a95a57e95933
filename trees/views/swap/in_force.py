"""A table's policy in force."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _

from trees.core.base.errors import RulewoodError
from trees.core.swap.words import Meaning, purpose_of
from trees.forms.swap.champions import ChampionForm, fields_of
from trees.http import Request
from trees.services.library.champions import Champion
from trees.services.swap import in_force
from trees.services.tables.profiles import TableProfile
from trees.templatetags.figures import percent
from trees.views.pages import page_asked_for, table_page
from trees.views.swap.comparing import ask_about
from trees.views.tables.loading import once_read


@once_read
def show(request: Request, profile: TableProfile) -> HttpResponse:
    dataset, policy = profile.dataset, Champion.in_force(profile.dataset)
    if "clear" in request.POST:
        in_force.put(dataset, None, user=request.user)
        return redirect("in_force", dataset.pk)
    fields = fields_of(policy, dataset) if policy and policy.exists(dataset) else None
    form = ChampionForm(request.POST or fields, profile.snapshot)
    form["against"].label, form["cut_off"].label = _("Decided by"), _("Cut-off")
    try:
        if form.is_valid():
            _ask(form, profile)
            if request.POST:
                in_force.put(dataset, form.champion, user=request.user)
                return redirect(page_asked_for(request, request.path))
    except RulewoodError as error:
        if request.POST:
            form.add_error(None, str(error))
    return table_page(
        request, dataset, "swap/in_force.html", "in_force", form=form, **_shown(profile, policy)
    )


def _ask(form: ChampionForm, profile: TableProfile) -> None:
    side = form.champion.replace(declines=()).verdicts(profile.snapshot, profile.dataset)
    if not side.nameless:
        ask_about(form, "declines", side, purpose_of(side.words), _("Policy"))


def _shown(profile: TableProfile, policy: Champion | None) -> dict[str, Any]:
    if policy is None:
        return {}
    shown: dict[str, Any] = {"policy": policy, "title": policy.title(profile.dataset)}
    try:
        lines = in_force.figures(profile.dataset, policy)
    except RulewoodError as error:
        return shown | {"problem": str(error)}
    has = {name: any(line[name] is not None for line in lines) for name in ("events", "amount", "profit")}
    has["unknown"] = has["events"] and any(line["unknown"] for line in lines)
    return shown | {"lines": lines, "has": has, "headline": _headline(lines)}


def _headline(lines: list[dict[str, Any]]) -> str:
    """Of the rows that it declines or contacts. A declined row's outcome may not be known."""
    flagged = [one for one in lines if one["means"] in (Meaning.DECLINE, Meaning.CONTACT) and one["rows"]]
    if not flagged:
        return ""
    named = {
        "outcome": " / ".join(one["outcome"] for one in flagged),
        "share": percent(sum(one["share"] or 0 for one in flagged)),
    }
    caught, events = (sum(one["events"] or 0 for one in some) for some in (flagged, lines))
    if not events or any(one["rate"] is None for one in flagged):
        return _("It gives “{outcome}” to {share} of the rows.").format(**named)
    said = _("It gives “{outcome}” to {share} of the rows, which hold {caught} of the events.")
    return said.format(**named, caught=percent(caught / events))


urlpatterns = [path("tables/<uuid:pk>/in-force/", show, name="in_force")]
