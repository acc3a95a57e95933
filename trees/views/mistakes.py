"""A RulewoodError that a view does not handle becomes a plain answer, never a server error."""

from typing import cast

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from trees import access
from trees.core.base.errors import RulewoodError
from trees.http import status_of
from trees.models import Role, User


class MistakesMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, access.InTrash):
            may_edit = access.may(cast(User, request.user), error.item.team, Role.EDITOR)
            context = {"item": error.item, "team": error.item.team, "may_edit": may_edit}
            return render(request, "library/in_trash.html", context, status=404)
        if not isinstance(error, RulewoodError):
            return None
        if request.headers.get("Accept") == "application/json" or "HX-Request" in request.headers:
            return JsonResponse({"error": str(error)}, status=status_of(error))
        return render(request, "mistake.html", {"message": str(error)}, status=status_of(error))
