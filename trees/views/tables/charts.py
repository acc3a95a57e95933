"""Looking at a table: its rows, one column, and columns in pairs."""

from itertools import combinations
from math import isnan
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext_lazy as _

from trees.core.data.features import Kind
from trees.core.data.role_edits import in_order
from trees.core.data.roles import left_out_of
from trees.core.derive import recipe_of
from trees.core.explore.pairs import MOST_ROWS
from trees.http import Request
from trees.services.tables import snapshots
from trees.services.tables.profiles import TableProfile
from trees.templatetags.figures import abridged
from trees.views.pages import table_page
from trees.views.tables.loading import once_read

GRID_ROWS = GRID_COLUMNS = 50
MOST_CORRELATED = 40
_STRONGEST = 10
_MEASURES = {
    "pearson": (_("Pearson"), _("How close two number columns are to a straight line, from −1 to 1.")),
    "spearman": (_("Spearman"), _("The same on ranks, so that outliers and curves matter less.")),
    "cramer": (
        _("Cramér’s V"),
        _("How much any two columns go together, from 0 to 1. Numbers are cut into tenths."),
    ),
}


@once_read
def rows(request: Request, profile: TableProfile) -> HttpResponse:
    query = request.GET.get("q", "").strip().casefold()
    names = [name for name in in_order(profile.roles.order, profile.outline) if query in name.casefold()]
    across = Paginator(names, GRID_COLUMNS).get_page(request.GET.get("across"))
    pages = Paginator(range(profile.snapshot.rows), GRID_ROWS).get_page(request.GET.get("page"))
    table = snapshots.rows_of(profile.snapshot, pages[0], GRID_ROWS, across)
    cells = zip(*([(cell, c.kind.ordered) for cell in c.texts()] for c in table), strict=True)
    shown = {"pages": pages, "across": across, "table": table, "rows": enumerate(cells, pages[0] + 1)}
    return table_page(request, profile.dataset, "tables/rows.html", "rows", **shown)


@once_read
def column(request: Request, profile: TableProfile) -> HttpResponse:
    names = in_order(profile.roles.order, profile.outline)
    own = profile.outline[request.GET.get("name") or names[0]]
    equal_counts = own.kind.ordered and request.GET.get("bars") == "counts"
    found, following = profile.column(own.name, follow=request.GET.get("class"), equal_counts=equal_counts)
    bars = [{"label": label, **vars(bar)} for label, bar in found.bars]
    recipe, place = recipe_of(own), names.index(own.name)
    shown = {
        "column": own,
        "type": "ordered" if found.is_ordered else own.kind,
        "summary": found.summary,
        "bars": bars,
        "total": found.total,
        "names": names,
        "previous": names[place - 1],
        "next": names[(place + 1) % len(names)],
        "recipe": recipe and recipe.describe(),
        "ends": [own.feature.show(end) for end in map(found.summary.get, ("min", "max")) if end is not None],
        "blank_share": found.summary["missing"] / profile.snapshot.rows,
        "equal_counts": equal_counts,
        "chart": {
            "bars": [bar | {"label": abridged(bar["label"])} for bar in bars],
            "overall": found.total.rate,
            "joined": found.ordinary if own.kind.ordered or found.is_ordered else 0,
            "isShare": following.followed is not None,
        },
    }
    return table_page(request, profile.dataset, "tables/column.html", "table", **vars(following), **shown)


@once_read
def correlations(request: Request, profile: TableProfile) -> HttpResponse:
    outline, used = profile.outline, _used(profile)
    usual = "pearson" if sum(outline[name].kind.ordered for name in used) > 1 else "cramer"
    measure = asked if (asked := request.GET.get("measure")) in _MEASURES else usual
    offered = {
        c.name: c for c in outline if c.kind.ordered or (measure == "cramer" and c.kind is not Kind.TEXT)
    }
    wanted = [name for name in dict.fromkeys(request.GET.getlist("column") or used) if name in offered]
    names = wanted[:MOST_CORRELATED]
    values = profile.correlations(names, measure).tolist() if len(names) > 1 else []
    pairs = [(names[i], names[j], values[i][j]) for i, j in combinations(range(len(values)), 2)]
    shown = {
        "measures": _MEASURES,
        "measure": measure,
        "about": _MEASURES[measure][1],
        "offered": offered,
        "names": names,
        "n_wanted": len(wanted),
        "matrix": [(name, [*map(_tile, names, row)]) for name, row in zip(names, values, strict=False)],
        "strongest": sorted((p for p in pairs if not isnan(p[2])), key=lambda p: -abs(p[2]))[:_STRONGEST],
        "sampled": MOST_ROWS if profile.snapshot.rows > MOST_ROWS else None,
        "most": MOST_CORRELATED,
    }
    return table_page(request, profile.dataset, "tables/correlations.html", "correlations", **shown)


@once_read
def cross_table(request: Request, profile: TableProfile) -> HttpResponse:
    names = in_order(profile.roles.order, profile.outline)
    usual = _used(profile)[1:] or names
    down, across = request.GET.get("down") or usual[0], request.GET.get("across") or usual[:2][-1]
    cross, following = profile.cross_table(down, across, follow=request.GET.get("class"))
    rates = [cell.rate for row in cross.cells[:-1] for cell in row[:-1] if cell.rate is not None]
    low, high = min(rates, default=0), max(rates, default=0)
    lines = [
        (
            label,
            [
                (cell, round(45 * ((low if cell.rate is None else cell.rate) - low) / (high - low or 1)))
                for cell in row
            ],
        )
        for label, row in zip([*cross.down, None], cross.cells, strict=True)
    ]
    shown = {"cross": cross, "names": names, "down": down, "across": across, "lines": lines}
    return table_page(
        request, profile.dataset, "tables/cross.html", "cross_table", **vars(following), **shown
    )


def _used(profile: TableProfile) -> list[str]:
    """The target, then the columns that fits use."""
    roles = profile.roles
    others = left_out_of(roles, profile.outline) | {roles.target, roles.weight, roles.split_by}
    return [roles.target, *(name for name in in_order(roles.order, profile.outline) if name not in others)]


def _tile(name: str, value: float) -> dict[str, Any]:
    return {"name": name, "value": value, "shade": 0 if isnan(value) else round(62 * abs(value))}


urlpatterns = [
    path("tables/<uuid:pk>/rows/", rows, name="rows"),
    path("tables/<uuid:pk>/column/", column, name="column"),
    path("tables/<uuid:pk>/correlations/", correlations, name="correlations"),
    path("tables/<uuid:pk>/cross-table/", cross_table, name="cross_table"),
]
