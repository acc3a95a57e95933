"""A table's unusual rows: starting the search, what it found, and the rows."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _

from trees import access
from trees.core.data.phrases import worded
from trees.core.models.rules.model import RuleSet
from trees.forms.rules.unusual import UnusualForm
from trees.http import Request
from trees.models import Role
from trees.services.rules import rule_sets, unusual
from trees.services.tables.snapshots import outline
from trees.templatetags.figures import percent
from trees.views.fidelity.figures import fidelity_context
from trees.views.pages import ModelPage, page_of, table_page


def find(request: Request, pk: UUID) -> HttpResponse:
    """It also tells of a search that found nothing, which leaves no model."""
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if dataset.current is None:
        return redirect(dataset)
    earlier, result = _earlier(request)
    form = UnusualForm(request.POST or None, outline(dataset.current), dataset.roles, earlier)
    if form.is_valid() and form.params:
        return redirect(unusual.start(dataset, form.params, user=request.user, **form.roles))
    nothing = result["notes"] if result.get("flagged") == 0 else None
    return table_page(request, dataset, "rules/find_unusual.html", "find_unusual", form=form, nothing=nothing)


def show(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, RuleSet)
    rules, revision = page.content, page.revision
    summary = unusual.summary(revision)
    return page.render(
        "rules/unusual.html",
        "unusual",
        summary=summary,
        lines=[
            (group, worded(rule, rules.by_name))
            for group, rule in zip(summary.groups, rules.rules, strict=True)
        ],
        fidelity=rules.rules and _fidelity(page),
    )


def _fidelity(page: ModelPage[RuleSet]) -> dict[str, Any]:
    """A flag is yes or no, so two plain shares say more than the likeness of scores."""
    revision, provenance = page.revision, page.revision.provenance
    shown = fidelity_context(unusual.fidelity(revision), provenance, "rules", has_answers=False)["fidelity"]
    falls = rule_sets.waterfalls(page.content, revision.report)
    taken = [fall.so_far.at(len(page.content.rules) - 1) for fall in falls]
    caught, rate = ([percent(one[name]) for one in taken] for name in ("caught", "rate"))
    lead = _(
        "The rules take {caught} of the flagged rows, and {rate} of what they take is flagged ({sample})."
    )
    return shown | {
        "lead": lead.format(caught=caught[-1], rate=rate[-1], sample=provenance.sample),
        "likeness": [
            (_("Flagged rows that the rules take"), "", caught),
            (_("Taken rows that are flagged"), "", rate),
            shown["likeness"][0],
        ],
    }


def rows(request: Request, pk: UUID) -> HttpResponse:
    page, which = ModelPage.of(request, pk, RuleSet), request.GET.get("of", "flagged")
    table, positions = unusual.rows_of(page.revision, which)
    titles = {
        "flagged": _("Rows that the forest flags: {count:,}"),
        "missed": _("Flagged rows that no rule takes: {count:,}"),
        "extra": _("Rows that a rule takes and the forest does not flag: {count:,}"),
    }
    rules, title = page.content, titles.get(which, _("Rows of rule {number}: {count:,}"))
    return page.render(
        "rules/unusual_rows.html",
        "unusual",
        title=title.format(number=which, count=len(positions)),
        conditions=which not in titles and worded(rules.rules[int(which) - 1], rules.by_name),
        listing=page_of(table, positions, request.GET.get("page")),
    )


def _earlier(request: Request) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings of the model or job to start from, and the job's result."""
    if pk := request.GET.get("model"):
        revision = access.model(request.user, pk, kind=RuleSet.kind).latest
        return revision.setup if unusual.follows_forest(revision) else {}, {}
    if (pk := request.GET.get("job")) and (job := access.job(request.user, pk)).kind == unusual.KIND:
        return job.arguments, job.result
    return {}, {}


urlpatterns = [
    path("tables/<uuid:pk>/unusual/", find, name="find_unusual"),
    path("models/<uuid:pk>/unusual/", show, name="unusual"),
    path("models/<uuid:pk>/unusual/rows/", rows, name="unusual_rows"),
]
