"""Forms whose fields, labels and checks come from the core's Settings."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from django import forms

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.options import Option, options_of
from trees.core.base.settings import ROWS_OR_SHARE, SHARE, BadSetting, Settings
from trees.forms.shares import PercentField, RowsOrPercentField

Chosen = TypeVar("Chosen", bound=Settings)


class SettingsForm(forms.Form):
    """A field that is left empty takes the setting's default."""

    sections: Sequence[tuple[Any, str]] = ()  # the advanced ones: each a title and its fields' names

    def folded(self) -> list[tuple[Any, list[forms.BoundField], bool]]:
        """Each section's title, its fields, and whether it has a mistake to show."""
        sections = [(title, [self[name] for name in names.split()]) for title, names in self.sections]
        return [(title, fields, any(field.errors for field in fields)) for title, fields in sections]

    def add_settings(self, kind: type[Settings], leave_out: Iterable[str] = ()) -> None:
        """Add a field for each setting that has none yet."""
        for option in options_of(kind):
            if option.name not in (*leave_out, *self.fields):
                self.fields[option.name] = _field(option)

    def add_choice(
        self,
        kind: type[Settings],
        name: str,
        values: Iterable[str],
        empty: str | None = None,
        shown: Callable[[str], str] = str,
    ) -> None:
        """Add a setting's field as a choice among names, such as a table's columns."""
        option = next(option for option in options_of(kind) if option.name == name)
        choices = [(value, shown(value)) for value in values]
        self.fields[name] = forms.ChoiceField(
            choices=choices if empty is None else [("", empty), *choices], **_wording(option)
        )

    def settings(self, kind: type[Chosen], **others: Any) -> Chosen | None:
        """Build settings in `clean`, from `others` and the fields over them. None if there is a mistake."""
        try:
            for option in options_of(kind):
                if option.name in self.fields:
                    others[option.name] = self._value(option)
            return None if self.errors else kind.of(**others)
        except RulewoodError as error:
            if isinstance(error, BadSetting) and error.name in self.fields:
                self.add_error(error.name, error.reason)
            else:
                self.add_error(None, str(error))
            return None

    def _value(self, option: Option) -> Any:
        value = self.cleaned_data.get(option.name)
        if value is None or value == "":
            return option.default
        return option.pairs(_pairs_in(value)) if option.type is dict else value


def _pairs_in(text: str) -> list[str]:
    """A pair ends at a semicolon, or at a comma or space after its number. A name may hold both of those."""
    text = text.replace("＝", "=")
    parts = re.split(r"[;；]", re.sub(r"(=\s*[\d.]+)[,，、\s]+(?=[^=;；]+=)", r"\1;", text))
    return [part.strip(" ,，") for part in parts if part.strip()]


def initial_from(values: dict[str, Any]) -> dict[str, Any]:
    """Stored settings as a form shows them."""

    def shown(value: Any) -> Any:
        if isinstance(value, dict):
            return "; ".join(f"{name}={shown(item)}" for name, item in value.items())
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return {name: shown(value) for name, value in values.items()}


def _wording(option: Option) -> dict[str, Any]:
    initial = None if option.required or option.type in (dict, tuple) else option.default
    help_text = option.description and _(option.description)
    return {"label": _(option.title), "help_text": help_text, "required": option.required, "initial": initial}


def _field(option: Option) -> forms.Field:
    if option.unit == SHARE:
        return PercentField(option.limits, **_wording(option))
    if option.unit == ROWS_OR_SHARE:
        return RowsOrPercentField(**_wording(option))
    if option.type is bool:
        return forms.BooleanField(**_wording(option))
    if option.type in (int, float):
        return (forms.IntegerField if option.type is int else forms.FloatField)(**_wording(option))
    if option.choices and option.type is str:
        own = [("", _("Automatic"))] if option.default is None else []
        return forms.ChoiceField(choices=[*own, *option.choices.items()], **_wording(option))
    return forms.CharField(**_wording(option))
