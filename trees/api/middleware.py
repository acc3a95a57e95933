"""Errors that arise before a route is reached, or that no route expects, in the API's one shape."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _

from trees.http import API_PREFIX

View = Callable[[HttpRequest], HttpResponse]


def refusal(status: int, message: str, **more: object) -> JsonResponse:
    return JsonResponse({"error": message, **more}, status=status, json_dumps_params={"ensure_ascii": False})


def json_errors(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_error = response.status_code >= 400 and f"{request.path}/".startswith(API_PREFIX)
        if is_error and not response["Content-Type"].startswith("application/json"):
            response.content = refusal(response.status_code, _cause(request, response)).content
            response["Content-Type"], response["Content-Length"] = "application/json", len(response.content)
        return response

    return middleware


def _cause(request: HttpRequest, response: HttpResponse) -> str:
    match response.status_code:
        case 404:
            return _("The API has no route {path}. /api/docs lists them all.").format(path=request.path)
        case 405:
            message = _("This route takes {allowed}, not {method}.")
            return message.format(allowed=response["Allow"], method=request.method)
        case 500:
            return _("Something went wrong in Rulewood. The server's log has the details.")
    return _("The server refused this request: {reason}.").format(reason=response.reason_phrase)
