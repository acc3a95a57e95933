"""A tree's leaves with an outcome each."""

from typing import Any
from uuid import UUID

import numpy as np
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from trees.core.base.errors import RulewoodError
from trees.core.models.tree.model import Tree
from trees.forms.rules.leaves import LeavesForm
from trees.http import Request
from trees.models import Role
from trees.services.money import padded
from trees.services.rules.leaf_outcomes import LeafOutcomes
from trees.services.rules.origins import Origin
from trees.views.money.columns import MoneyColumns
from trees.views.pages import ModelPage
from trees.views.rules.listing import terms


def outcomes(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Tree, Role.EDITOR)
    leaves = LeafOutcomes(page.revision)
    form = LeavesForm(request.POST or None, leaves)
    if form.is_valid():
        try:
            return redirect(leaves.start(form.given(), user=request.user))
        except RulewoodError as error:
            form.add_error(None, str(error))
    money = MoneyColumns(leaves.ledger) if leaves.ledger else None
    return page.render(
        "money/leaves.html",
        "tree_rules",
        **terms(page.content.target, money.ledger.outcomes if money else ()),
        form=form,
        money=money,
        has_best=bool(leaves.best),
        titles=Origin(page.revision).titles.values(),
        lines=_lines(leaves, form, money) if form.numbers else [],
    )


def _lines(leaves: LeafOutcomes, form: LeavesForm, money: MoneyColumns | None) -> list[dict[str, Any]]:
    listing = Origin(leaves.revision).listing
    lines = listing.lines(np.flatnonzero(listing.numbers))
    sums = padded(money.ledger.by_decision(leaves.revision), len(listing.counted)) if money else []
    for i, line in enumerate(lines):
        line |= {"field": form[f"rule-{i + 1}"], "best": leaves.best and leaves.best[i]}
        for figures, own in zip(line["samples"], sums, strict=False):
            figures["money"] = money and money.at(own, i)
    return lines


urlpatterns = [path("models/<uuid:pk>/outcomes/", outcomes, name="leaf_outcomes")]
