"""Answering which column is behind each of a model's features."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.guide.outside.inputs import Match, check_match, codes_in
from trees.core.guide.outside.matching import Proposal
from trees.services.guides.choices import Answers
from trees.services.guides.matching import Pairing

_NO_COLUMN, _PREFIX = "blank", "column:"
_WAYS = {
    "plain": gettext_lazy("As it is"),
    "codes": gettext_lazy("By codes"),
    "category": gettext_lazy("1 for one category"),
}
MOST_OUTPUTS_SHOWN = 20


class GuideFileForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("Model file"))


class MatchingForm(forms.Form):
    """For the features that are `shown`. Its fields are numbered by their places in the model."""

    answers: Answers

    def __init__(self, data: Any, pairing: Pairing, shown: list[str], classes: tuple[str, ...]) -> None:
        super().__init__(data)
        self.pairing = pairing
        places = {one.name: i for i, one in pairing.ensemble.used.items()}
        # The order of the page follows the questions, which another person's answers may have changed.
        sent = [name for name, i in places.items() if data and f"column-{i}" in data]
        self.places = {name: places[name] for name in (sent if data else shown)}
        usable = (c.name for c in pairing.table if c.kind is not Kind.DATE and c.name != pairing.roles.target)
        columns = [
            ("", _("Choose…")),
            *((_PREFIX + name, name) for name in usable),
            (_NO_COLUMN, _("None: always blank")),
        ]
        for name, place in self.places.items():
            self._add_feature(name, place, columns)
        outputs = len(pairing.ensemble.header.base)
        asks = classes and pairing.ensemble.gives_probabilities and outputs <= MOST_OUTPUTS_SHOWN
        self.outputs = [f"class-{i}" for i in range(outputs if asks else 0)]
        for i, field in enumerate(self.outputs):
            self.fields[field] = forms.ChoiceField(
                choices=[("", _("Automatic")), *((name, name) for name in classes)],
                required=False,
                initial=next(iter(pairing.answers.classes[i:]), ""),
                label=_("It gives the probability of")
                if outputs == 1
                else _("Class {number}").format(number=i),
            )

    def _add_feature(self, name: str, place: int, columns: list[tuple[str, str]]) -> None:
        match = self.pairing.proposals[name].match
        column, way, values = _shown(match) if match else ("", "plain", "")
        labels = (f"{name}: {title}" for title in (_("Column"), _("Read"), _("Categories")))
        first, second, third = ({"aria-label": label} for label in labels)
        text = forms.Textarea(third | {"rows": min(4, 1 + values.count("\n"))})
        self.fields |= {
            f"column-{place}": forms.ChoiceField(
                choices=columns, required=False, initial=column, widget=forms.Select(first)
            ),
            f"way-{place}": forms.ChoiceField(
                choices=_WAYS, required=False, initial=way, widget=forms.Select(second)
            ),
            f"values-{place}": forms.CharField(required=False, initial=values, widget=text),
        }

    def lines(self) -> Iterator[tuple[str, Proposal, list[forms.BoundField]]]:
        for name, place in self.places.items():
            yield (
                name,
                self.pairing.proposals[name],
                [self[f"{part}-{place}"] for part in ("column", "way", "values")],
            )

    def class_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.outputs]

    def clean(self) -> None:
        matches = {}
        for name, place in self.places.items():
            try:
                if match := self._match(place):
                    check_match(name, match, self.pairing.table, codes_may_follow=True)
                    matches[name] = match
            except RulewoodError as error:
                self.add_error(f"column-{place}", str(error))
        classes = [*filter(None, map(self.cleaned_data.get, self.outputs))]
        if classes and len({*classes}) != len(self.outputs):
            self.add_error(None, _("Give each output a class of its own, or leave them all automatic."))
        self.answers = Answers.of(matches=matches, classes=classes)

    def _match(self, place: int) -> Match | None:
        column, way, values = (
            self.cleaned_data.get(f"{part}-{place}", "") for part in ("column", "way", "values")
        )
        if not column.startswith(_PREFIX):
            return Match.of() if column else None
        codes = codes_in(values.splitlines()) if way == "codes" else {}
        return Match.of(
            column=column.removeprefix(_PREFIX), codes=codes, category=values if way == "category" else None
        )


def _shown(match: Match) -> tuple[str, str, str]:
    column = _NO_COLUMN if match.column is None else _PREFIX + match.column
    if match.category is not None:
        return column, "category", match.category
    lines = (
        f"{name} = {number_text(code)}" for name, code in sorted(match.codes.items(), key=lambda one: one[1])
    )
    return column, "codes" if match.codes else "plain", "\n".join(lines)
