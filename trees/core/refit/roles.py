"""What each column of another table is for, so that a refit does what the first fit did."""

from collections.abc import Collection

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _
from trees.core.data.population import mapping_in
from trees.core.data.role_edits import with_use
from trees.core.data.role_money import money_for
from trees.core.data.roles import Roles
from trees.core.data.table import Table
from trees.core.derive import with_derived
from trees.core.models.protocol import Model
from trees.core.scoring import check_columns


def roles_of(model: Model, others: Roles | None = None) -> Roles:
    """For a model that came without roles: what its file says, laid over the `others`."""
    target, features = model.target, model.features
    roles = others or Roles.of(target=target.name)
    if roles.target != target.name or roles.event not in (None, target.followed_class):
        roles = roles.replace(payoff={})  # it is for another event
    return roles.replace(
        target=target.name,
        **mapping_in(target.notation),
        special=roles.special | {f.name: f.special for f in features if f.special},
        ordered=roles.ordered | {f.name: f.order for f in features if f.order},
        direction=roles.direction | {f.name: f.direction for f in features if f.direction != "none"},
    )


def roles_on(table: Table, model: Model, roles: Roles, offered: Collection[str]) -> tuple[Roles, list[str]]:
    """With the same event and the same columns to learn from, and a note on those that the table lacks.

    The event is named, because by default it is the rarer class, which other rows could change.
    """
    _check_roles(table, roles)
    check_columns(model.used_features, with_derived(table, model.used_features))
    offered = {*offered, *(feature.name for feature in model.used_features)}
    present = {
        role: {name: value for name, value in getattr(roles, role).items() if name in table}
        for role in ("special", "ordered", "direction")
    }
    in_roles = roles.target, roles.weight, roles.split_by
    own = with_use(roles, table, (name for name in table.names if name in offered), used=True)
    own = with_use(
        own, table, (name for name in table.names if name not in (*offered, *in_roles)), used=False
    )
    own = own.replace(
        task="regression" if model.target.is_numeric else "classification",
        event=model.target.followed_class,
        order=[name for name in roles.order if name in table],
        **present,
    )
    fitted = money_for(table, own)
    notes = (
        []
        if fitted == own
        else [_("It lacks a column for the amount or the payoffs, so no money is summed on it.")]
    )
    if lacking := sorted(name for name in offered if name not in table and name not in _computed(model)):
        notes.append(
            _("The table lacks {names}, which the first fit could use.").format(names=listed(lacking))
        )
    return fitted, notes


def _computed(model: Model) -> set[str]:
    return {feature.name for feature in model.used_features if feature.notation.recipe}


def _check_roles(table: Table, roles: Roles) -> None:
    needed = (roles.target, roles.weight, roles.split_by, *roles.excluding_columns)
    if missing := [name for name in needed if name and name not in table]:
        message = _("The table lacks {names}, which the model’s target, weight, sample or exclusions need.")
        raise RulewoodError(message.format(names=listed(missing)))
