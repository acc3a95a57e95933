"""A team and its members."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from trees.forms.library.sharing import LIFETIMES
from trees.models import Role, Team


def _role(**more: Any) -> forms.Field:
    return forms.TypedChoiceField(
        label=_("Role"), choices=Role.choices, coerce=lambda n: Role(int(n)), **more
    )


class TeamForm(forms.Form):
    name = Team._meta.get_field("name").formfield(label=_("Team name"))


class RoleForm(forms.Form):
    role = _role()


class InvitationForm(forms.Form):
    note = forms.CharField(
        label=_("For whom"), max_length=100, required=False, help_text=_("A note for you.")
    )
    role = _role(initial=Role.EDITOR)
    days = forms.TypedChoiceField(label=_("Expires"), choices=LIFETIMES, coerce=int, initial=7)
