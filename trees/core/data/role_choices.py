"""Roles that outlast a reading in which their column is missing.

A *choice* is the least that an analyst can say in Roles, such as `{"weight": "w"}` or
`{"special": {"age": [-1]}}`. A table's roles are those of its choices that its present columns can have. The
others wait. Apart from the target's and the payoff table, every field of Roles is a column's name, a list of
names, or a dict by name, so a new field needs nothing here but perhaps a line in `_KINDS`.

The population never waits. Fits would quietly take other rows without it, so they say what it lacks instead.
"""

from typing import Any

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.role_money import money_for
from trees.core.data.roles import MAPPING, MONEY, Roles, likely_target, with_orders
from trees.core.data.table import Table
from trees.core.data.targets import target_of

Choice = dict[str, Any]
Stored = dict[str, Any]  # Roles as JSON

PER_COLUMN = tuple(
    name
    for name, field in Roles.model_fields.items()
    if isinstance(field.default, dict | tuple) and name not in MONEY
)
_OF_TARGET = ("target", "task", "event")
_KINDS = {
    "weight": {Kind.NUMBER},
    "amount": {Kind.NUMBER},
    "special": {Kind.NUMBER},
    "ordered": {Kind.CATEGORY, Kind.TEXT},
}  # for the roles that not every column can have


def choices_in(roles: Stored) -> list[Choice]:
    if not roles:
        return []
    roles = Roles.of(**roles).model_dump(mode="json")
    choices = [{role: roles.pop(role) for role in _OF_TARGET}]
    choices[0] |= {role: text for role in MAPPING if (text := roles.pop(role))}
    if exclusions := roles.pop("exclusions"):
        choices.append({"exclusions": exclusions})
    if payoff := roles.pop("payoff"):  # half a payoff table would give wrong profits
        choices.append({"payoff": payoff})
    for role, value in roles.items():
        if isinstance(value, dict):
            choices += [{role: {name: setting}} for name, setting in value.items()]
        elif isinstance(value, list):
            choices += [{role: [name]} for name in value]
        elif value is not None:
            choices.append({role: value})
    return choices


def column_of(choice: Choice) -> str:
    if "payoff" in choice:
        return _("Payoff table")
    value = choice[_role_of(choice)]
    return value if isinstance(value, str) else next(iter(value))


def waiting(choices: list[Choice], roles: Stored) -> list[Choice]:
    """The choices that these roles do not hold."""
    held = choices_in(roles)
    return [choice for choice in choices if choice not in held]


def fitted_to(table: Table, choices: list[Choice]) -> tuple[Stored, list[Choice]]:
    """The roles for these columns, and the choices to remember. The earlier of two choices overrules."""
    if not choices:
        return {}, []
    roles: Stored = {}
    kept = []
    for choice in sorted(
        choices, key=lambda choice: ("target" not in choice, "direction" in choice or "payoff" in choice)
    ):
        if "exclusions" in choice:
            kept.append(choice)
            roles |= choice
        elif not _fits(choice, table) or not _has_its_order(choice, table, roles):
            kept.append(choice)
        elif not _is_overruled(choice, roles):
            kept.append(choice)
            _add(choice, roles)
    if "target" not in roles:
        targets = (choice["target"] for choice in choices if "target" in choice)
        stand_in = next((name for name in targets if name in table), None) or likely_target(table)
        roles = {role: value for role, value in roles.items() if value != stand_in} | {"target": stand_in}
    return Roles.of(**roles).model_dump(mode="json"), kept


def after_edit(choices: list[Choice], before: Stored, after: Stored) -> list[Choice]:
    """Those that wait go on waiting. A target that only stood in, and was left so, is still no choice."""
    stand_ins = [choice for choice in choices_in(before) if choice not in choices]
    made = [choice for choice in choices_in(after) if choice not in stand_ins]
    return made + [choice for choice in waiting(choices, before) if choice not in made]


def _role_of(choice: Choice) -> str:
    return "target" if "target" in choice else next(iter(choice))


def _fits(choice: Choice, table: Table) -> bool:
    role, name = _role_of(choice), column_of(choice)
    if role == "payoff":
        return True
    if name not in table or table[name].kind not in _KINDS.get(role, Kind):
        return False
    if role == "target" and "event_when" not in choice:
        answers = table[name]
        try:
            target_of(answers.take(~answers.blank), choice["task"], choice["event"])
        except RulewoodError:
            return choice["task"] == "auto" and choice["event"] is None
    return True


def _has_its_order(choice: Choice, table: Table, roles: Stored) -> bool:
    """An order needs its categories, a direction needs an order, and a payoff its columns with theirs."""
    if "payoff" in choice:
        return bool(money_for(table, Roles.of(target="", ordered=roles.get("ordered", {}), **choice)).payoff)
    if _role_of(choice) not in ("ordered", "direction"):
        return True
    try:
        own = Roles.of(**{"target": "", "ordered": roles.get("ordered", {})} | choice)
        with_orders(table.select([column_of(choice)]), own)
    except RulewoodError:
        return False
    return True


def _is_overruled(choice: Choice, roles: Stored) -> bool:
    role, name = _role_of(choice), column_of(choice)
    if role in PER_COLUMN:
        return name in roles.get(role, ())
    return role in roles or (name == roles.get("target") and role not in MONEY)


def _add(choice: Choice, roles: Stored) -> None:
    for role, value in choice.items():
        if isinstance(value, dict):
            roles.setdefault(role, {}).update(value)
        elif isinstance(value, list):
            roles.setdefault(role, []).extend(value)
        else:
            roles[role] = value
