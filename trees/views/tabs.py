"""The tabs of a team, a table and a model, and the pages under each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from trees.models import Revision
from trees.services.deliver.segments import has_segments
from trees.services.guides.fidelity import has_guide
from trees.services.rules.unusual import follows_forest

Title = Promise | str


@dataclass(frozen=True)
class Page:
    route: str  # its URL name. A model's own page is named like its kind
    title: Title
    kinds: tuple[str, ...] = ()  # of model that have it; none for all
    when: Callable[[Revision], bool] | None = None
    for_editors: bool = False

    def suits(self, revision: Revision | None, may_edit: bool) -> bool:
        if self.for_editors and not may_edit:
            return False
        if revision is None:
            return True
        return (not self.kinds or revision.model.kind in self.kinds) and (
            not self.when or self.when(revision)
        )


Tabs = list[tuple[Title, list[Page]]]


def _alone(route: str, title: Title) -> tuple[Title, list[Page]]:
    return title, [Page(route, title)]


TEAM_TABS: Tabs = [
    _alone("team", _("Library")),
    _alone("jobs", _("Jobs")),
    _alone("activity", _("Activity")),
    _alone("members", _("Members")),
    _alone("trash", _("Trash")),
]
TABLE_TABS: Tabs = [
    _alone("table", _("Overview")),
    _alone("rows", pgettext_lazy("tab", "Rows")),
    (
        _("Explore"),
        [
            Page("correlations", _("Correlations")),
            Page("cross_table", _("Cross-table")),
            Page("mine", _("Find rules"), for_editors=True),
            Page("find_unusual", _("Find unusual rows"), for_editors=True),
        ],
    ),
    (
        _("Prepare"),
        [
            Page("roles", _("Roles")),
            Page("derive", _("Derive")),
            Page("population", _("Population")),
            Page("money", _("Money")),
            Page("in_force", _("Policy in force")),
            Page("guides", _("Guides")),
        ],
    ),
    (_("File"), [Page("reading", _("File")), Page("versions", _("Versions")), Page("about", _("About"))]),
]
MODEL_TABS: Tabs = [
    (
        _("Model"),
        [
            Page("tree", _("Tree"), ("tree",)),
            Page("segments", _("Segments"), ("tree",)),
            Page("tree_rules", _("Rules"), ("tree",)),
            Page("tree_bins", pgettext_lazy("tab", "Bins"), ("tree",)),
            Page("unusual", _("Unusual rows"), when=follows_forest),
            Page("rules", _("Rules"), ("rules",)),
            Page("segments", _("Segments"), ("rules",), when=has_segments),
            Page("bins", pgettext_lazy("tab", "Bins"), ("bins",)),
            Page("classic_card", _("Scorecard"), ("bins",)),
            Page("scorecard", _("Card"), ("scorecard",)),
            Page("card_case", _("Try a case"), ("scorecard",)),
        ],
    ),
    (
        _("Quality"),
        [
            Page("quality", _("Quality"), ("tree",)),
            Page("bins_quality", _("Quality"), ("bins",)),
            Page("rules_quality", _("Quality"), ("rules",)),
            Page("card_quality", _("Quality"), ("scorecard",)),
            Page("fidelity", _("Fidelity"), when=has_guide),
        ],
    ),
    (
        _("Compare"),
        [
            Page("side_by_side", _("Side by side")),
            Page("swap", _("Swap sets"), ("tree", "rules", "scorecard")),
            Page("tree_compare", _("Differences"), ("tree",)),
        ],
    ),
    (
        _("Export"),
        [
            Page("export", _("Export")),
            Page("report", _("Report")),
            Page("score", _("Score a file"), for_editors=True),
        ],
    ),
    (_("Monitor"), [Page("monitor", _("Monitor")), Page("refit", _("Refit"))]),
    (_("History"), [Page("history", _("History")), Page("about", _("About"))]),
    _alone("share", pgettext_lazy("tab", "Share")),
]


class Link(NamedTuple):
    url: str
    title: Title
    is_open: bool


@dataclass(frozen=True)
class Tab:
    title: Title
    pages: list[Link]

    @property
    def is_open(self) -> bool:
        return any(page.is_open for page in self.pages)


def laid_out(
    tabs: Tabs, pk: UUID, opened: str, *, may_edit: bool, revision: Revision | None = None, query: str = ""
) -> dict[str, list[Tab] | list[Link]]:
    """For parts/tabs.html: the tabs, and the pages of the open one where there is a choice."""

    def links(pages: list[Page]) -> list[Link]:
        offered = (page for page in pages if page.suits(revision, may_edit))
        return [Link(reverse(p.route, args=[pk]) + query, p.title, p.route == opened) for p in offered]

    every = [Tab(title, links(pages)) for title, pages in tabs]
    row = next((tab.pages for tab in every if tab.is_open and len(tab.pages) > 1), [])
    return {"tabs": [tab for tab in every if tab.pages], "tab_pages": row}
