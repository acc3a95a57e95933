"""Doing each of a browser's actions once, however often it is sent.

Only the latest is remembered: after any other action, sending an earlier one again is meant.
"""

import time
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from trees.core.base.i18n import _
from trees.models import Action, User
from trees.services.jobs import TooMany

_REMEMBERED = timedelta(days=1)
_ABANDONED = timedelta(minutes=2)  # the server must have stopped in the middle of it
_JUST_NOW = timedelta(minutes=1)
_LONGEST_WAIT = 20  # seconds


def claim(key: str, browser: str, *, take_over: bool = False) -> Action:
    """A new action for the caller to do, or else the same one done, with its `answer`."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < deadline:
        action, is_new = Action.objects.get_or_create(key=key, defaults={"browser": browser})
        if is_new or take_over or action.answer:
            return action
        if timezone.now() - action.started_at > _ABANDONED:
            Action.objects.filter(key=key, started_at=action.started_at).delete()
        time.sleep(0.05)
    raise TooMany(_("This was sent twice, and the first is still being done. Look again in a moment."))


def finish(action: Action, answer: dict[str, Any], *, signed_in: User | None) -> None:
    auth_hash = signed_in.get_session_auth_hash() if signed_in else ""
    Action.objects.filter(pk=action.pk).update(answer=answer, user=signed_in, auth_hash=auth_hash)
    earlier = Q(browser=action.browser, answer__isnull=False) & ~Q(pk=action.pk)
    Action.objects.filter(earlier | Q(started_at__lt=timezone.now() - _REMEMBERED)).delete()


def release(action: Action) -> None:
    """It changed nothing, so it may be tried again."""
    Action.objects.filter(pk=action.pk).delete()


def just_signed_in(action: Action) -> User | None:
    """A browser that sends a form twice drops the first answer, and with it the cookie of a new sign-in."""
    user = action.user
    is_recent = timezone.now() - action.started_at < _JUST_NOW
    return user if user and is_recent and user.get_session_auth_hash() == action.auth_hash else None
