"""The one-time link by which someone came in. It is used up, but Back leads to it."""

from django.contrib.auth import login
from django.http import HttpRequest

from trees.models import User
from trees.models.sharing import digest_of


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    remember(request)


def remember(request: HttpRequest) -> None:
    request.session["way_in"] = digest_of(request.path)


def was_here(request: HttpRequest) -> bool:
    return request.session.get("way_in") == digest_of(request.path)
