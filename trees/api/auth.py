from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from ninja.security import HttpBearer
from ninja.throttling import UserRateThrottle

from trees.models import Token
from trees.services.accounts import users


class Bearer(HttpBearer):
    """A personal token. A browser's session never counts, so no other site can call the API with one."""

    def __init__(self, *, writes: bool) -> None:
        super().__init__()
        self.writes = writes

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        if (found := users.token_for(token)) is None:
            return None
        if self.writes and not found.can_write:
            raise HttpError(403, _("This token is read-only."))
        request.user = found.user
        return found


reader, writer = Bearer(writes=False), Bearer(writes=True)
throttle = UserRateThrottle(f"{settings.API_RATE}/m")
