"""Telling another library's model file from its first bytes, wherever it turns up."""

import re
from codecs import BOM_UTF8
from typing import Literal

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _

Layout = Literal["lightgbm_text", "lightgbm_json", "xgboost_json", "xgboost_ubjson"]

START_BYTES = 256
_STARTS: dict[Layout, bytes] = {
    "lightgbm_text": rb"\s*tree\r?\nversion=v",
    "lightgbm_json": rb'\s*\{\s*"name"\s*:\s*"tree"\s*,\s*"version"',
    "xgboost_json": rb'\s*\{\s*"learner"\s*:\s*\{',
    "xgboost_ubjson": rb"\{[iUIlL]\x00*\x07learner\{",
}


def layout_of(start: bytes) -> Layout | None:
    start = start[:START_BYTES].removeprefix(BOM_UTF8)
    return next((layout for layout, pattern in _STARTS.items() if re.match(pattern, start)), None)


def refuse_ensemble(start: bytes) -> None:
    """For what expects a table or a model of ours, and cannot take the file as a guide itself."""
    if layout := layout_of(start):
        message = _(
            "This is a model of {library}. To draw rules from it, add it on a table’s Guides tab, "
            "or run “rulewood extract”."
        )
        raise RulewoodError(message.format(library="LightGBM" if "lightgbm" in layout else "XGBoost"))
