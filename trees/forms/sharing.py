from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from trees.models import Comment, Role, Team
from trees.models.library import NAME_LENGTH

_DAYS = [(1, _("In a day")), (7, _("In a week")), (30, _("In 30 days"))]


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
    days = forms.TypedChoiceField(label=_("Expires"), choices=_DAYS, coerce=int, initial=7)


class DescriptionForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    description = forms.CharField(
        label=_("Description"), max_length=2000, required=False, widget=forms.Textarea({"rows": 4})
    )


class CommentForm(forms.Form):
    text = Comment._meta.get_field("text").formfield(widget=forms.Textarea({"rows": 2}))


class LinkForm(forms.Form):
    title = forms.CharField(label=_("Title that readers see"), max_length=NAME_LENGTH)
    days = forms.TypedChoiceField(
        label=_("Expires"),
        choices=[*_DAYS, (365, _("In a year")), (0, _("Never"))],
        coerce=int,
        initial=30,
    )
