"""The first account, and API tokens."""

from datetime import timedelta

from django.core import signing
from django.db import transaction
from django.utils import timezone

from trees.core.base.i18n import _
from trees.models import Membership, Role, Team, Token, User
from trees.models.sharing import digest_of, new_secret
from trees.storage import disk

TOKEN_PREFIX = "rw_"
_SIGNER_SALT = "rulewood.first-account"
_DAY = 24 * 3600
_NOTE_USE_EVERY = timedelta(minutes=1)  # so that reading through the API seldom writes


def setup_token() -> str | None:
    """For a link that works for a day, and only while there is no account."""
    return None if User.objects.exists() else signing.dumps("setup", salt=_SIGNER_SALT)


def setup_allowed(token: str) -> bool:
    try:
        signing.loads(token, salt=_SIGNER_SALT, max_age=_DAY)
    except signing.BadSignature:
        return False
    return not User.objects.exists()


@transaction.atomic
def create_team(*, owner: User, name: str = "") -> Team:
    team = Team.objects.create(name=name or _("{user}’s team").format(user=owner.get_username()[:80]))
    Membership.objects.create(team=team, user=owner, role=Role.OWNER)
    return team


def create_token(*, user: User, name: str, can_write: bool, secret: str = "") -> str:
    """Gives the secret, which is stored nowhere."""
    secret = secret or TOKEN_PREFIX + new_secret()
    Token.objects.create(
        user=user, name=name, can_write=can_write, digest=digest_of(secret), ending=secret[-4:]
    )
    return secret


def token_for(secret: str) -> Token | None:
    found = Token.objects.filter(digest=digest_of(secret), user__is_active=True)
    token, now = found.select_related("user").first(), timezone.now()
    if token and (token.used_at is None or now - token.used_at > _NOTE_USE_EVERY):
        with disk.unless_full():
            found.update(used_at=now)
    return token
