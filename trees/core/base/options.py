"""The fields of a Settings class, described so that forms and command lines can be made from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.labels import label
from trees.core.base.settings import ROWS_OR_SHARE, SHARE, Settings

_LIMITS = ("gt", "ge", "lt", "le")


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
    formulas: bool  # a dict whose values may hold “=”, as the names of the others may
    unit: str  # SHARE, ROWS_OR_SHARE or none
    limits: dict[str, float]  # under pydantic's names, such as `ge`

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
    return [_option(name, info, settings.choice_titles) for name, info in settings.model_fields.items()]


def _option(name: str, info: FieldInfo, titles: Mapping[str, str]) -> Option:
    is_union = get_origin(info.annotation) in (Union, UnionType)
    allowed = get_args(info.annotation) if is_union else [info.annotation]
    kinds: list[Any] = [kind for kind in allowed if kind is not NoneType]
    words = (word for kind in kinds if get_origin(kind) is Literal for word in get_args(kind))
    main = next((kind for kind in kinds if get_origin(kind) is not Literal), str)
    values = get_args(main)[1] if get_origin(main) is dict else None
    return Option(
        name=name,
        title=info.title or name,
        description=info.description or "",
        default=info.default,
        required=info.is_required(),
        type=get_origin(main) or main,
        choices={word: _(titles[word]) if word in titles else label(word) for word in words},
        lists=get_origin(values) is tuple,
        formulas=isinstance(values, type(Settings)),
        unit=next((mark for mark in info.metadata if mark in (SHARE, ROWS_OR_SHARE)), ""),
        limits={key: getattr(mark, key) for mark in info.metadata for key in _LIMITS if hasattr(mark, key)},
    )
