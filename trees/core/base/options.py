"""The fields of a Settings class, described so that forms and command lines can be made from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.labels import label
from trees.core.base.settings import Settings


@dataclass(frozen=True)
class Option:
    name: str
    title: str
    description: str
    default: Any
    required: bool
    type: type  # of the whole value: bool, int, float, str, tuple or dict
    choices: dict[str, str]  # with their titles; for a dict, the words that may be given in place of pairs
    lists: bool  # a dict whose values are lists
    formulas: bool = False  # a dict whose values may hold “=”, as the names of the others may

    def pairs(self, words: Iterable[str]) -> Any:
        """A dict option's value from words such as `age=-1,-9`."""
        found: dict[str, Any] = {}
        for word in words:
            if word in self.choices:
                return word
            name, sign, value = word.partition("=") if self.formulas else word.rpartition("=")
            if not sign:
                raise RulewoodError(_("Write “{word}” as NAME=VALUE.").format(word=word))
            found[name.strip()] = value.split(",") if self.lists else value.strip()
        return found


def options_of(settings: type[Settings]) -> list[Option]:
    found, titles = [], settings.choice_titles
    for name, field in settings.model_fields.items():
        union = get_origin(field.annotation) in (Union, UnionType)
        kinds = [
            kind
            for kind in (get_args(field.annotation) if union else [field.annotation])
            if kind is not NoneType
        ]
        words = (word for kind in kinds if get_origin(kind) is Literal for word in get_args(kind))
        choices = {word: _(titles[word]) if word in titles else label(word) for word in words}
        main = next((kind for kind in kinds if get_origin(kind) is not Literal), str)
        lists = get_origin(main) is dict and get_origin(get_args(main)[1]) is tuple
        formulas = get_origin(main) is dict and isinstance(get_args(main)[1], type(Settings))
        about = (field.title or name, field.description or "", field.default, field.is_required())
        found.append(Option(name, *about, get_origin(main) or main, choices, lists, formulas))  # type: ignore[arg-type]
    return found
