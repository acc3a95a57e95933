"""What happens to a page's request after its sign-in has ended, or has been renewed in another tab.

Nothing is done and nothing is lost. A script is answered 401, asks for the password in a dialog, and tries
again (static/js/server.js). A form comes back as a page that holds its fields and does the same.
"""

from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views import csrf

from trees.http import by_script

_TOKEN = "csrfmiddlewaretoken"


class SignInMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if by_script(request) or (request.method == "POST" and _TOKEN in request.POST):
            return _held(request)
        return super().handle_no_permission(request, view_func)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Only a page of our own is given another token. Another site's request is refused as usual."""
    own = (f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS)
    return _held(request) if request.headers.get("Origin") in own else csrf.csrf_failure(request, reason)


def _held(request: HttpRequest) -> HttpResponse:
    if by_script(request):
        error = _("Your sign-in has ended, so this was not done.")
        return JsonResponse(
            {"error": error, "token": get_token(request), "user": request.user.get_username()}, status=401
        )
    if request.path == reverse("logout") and not request.user.is_authenticated:
        return redirect("login")
    if any("password" in name for name in request.POST):  # which must not be written into a page
        return _without_password(request)
    fields = [(name, value) for name, values in request.POST.lists() for value in values if name != _TOKEN]
    files = [(name, getattr(file, "name", "")) for name, file in request.FILES.items()]
    return render(request, "accounts/held.html", {"fields": fields, "files": files}, status=401)


def _without_password(request: HttpRequest) -> HttpResponse:
    if getattr(request.resolver_match and request.resolver_match.func, "login_required", True):
        return redirect(request.path) if request.user.is_authenticated else redirect_to_login(request.path)
    # A form for signing in or up, which someone who is signed in has already sent once.
    return redirect("home" if request.user.is_authenticated else request.get_full_path())
