"""A table's Money tab."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _

from trees.core.base.errors import RulewoodError
from trees.forms.tables.payoffs import MoneyForm
from trees.http import Request
from trees.services.tables import payoffs
from trees.services.tables.profiles import TableProfile
from trees.views.pages import page_asked_for, table_page
from trees.views.tables.loading import once_read


@once_read
def money(request: Request, profile: TableProfile) -> HttpResponse:
    """Until it is saved, each post gives the form and what it would come to."""
    form, totals = MoneyForm(request.POST or None, profile), None
    try:
        if form.is_valid() and "save" in request.POST:
            payoffs.save(profile, form.roles, user=request.user)
            messages.success(request, _("Saved. The models of this table now show these sums."))
            return redirect(page_asked_for(request, request.path))
        if form.is_valid() and (form.roles.amount or form.roles.payoff):
            totals = payoffs.totals(profile, form.roles)
    except RulewoodError as error:
        form.add_error(None, str(error))
    shown = {"form": form, "totals": totals, "target": profile.roles.target, "unsaved": bool(request.POST)}
    return table_page(request, profile.dataset, "money/payoffs.html", "money", **shown)


urlpatterns = [path("tables/<uuid:pk>/money/", money, name="money")]
