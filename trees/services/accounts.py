"""The first account."""

from django.core import signing
from django.db import transaction
from django.utils.translation import gettext as _

from trees.models import Membership, Role, Team, User

_SIGNER_SALT = "rulewood.first-account"
_DAY = 24 * 3600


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
