"""Choosing the rows to refit on, and a file to append."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import Http404
from django.utils.translation import gettext_lazy

from trees import access
from trees.core.base.i18n import _
from trees.models import Dataset, Revision
from trees.services.tables import versions


class AppendForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("A file with more rows"))


class RefitForm(forms.Form):
    """`on` is a table's id, or "id:version". When valid, it has that `dataset` and `version`."""

    dataset: Dataset
    version: int | None

    on = forms.CharField(label=gettext_lazy("Refit on"), widget=forms.Select)
    cuts = forms.ChoiceField(choices=[("keep", ""), ("search", "")], initial="keep")

    def __init__(self, data: Any, revision: Revision) -> None:
        super().__init__(data)
        self.team = revision.model.team
        self.fields["on"].widget.choices = self._choices(revision)

    def clean_on(self) -> str:
        pk, _colon, number = self.cleaned_data["on"].partition(":")
        try:
            self.dataset = self.team.datasets.get(pk=UUID(pk))
            self.version = int(number) if number else None
        except (ValueError, Dataset.DoesNotExist):
            raise Http404 from None
        return self.cleaned_data["on"]

    def _choices(self, revision: Revision) -> list[tuple[str, list[tuple[str, str]]]]:
        """Its own table's versions, the latest first, and then the team's other tables."""
        tables, own = access.datasets(self.team).exclude(current=None), revision.snapshot
        home = tables.filter(pk=own.dataset_id).first() if own else None
        others = [(str(one.pk), one.name) for one in tables if one != home]
        choices = [(_("Other tables") if home else _("Tables"), others)] if others else []
        if own and home and home.current:
            label = _("Version {number}: {rows:,} rows, up to {file}")
            named = [
                (
                    f"{home.pk}:{line.number}",
                    label.format(number=line.number, rows=line.rows, file=line.filename),
                )
                for line in reversed(versions.lines_of(home.current))
            ]
            choices.insert(0, (home.name, named))
        return choices
