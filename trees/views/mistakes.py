"""A RulewoodError that a view does not handle becomes a plain answer, never a server error."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from trees.core.errors import RulewoodError
from trees.services.revisions import Outdated


class MistakesMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, RulewoodError):
            return None
        status = 409 if isinstance(error, Outdated) else 400
        if request.headers.get("Accept") == "application/json" or "HX-Request" in request.headers:
            return JsonResponse({"error": str(error)}, status=status)
        return render(request, "mistake.html", {"message": str(error)}, status=status)
