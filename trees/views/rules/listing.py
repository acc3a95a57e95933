"""The rule table, and a tree's Rules tab."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext as _

from trees.core.base.formatting import percent_text
from trees.core.data.sample import Target
from trees.core.data.table import Array
from trees.core.export.palette import page_colours
from trees.core.models.tree.model import Tree
from trees.core.rulesets.listing import SORTABLE
from trees.core.stats.groups import FEW_ROWS
from trees.forms.rules.finding import BudgetForm, PickForm, SiftForm
from trees.http import Request
from trees.services.money import Sums
from trees.services.rules.origins import Origin
from trees.services.tree import fitting, soft
from trees.views.bins.bin_table import rate_title
from trees.views.money.columns import MoneyColumns
from trees.views.pages import ModelPage

_A_PAGE = 50
_FEW_NEAR, _MOST_NEAR = 0.05, 0.5  # shares of a rule's rows that lie near a cut
_ROWS_UNASKED = 200_000  # with more, finding the rows near a cut takes seconds


def tree_rules(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Tree)
    table = rule_table(request, Origin(page.revision), page.may_edit)
    explorer = reverse("tree", args=[pk]) + (f"{page.query}&" if page.query else "?")
    has_cuts, snapshot = soft.can_soften(page.revision), page.revision.snapshot
    is_wanted = "near" in request.GET or (snapshot and snapshot.rows <= _ROWS_UNASKED)
    borderline = soft.borderline(page.revision) if has_cuts and is_wanted else None
    for line in table["lines"]:
        line["borderline"] = "" if borderline is None else _near_a_cut(borderline[line["key"]])
        line["url"] = f"{explorer}node={line['key']}"
        line["name"] = page.content.names.get(line["key"])
        rows = f"{line['url']}&panel=rows"
        line["rows_urls"] = snapshot and (rows, f"{rows}&sample=validation")
    table["answers_by_guide"] = fitting.answers_by_guide(page.revision)
    return page.render("rules/tree.html", "tree_rules", soft=has_cuts, near_is_shown=is_wanted, **table)


def _near_a_cut(share: float) -> str:
    """A weak split's band holds nearly every row, which says more of the cut than of the rows."""
    if share > _MOST_NEAR:
        return _("One of its cuts could as well lie elsewhere")
    said = _("{share} of its rows are near a cut")
    return said.format(share=percent_text(share, 0)) if share >= _FEW_NEAR else ""


def rule_table(request: Request, origin: Origin, may_edit: bool) -> dict[str, Any]:
    """What rules/table.html and rules/budget.html need."""
    listing = origin.listing
    form, target = SiftForm(request.GET, listing.target), listing.target
    sift = form.sift()
    money = MoneyColumns(ledger) if (ledger := origin.ledger) else None
    sums = origin.money(money.ledger) if money else []
    found = listing.sifted(sift, _sortable(money, sums) if money else None)
    pages = Paginator(found.tolist(), _A_PAGE).get_page(request.GET.get("page"))
    lines, colours = listing.lines(pages), page_colours(target)
    for position, line in zip(pages, lines, strict=True):
        for figures, own in zip(line["samples"], sums, strict=False):
            figures["money"] = money and money.at(own, position)
        line["colour"] = target.classes and colours[line["answer"]]
    rates = (figures["rate"] or 0 for line in lines for figures in line["samples"])
    return terms(target) | {
        "top_rate": target.followed_class and max(rates, default=0),
        "sift": form,
        "provenance": origin.provenance,
        "picking": may_edit and PickForm(None, origin, request.GET.get("into")),
        "budget": may_edit
        and origin.has_rows
        and target.followed is not None
        and BudgetForm(weighted=listing.training.counts.is_weighted),
        "carried": [(key, request.GET[key]) for key in ("rev", "sort", "into", "near") if key in request.GET],
        "has_inner": not listing.numbers.all(),
        "has_empty": not listing.training.rows.all(),
        "weighted": listing.training.counts.is_weighted,
        "samples": [
            {"title": t, "columns": _columns(name, target, sift.sort, money)}
            for name, t in origin.titles.items()
        ],
        "money": money,
        "pages": pages,
        "lines": lines,
    }


def terms(target: Target, outcomes: Iterable[str | float] = ()) -> dict[str, Any]:
    """What a page needs in order to name and explain a rule's figures."""
    event = target.followed_class
    return {
        "target": target,
        "event": event,
        "rate_title": rate_title(target) if event or target.is_numeric else _("Confidence"),
        "caught_title": _("Events caught") if event else _("Caught"),
        "usual_outcomes": [
            *dict.fromkeys(
                [*outcomes, _("decline"), _("review"), _("accept"), _("contact"), _("skip"), *target.classes]
            )
        ][:30],
        "few_rows": FEW_ROWS,
    }


def _sortable(money: MoneyColumns, sums: Sums) -> dict[str, Array]:
    return {
        f"{sample}.{name}": values
        for sample, own in zip(("training", "validation"), sums, strict=False)
        for name, values in (money.leading(own) if own else {}).items()
    }


def _columns(sample: str, target: Target, sort: str, money: MoneyColumns | None) -> list[dict[str, Any]]:
    titles = _("Rows"), _("Coverage"), terms(target)["rate_title"], _("Lift"), _("Caught")
    headings: dict[str, dict[str, Any]] = {
        name: {"text": title} for name, title in zip(SORTABLE, titles, strict=True)
    }
    if money:  # which needs the room
        headings["rows"]["small"] = [headings.pop("coverage")["text"]]
        headings["caught"]["small"] = [headings.pop("lift")["text"]]
        headings |= zip(money.names, money.headings, strict=True)
    return [
        heading
        | {
            "key": (key := f"{sample}.{name}").replace(".", "-"),
            "sort": key if sort == f"-{key}" else f"-{key}",
            "order": {key: "ascending", f"-{key}": "descending"}.get(sort),
        }
        for name, heading in headings.items()
    ]


urlpatterns = [path("models/<uuid:pk>/leaves/", tree_rules, name="tree_rules")]
