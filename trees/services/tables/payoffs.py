"""Setting a table's Amount and payoff table, and what they come to over all its rows."""

from typing import Any

from django.db import transaction

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.roles import Roles
from trees.core.stats.money import overview
from trees.core.validation import Validation
from trees.models import User
from trees.services.library import changes
from trees.services.library.source import Source
from trees.services.money import Ledger
from trees.services.tables.profiles import TableProfile
from trees.services.tables.roles import set_roles


def ledger_of(profile: TableProfile, roles: Roles) -> Ledger:
    """Over all the rows that a model could use."""
    source = Source(profile.snapshot, roles.without_money, Validation.of(validation="none"))
    return Ledger(source, roles)


def totals(profile: TableProfile, roles: Roles) -> dict[str, Any]:
    """Raises what a fit with these roles would."""
    ledger = ledger_of(profile, roles)
    if roles.payoff and not ledger.has_events:
        message = _("Payoffs need an event, and “{target}” has none. Choose an event class in the roles.")
        raise RulewoodError(message.format(target=roles.target))
    return overview(ledger.parts.training) | {"notes": ledger.notes}


def save(profile: TableProfile, roles: Roles, *, user: User) -> None:
    totals(profile, roles)
    with transaction.atomic():
        set_roles(profile.dataset, roles)
        changes.record(profile.dataset, _("Changed the amount or the payoffs"), user=user)
