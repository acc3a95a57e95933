from django import forms
from django.utils.translation import gettext_lazy as _

from trees.models import Comment
from trees.models.library import NAME_LENGTH

LIFETIMES = [(1, _("In a day")), (7, _("In a week")), (30, _("In 30 days"))]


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
        choices=[*LIFETIMES, (365, _("In a year")), (0, _("Never"))],
        coerce=int,
        initial=30,
    )
