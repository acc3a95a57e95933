"""Forms that make a scorecard."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from trees.core.models.bins.model import BinSet
from trees.core.scorecard.params import CardParams, ClassicParams
from trees.core.scorecard.points import target_fault
from trees.forms.guides.choosing import GuidedForm
from trees.forms.settings import SettingsForm, initial_from
from trees.forms.tables.source import COLUMNS, VALIDATION
from trees.models.library import NAME_LENGTH


class CardForm(GuidedForm):
    params: CardParams
    sections = (COLUMNS, VALIDATION, (_("The search in detail"), "random_state"))

    name = forms.CharField(label=_("Name"), required=False, max_length=NAME_LENGTH)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.add_settings(CardParams)
        self.without_folds()

    @property
    def fault(self) -> str:
        return target_fault(self.outcome) if self.outcome else ""

    def is_valid(self) -> bool:
        return super().is_valid() and not self.fault

    def clean(self) -> None:
        super().clean()
        if params := self.settings(CardParams):
            self.params = params


class ClassicForm(SettingsForm):
    params: ClassicParams

    name = forms.CharField(label=_("Name"), required=False, max_length=NAME_LENGTH)

    def __init__(self, data: Any, bins: BinSet, earlier: dict[str, Any]) -> None:
        super().__init__(data, initial=initial_from(earlier))
        titles = [(term.title, term.title) for term in bins.decisions()]
        for name in ("forced", "barred"):
            self.fields[name] = forms.MultipleChoiceField(choices=titles, required=False)
        self.add_settings(ClassicParams)

    def clean(self) -> None:
        if params := self.settings(ClassicParams):
            self.params = params
