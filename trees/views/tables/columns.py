"""The screening table, and the roles that it and the roles form set."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from trees import access
from trees.core.data.role_edits import in_order, with_use
from trees.core.data.roles import left_out_of
from trees.core.explore.proposals import orders_of
from trees.forms.tables.roles import RolesForm
from trees.http import Request
from trees.models import Job
from trees.services.tables import deriving
from trees.services.tables.profiles import TableProfile
from trees.services.tables.roles import awaited_columns, change_roles, note_screened_out
from trees.views.pages import table_page
from trees.views.tables import goals
from trees.views.tables.loading import once_read

Row = dict[str, Any]

_PAGE = 100
_FIGURES = {
    "gain": (
        gettext_lazy("Gain"),
        gettext_lazy("How many bits of doubt about the target its best split removes."),
    ),
    "gain_ratio": (
        gettext_lazy("Gain ratio"),
        gettext_lazy("Gain divided by split information, so that many categories are no advantage."),
    ),
    "gini_decrease": (
        gettext_lazy("Gini decrease"),
        gettext_lazy("How far the same split lowers Gini impurity."),
    ),
    "iv": (
        gettext_lazy("IV"),
        gettext_lazy(
            "Information value, in up to six bins. It counts only where it is above the noise floor."
        ),
    ),
    "iv_floor": (
        gettext_lazy("Noise floor"),
        gettext_lazy("The IV that the same search can find by chance. Fewer events make it higher."),
    ),
    "ks": (
        gettext_lazy("KS"),
        gettext_lazy(
            "The widest gap between the cumulative shares of events and non-events, with bins in order "
            "of WoE."
        ),
    ),
    "variance_explained": (
        gettext_lazy("Variance explained"),
        gettext_lazy("The share of the target’s variance that its best split removes."),
    ),
    "psi": (
        gettext_lazy("PSI"),
        gettext_lazy("How far the validation rows are from the training rows. Over 0.25 is a large shift."),
    ),
}
_STRENGTHS = ("iv", "variance_explained", "gain")  # the first that the target has
_SORTS = ("name", "blank_share", "distinct", *_FIGURES)


@once_read
def columns(request: Request, profile: TableProfile) -> HttpResponse:
    """The page comes at once, and htmx then asks for it again with the figures."""
    dataset, asked = profile.dataset, request.GET
    found = profile.screening(
        user=request.user, may_wait="HX-Request" in request.headers, again="again" in asked
    )
    screening = found if isinstance(found, dict) else {}
    every = _rows(profile, screening)
    rows = _sorted(_matching(every, asked.get("q", "")), asked.get("sort", ""))
    if request.method == "POST":
        return _change_roles(request, profile, [row["name"] for row in rows])
    figures = _figures_in(every)
    pages = Paginator(rows, _PAGE).get_page(asked.get("page"))
    for row in pages:
        row["figures"] = [row.get(key) for key in figures]
    response = table_page(
        request,
        dataset,
        "tables/columns.html",
        "table",
        roles=profile.roles,
        goals=goals.offered(profile),
        screening=screening,
        job=found if isinstance(found, Job) else None,
        figures=figures,
        **_headings(figures, every),
        pages=pages,
        leaks=[row["name"] for row in every if row.get("likely_leak") and not row["left_out"]],
        models=access.models(dataset.team).filter(snapshot__dataset=dataset),
    )
    if isinstance(found, Job) and request.headers.get("HX-Trigger") == "waiting":
        # Only the progress is replaced, so that ticks and typing survive.
        response["HX-Retarget"] = response["HX-Reselect"] = "#waiting"
    return response


@once_read
def roles(request: Request, profile: TableProfile) -> HttpResponse:
    dataset = profile.dataset
    form = RolesForm(request.POST or None, profile)
    if not form.is_valid():
        return table_page(
            request, dataset, "tables/roles.html", "roles", form=form, awaited=awaited_columns(dataset)
        )
    change_roles(dataset, form.source.roles, user=request.user)
    messages.success(request, _("The roles are saved. New trees and binnings start from them."))
    return redirect(deriving.follow_codes(dataset, user=request.user) or dataset)


def _change_roles(request: Request, profile: TableProfile, matching: list[str]) -> HttpResponse:
    roles, action = profile.roles, request.POST.get("action")
    names = matching if "all" in request.POST else request.POST.getlist("column")
    roles = with_use(roles, profile.outline, names, used=action == "use")
    if action == "screen_out":
        note_screened_out(profile.dataset, names)
    if action == "use":
        text = ngettext("Fits now use {count:,} column.", "Fits now use these {count:,} columns.", len(names))
    else:
        text = ngettext("Left out {count:,} column.", "Left out {count:,} columns.", len(names))
    messages.success(request, text.format(count=len(names)))
    change_roles(profile.dataset, roles, user=request.user)
    return redirect(request.get_full_path())


def _rows(profile: TableProfile, screening: dict[str, Any]) -> list[Row]:
    roles, outline = profile.roles, profile.outline
    reports = {about["name"]: about for about in profile.snapshot.report["columns"]}
    parts = {roles.split_by: _("Date or sample"), roles.weight: _("Weight"), roles.target: _("Target")}
    left_out = left_out_of(roles, outline) - parts.keys()
    ordered = {*screening.get("ordered", orders_of(roles, {}))}
    return [
        reports[name]
        | screening.get("strengths", {}).get(name, {})
        | {
            "blank_share": reports[name]["blanks"] / profile.snapshot.rows,
            "type": "ordered" if name in ordered else reports[name]["type"],
            "role": parts.get(name),
            "left_out": name in left_out,
            "derived": bool(outline[name].notation.recipe),
            "shape": screening.get("shapes", {}).get(name),
        }
        for name in in_order(roles.order, outline)
    ]


def _figures_in(rows: list[Row]) -> dict[str, Any]:
    """The one that stands for a column's strength comes first."""
    keys = dict.fromkeys([*_STRENGTHS, *_FIGURES])
    return {key: _FIGURES[key] for key in keys if any(row.get(key) is not None for row in rows)}


def _headings(figures: dict[str, Any], rows: list[Row]) -> dict[str, Any]:
    headings = {"blank_share": _("Blanks"), "distinct": _("Distinct")}
    if not figures:
        return {"headings": headings}
    first, *further = figures
    headings |= {key: title for key, (title, _about) in figures.items()}
    headings[first] = _("Strength ({figure})").format(figure=headings[first])
    return {"headings": headings, "further": further, "strongest": max(row.get(first) or 0 for row in rows)}


def _matching(rows: list[Row], query: str) -> list[Row]:
    return [row for row in rows if query.strip().casefold() in row["name"].casefold()]


def _sorted(rows: list[Row], sort: str) -> list[Row]:
    """A leading minus sorts downwards. Rows without the figure come last either way."""
    if (key := sort.removeprefix("-")) not in _SORTS:
        return rows
    known = [row for row in rows if row.get(key) is not None]
    known.sort(key=lambda row: row[key].casefold() if key == "name" else row[key], reverse=sort != key)
    return known + [row for row in rows if row.get(key) is None]


urlpatterns = [
    path("tables/<uuid:pk>/", columns, name="table"),
    path("tables/<uuid:pk>/roles/", roles, name="roles"),
]
