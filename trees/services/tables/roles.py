"""A table's roles. They change only when an analyst asks, or for as long as a reading lacks their column."""

from collections.abc import Iterable

from django.db import transaction

from trees.core.base.i18n import _
from trees.core.data import role_choices
from trees.core.data.roles import Roles, likely_target
from trees.core.data.table import Table
from trees.models import Dataset, SavedModel, User
from trees.services.library import changes


def set_roles(dataset: Dataset, roles: Roles) -> None:
    before, dataset.roles = dataset.roles, roles.model_dump(mode="json")
    if dataset.role_choices:
        dataset.role_choices = role_choices.after_edit(dataset.role_choices, before, dataset.roles)
    dataset.save(update_fields=["roles", "role_choices", "updated_at"])


@transaction.atomic
def change_roles(dataset: Dataset, roles: Roles, *, user: User) -> None:
    set_roles(dataset, roles)
    changes.record(dataset, _("Changed the roles"), user=user)


def note_screened_out(dataset: Dataset, names: Iterable[str]) -> None:
    """A model without these is marked, if it is tested on rows that the screening used."""
    dataset.screened_out = sorted({*dataset.screened_out, *names})
    dataset.save(update_fields=["screened_out"])


def follow_columns(dataset: Dataset, table: Table) -> None:
    """Give the dataset, unsaved, the roles that these columns can have, and remember the others."""
    choices = dataset.role_choices or role_choices.choices_in(dataset.roles)
    dataset.roles, kept = role_choices.fitted_to(table, choices)
    dataset.role_choices = kept if role_choices.waiting(kept, dataset.roles) else []


def awaited_columns(dataset: Dataset) -> list[str]:
    """Those with a role that the present reading cannot give them."""
    waiting = role_choices.waiting(dataset.role_choices, dataset.roles)
    return [*dict.fromkeys(map(role_choices.column_of, waiting))]


def guessed_target(dataset: Dataset, table: Table) -> str:
    """For a table without roles: what its latest model predicts, or else what looks like a target."""
    models = SavedModel.objects.filter(snapshot__dataset=dataset).order_by("-created_at")
    latest = models.values_list("setup", flat=True).first() or {}
    name = latest.get("roles", {}).get("target")
    return name if name in table else likely_target(table)
