"""Fields that store the app's own words in every language, and give them back in the reader's.

The wordings stand in one string, in the order of `settings.LANGUAGES`, so a search finds any of them.
Other text, such as what a person typed, is stored and given back as it is.
"""

from collections.abc import Callable
from typing import Any

from django.db import models

from trees.core.base.i18n import for_reader
from trees.core.base.translated import Translated

_BETWEEN = "\ufdd0"  # Unicode keeps it out of all text, for uses such as this
_IN_JSON = (_BETWEEN, "\\ufdd0")


class TranslatedText(models.CharField):
    """Cuts each wording to `max_length`."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def cast_db_type(self, connection: Any) -> str:
        return "text"

    def get_prep_value(self, value: Any) -> Any:
        text = super().get_prep_value(value)
        return text and _packed(text, self.max_length)

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> str | None:
        return value and _unpacked(value)


class TranslatedJSON(models.JSONField):
    """Its values may be translated, and its keys may not."""

    def get_prep_value(self, value: Any) -> Any:
        return _with_texts(super().get_prep_value(value), _packed)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        found = super().from_db_value(value, expression, connection)
        has_wordings = isinstance(value, str) and any(mark in value for mark in _IN_JSON)
        return _with_texts(found, _unpacked) if has_wordings else found


def _packed(text: str, longest: int | None = None) -> str:
    differs = isinstance(text, Translated) and len({*text.wordings}) > 1
    wordings = text.wordings if isinstance(text, Translated) and differs else [text]
    return _BETWEEN.join(words[:longest].replace(_BETWEEN, "\ufffd") for words in wordings)


def _unpacked(stored: str) -> str:
    return for_reader(stored.split(_BETWEEN)) if _BETWEEN in stored else stored


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: _with_texts(item, change) for key, item in value.items()}
    # A large tree's report is mostly long lists of figures.
    if isinstance(value, list | tuple) and not {*map(type, value)} <= {int, float}:
        return [_with_texts(item, change) for item in value]
    return value
