"""A RulewoodError that a view does not handle becomes a plain answer, never a server error."""

import sys
from typing import cast

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from trees import access
from trees.core.base.errors import RulewoodError
from trees.http import API_PREFIX, by_script, status_of
from trees.models import Role, User
from trees.storage import disk


class MistakesMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, access.InTrash):
            may_edit = access.may(cast(User, request.user), error.item.team, Role.EDITOR)
            context = {"item": error.item, "team": error.item.team, "may_edit": may_edit}
            return render(request, "library/in_trash.html", context, status=404)
        return _explained(request, error)


def server_error(request: HttpRequest) -> HttpResponse:
    """A full disk can also be met outside any view, as when an upload is unpacked."""
    return _explained(request, sys.exception()) or defaults.server_error(request)


def _explained(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if disk.is_full(error):
        disk.spend_reserve()
        error = disk.Full()
    return refusal(request, error) if isinstance(error, RulewoodError) else None


def refusal(request: HttpRequest, error: RulewoodError) -> HttpResponse:
    if by_script(request) or request.path.startswith(API_PREFIX):
        return JsonResponse({"error": str(error)}, status=status_of(error))
    return render(request, "mistake.html", {"message": str(error)}, status=status_of(error))
