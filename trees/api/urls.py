"""The API as a whole: its routes, its reference page, and its one shape of error."""

from collections.abc import Callable
from functools import wraps
from math import ceil
from typing import Any, cast

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, Throttled, ValidationError
from ninja.parser import Parser
from pydantic_core import from_json

from trees.api import (
    auth,
    bins,
    deliver,
    edits,
    guides,
    jobs,
    learning,
    models,
    money,
    monitor,
    refit,
    rules,
    scorecards,
    segments,
    sharing,
    soft_cuts,
    swap,
    tables,
    trade_offs,
    unusual,
)
from trees.api.middleware import refusal
from trees.core.base.errors import RulewoodError
from trees.core.ingest import Question
from trees.http import status_of

_PARSED = "rulewood.parsed"


class _LocalSwagger(Swagger):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        options = self.settings | {"url": self.get_openapi_url(api, kwargs), "validatorUrl": None}
        return render(request, "api.html", {"options": options})


class _StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        request.META[_PARSED] = True
        return from_json(request.body)  # unlike Python's reader, it lets no broken Unicode in


def _without_unread_json(view: Callable[..., Any]) -> Callable[..., Any]:
    """A route that reads only a form or a query would answer as if the JSON had asked for its defaults."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        is_unread = request.content_type == "application/json" and _PARSED not in request.META
        if is_unread and request.body.strip(b"{} \r\n"):
            raise RulewoodError(_("This route takes no JSON. /api/docs lists its form fields and its query."))
        return view(request, **arguments)

    return checked


api = NinjaAPI(
    title="Rulewood API",
    version="1",
    description="Make a token under *API tokens* in the account menu, then press *Authorize*.",
    urls_namespace="api",
    docs=_LocalSwagger(),
    parser=_StrictParser(),
    auth=auth.reader,
    throttle=auth.throttle,
)
api.add_decorator(_without_unread_json)
for module in (
    tables,
    learning,
    jobs,
    models,
    edits,
    rules,
    bins,
    scorecards,
    money,
    trade_offs,
    swap,
    deliver,
    segments,
    sharing,
    monitor,
    refit,
    soft_cuts,
    unusual,
    guides,
):
    api.add_router("", module.router)


def _refusal(error: Exception) -> tuple[int, str]:
    match error:
        case RulewoodError():
            return status_of(error), str(error)
        case ValidationError(errors=[first, *_others]):
            place = ".".join(str(part) for part in first["loc"] if part not in ("body", "asked", "options"))
            return 400, f"{place or 'body'}: {first['msg'].removeprefix('Value error, ')}"
        case RequestDataTooBig() | HttpError(__cause__=RequestDataTooBig()):
            return 413, _("The request is over 2.5 MB. Send fewer rows, or send them as a file.")
        case HttpError(status_code=401):
            return 401, _("Send a valid token in the header “Authorization: Bearer TOKEN”.")
        case HttpError(__cause__=ValueError() as cause):
            return 400, _("The body is not JSON: {cause}.").format(cause=cause)
        case HttpError():
            return error.status_code, str(error)
        case PermissionDenied():
            return 403, _("Your role in this team does not allow that.")
    return 404, _("There is no such thing in your teams.")


def _refuse(request: HttpRequest, error: Any) -> HttpResponse:
    status, message = _refusal(error)
    more = {"questions": error.to_json()} if isinstance(error, Question) else {}
    response = refusal(status, message, **more)
    if isinstance(error, Throttled):
        response["Retry-After"] = ceil(error.wait or 1)
    elif status == 429:
        response["Retry-After"] = 5
    return response


for kind in (
    RulewoodError,
    ValidationError,
    RequestDataTooBig,
    HttpError,
    AuthenticationError,
    PermissionDenied,
    Http404,
):
    api.add_exception_handler(kind, _refuse)

_routes = api.urls
urlpatterns = [path("api/", _routes)]
for route in _routes[0]:
    # The token is checked instead, and the reference holds no data.
    login_not_required(cast(URLPattern, route).callback)
