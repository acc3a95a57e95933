from typing import Any

from django import forms
from django.http import Http404

from trees import access
from trees.models import Team


class TableChoice(forms.ModelChoiceField):
    """One of a team's tables that has been read. Another team's is not found, as it would be in a URL."""

    def __init__(self, team: Team, *, but: Any = None, **options: Any) -> None:
        super().__init__(access.datasets(team).exclude(current=None).exclude(pk=but), **options)
        self.team = team

    def to_python(self, value: Any) -> Any:
        try:
            return super().to_python(value)
        except forms.ValidationError:
            if not self.team.datasets.filter(pk=value).exists():
                raise Http404 from None
            raise
