"""The head of a table's page: what to predict, and the four goals."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from trees.core.base.errors import RulewoodError
from trees.core.data.features import Kind
from trees.core.data.role_edits import with_target
from trees.core.ingest import Report
from trees.core.rulesets.purposes import likely_purpose
from trees.forms.checked import checked
from trees.forms.tables.goals import GoalForm
from trees.http import Request
from trees.services.tables import goals
from trees.services.tables.profiles import TableProfile
from trees.services.tables.roles import change_roles
from trees.storage import bounds
from trees.views.tables.loading import once_read

_TEXTBOOK_ROWS = 200  # a table no larger may well be a lesson's
_MOST_EVENTS = 50  # classes that are offered here; Roles offers them all


def offered(profile: TableProfile) -> dict[str, Any]:
    """What tables/goals.html needs. A large table is not opened for it, and its faults show on a click."""
    roles = profile.roles
    targets = [
        c.name for c in profile.outline if c.kind not in (Kind.DATE, Kind.TEXT) or c.name == roles.target
    ]
    shown: dict[str, Any] = {"targets": targets, "purpose": likely_purpose(roles)}
    if not profile.dataset.roles:
        return shown | {"reading_notes": _reading_notes(profile)}
    if not bounds.is_small(bounds.of_table(profile.snapshot)):
        return shown
    try:
        answers = goals.answers_of(profile)
    except RulewoodError as error:
        return shown | {"problem": str(error)}
    target = answers.target
    events = target.classes if 1 < len(target.classes) <= _MOST_EVENTS and not roles.event_when else ()
    return shown | {
        "faults": goals.faults(answers),
        "events": events,
        "event": target.followed_class,
        "for_teaching": target.classes and len(answers) <= _TEXTBOOK_ROWS,
    }


def _reading_notes(profile: TableProfile) -> list[str]:
    """Without those on identifiers, since the table of columns below says why each is left out."""
    report = Report.model_validate(profile.snapshot.report)
    columns = [column for column in report.columns if column.type is not Kind.TEXT]
    return report.model_copy(update={"columns": columns}).notes


@require_POST
@once_read
def choose_target(request: Request, profile: TableProfile) -> HttpResponse:
    """An event that comes with a new target is one of the old target's, and is dropped."""
    roles = with_target(profile.roles, profile.outline[request.POST.get("target", "")].name)
    if roles.target == profile.roles.target and "event" in request.POST:
        event = request.POST["event"]
        roles = roles.replace(event=event if event in profile.answers().target.classes else None)
    change_roles(profile.dataset, roles, user=request.user)
    return redirect(profile.dataset)


@require_POST
@once_read
def start(request: Request, profile: TableProfile) -> HttpResponse:
    asked = checked(GoalForm(request.POST))
    if not profile.dataset.roles:
        return redirect(profile.dataset)
    try:
        return redirect(goals.start(profile=profile, user=request.user, **asked))
    except RulewoodError as error:
        messages.warning(request, str(error))
        return redirect(profile.dataset)


urlpatterns = [
    path("tables/<uuid:pk>/predict/", choose_target, name="choose_target"),
    path("tables/<uuid:pk>/goal/", start, name="start_goal"),
]
