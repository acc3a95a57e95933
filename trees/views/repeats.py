"""A form that is sent again, by a double click, a reload or Back, gets its first answer and does nothing.

Django masks the CSRF token afresh for every page that it draws. The same token with the same fields is
therefore the same action from the same page, and no form or view need do anything to be covered.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils.crypto import salted_hmac

from trees.http import INTERRUPTED
from trees.models import Action, User
from trees.services.accounts import actions
from trees.services.jobs import TooMany
from trees.views.accounts import way_in
from trees.views.mistakes import refusal

_CLAIMED = "rulewood.action"

View = TypeVar("View", bound=Callable[..., Any])


def repeatable(view: View) -> View:
    """For a POST that stores nothing, or that must really be done each time."""
    view.repeatable = True  # type: ignore[attr-defined]
    return view


class RepeatsMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = None  # and stays so if the request is handed to the process of large pages
        try:
            response = self.get_response(request)
            return response
        finally:
            if claimed := request.META.pop(_CLAIMED, None):
                with suppress(OperationalError):
                    _settle(request, response, *claimed)

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        is_exempt = getattr(view, "repeatable", False) or getattr(view, "csrf_exempt", False)
        if request.method != "POST" or is_exempt or not (token := _page_token(request)):
            return None
        key, browser = _key(request, token), _hashed(request.META.get("CSRF_COOKIE", ""))
        try:
            action = actions.claim(key, browser, take_over=INTERRUPTED in request.META)
        except TooMany as error:
            return refusal(request, error)
        except OperationalError:  # on a full disk, deleting must still work
            return None
        if action.answer:
            return _again(request, action)
        if request.user.is_authenticated or not getattr(view, "login_required", True):
            request.META[_CLAIMED] = action, request.session.session_key
        else:
            actions.release(action)
        return None


def _page_token(request: HttpRequest) -> str | None:
    """A program that sends the bare cookie does not tell one page from another."""
    token = request.POST.get("csrfmiddlewaretoken") or request.headers.get("X-CSRFToken")
    return None if token == request.META.get("CSRF_COOKIE") else token


def _key(request: HttpRequest, token: str) -> str:
    files = [(name, _described(file)) for name, file in request.FILES.items()]
    return _hashed(json.dumps([token, request.get_full_path(), [*request.POST.lists()], files]))


def _described(upload: Any) -> tuple[str, str]:
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    upload.seek(0)
    return upload.name, digest.hexdigest()


def _hashed(text: str) -> str:
    return salted_hmac("rulewood.action", text, algorithm="sha256").hexdigest()


def _settle(
    request: HttpRequest, response: HttpResponse | None, action: Action, session_key: str | None
) -> None:
    """A view that has changed something redirects or answers a script. A page is a mistake or a preview."""
    if isinstance(response, HttpResponseRedirect):
        answer = {"redirect": response.url}
    elif isinstance(response, JsonResponse) and response.status_code == 200:
        answer = {"json": json.loads(response.content)}
    else:
        actions.release(action)
        return
    is_new_session = request.user.is_authenticated and request.session.session_key != session_key
    actions.finish(action, answer, signed_in=cast(User, request.user) if is_new_session else None)


def _again(request: HttpRequest, action: Action) -> HttpResponse:
    answer: Any = action.answer
    if user := actions.just_signed_in(action):
        way_in.sign_in(request, user)
    return JsonResponse(answer["json"]) if "json" in answer else HttpResponseRedirect(answer["redirect"])
