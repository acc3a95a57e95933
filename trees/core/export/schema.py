"""Whole model files, of whatever kind."""

import gc
from functools import reduce
from operator import or_
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.derive.recipes import recipe_of
from trees.core.models.files.reading import damaged, validated
from trees.core.models.files.writing import file_text
from trees.core.models.kinds import KINDS
from trees.core.models.protocol import Model

_LAYOUTS: Any = reduce(or_, (kind.layout for kind in KINDS.values()))
_ANY_KIND: Any = Annotated[_LAYOUTS, Field(discriminator="kind")]


def model_file() -> TypeAdapter[Any]:
    """Its `json_schema()` is the format as JSON Schema."""
    return TypeAdapter(_ANY_KIND)


def write(model: Model) -> str:
    return file_text(model, KINDS[model.kind].write(model))


def read(source: str | bytes) -> Model:
    # The parts hold no cycles, and looking through them for some doubles the time that a large tree takes.
    collecting = gc.isenabled()
    gc.disable()
    try:
        file = validated(source, _ANY_KIND)
        model = KINDS[file["kind"]].read(file)
    finally:
        if collecting:
            gc.enable()
    for feature in (model.target.feature, *model.features):
        _check_recipe(feature)
    return model


def _check_recipe(feature: Feature) -> None:
    try:
        if recipe := recipe_of(feature):
            list(recipe.steps())
    except RulewoodError:
        raise damaged(_("the recipe of “{name}” is not sound").format(name=feature.name)) from None
