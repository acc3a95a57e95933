"""Showing a new token or invitation link on a page that can be reloaded, without storing the secret.

It is computed from a random word in the page's address and from the browser's own CSRF cookie, which the
server does not keep either. So only that browser can show it again, and only for a while.
"""

from base64 import urlsafe_b64encode
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils import timezone
from django.utils.crypto import salted_hmac

from trees.models.sharing import digest_of, new_secret

_SHOWN_FOR = timedelta(minutes=10)


def make(request: HttpRequest, prefix: str = "") -> tuple[str, str]:
    """A secret, and the query that makes its page show it."""
    word = new_secret()
    return prefix + _computed(request, word), f"?made={word}"


def just_made(request: HttpRequest, among: QuerySet[Any], prefix: str = "") -> str | None:
    if "made" not in request.GET:
        return None
    secret = prefix + _computed(request, request.GET["made"])
    recent = among.filter(digest=digest_of(secret), created_at__gt=timezone.now() - _SHOWN_FOR)
    return secret if recent.exists() else None


def _computed(request: HttpRequest, word: str) -> str:
    get_token(request)  # sets the cookie if there is none
    mixed = salted_hmac("rulewood.new-secret", f"{request.META['CSRF_COOKIE']} {word}", algorithm="sha256")
    return urlsafe_b64encode(mixed.digest()).decode().rstrip("=")
