"""The edits on a scorecard's page. Each form's values are the arguments of one of `card_edits`."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from trees.core.base.errors import unknown
from trees.core.models.scorecard.model import MOST_POINTS, Scale, Scorecard
from trees.forms.settings import SettingsForm, initial_from
from trees.models import Revision
from trees.services.scorecard import card_edits


class AddForm(forms.Form):
    term = forms.CharField(label=_("Column"), strip=False)

    def __init__(self, data: Any, card: Scorecard) -> None:
        super().__init__(data)
        self.card = card


class TermForm(AddForm):
    """About a term that the card has."""

    def clean_term(self) -> str:
        if (title := self.cleaned_data["term"]) not in self.card.points:
            raise forms.ValidationError(str(unknown("column", title, self.card.points)))
        return title


class PointsForm(TermForm):
    bin = forms.IntegerField(min_value=0)
    points = forms.IntegerField(label=_("Points"), min_value=-MOST_POINTS, max_value=MOST_POINTS)


class ReasonForm(TermForm):
    text = forms.CharField(label=_("Reason"), required=False)


class ScaleForm(SettingsForm):
    def __init__(self, data: Any, card: Scorecard) -> None:
        super().__init__(data, initial=initial_from(card.scale.model_dump()))
        self.add_settings(Scale)

    def clean(self) -> dict[str, Any]:
        return {"scale": self.settings(Scale)}


EDITS: dict[str, tuple[Callable[[Any, Scorecard], forms.Form], Callable[..., Revision]]] = {
    "points": (PointsForm, card_edits.type_points),
    "untype": (TermForm, card_edits.untype),
    "reason": (ReasonForm, card_edits.reword),
    "scale": (ScaleForm, card_edits.rescale),
    "drop": (TermForm, card_edits.drop),
    "add": (AddForm, card_edits.add),
}
