"""Reading LightGBM's and XGBoost's files. Neither library is needed, and nothing in a file is ever run."""

import json

from trees.core.base.child import Refusal, in_child
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, gettext_noop
from trees.core.base.libraries import layout_of
from trees.core.guide.outside.ensemble import Ensemble
from trees.core.guide.outside.files import lightgbm, ubjson, xgboost

MOST_MEGABYTES = 64
_SECONDS = 120
_PICKLES = b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"


def check_file(start: bytes, size: int) -> None:
    """Refuse at once what its first bytes or its size rule out."""
    how = _("Use the library’s own save_model: as text in LightGBM, or as .json or .ubj in XGBoost.")
    if start.startswith(_PICKLES):
        what = _("This is a pickle, which is never opened, because opening one can run any code.")
        raise RulewoodError(what + " " + how)
    if not layout_of(start):
        what = _("This is not a model file of LightGBM or XGBoost.")
        raise RulewoodError(what + " " + how)
    if size > MOST_MEGABYTES << 20:
        raise RulewoodError(_("A model file can be at most {size} MB.").format(size=MOST_MEGABYTES))


def read_ensemble(content: bytes) -> Ensemble:
    """In a process of its own, so that no file can hold up or bring down this one."""
    check_file(content, len(content))
    stored = in_child(f"{__name__}:converted", content, seconds=_SECONDS, doing=_("Reading the model"))
    return Ensemble.from_bytes(stored)


def converted(content: bytes) -> bytes:
    return parsed(content).to_bytes()


def parsed(content: bytes) -> Ensemble:
    try:
        match layout_of(content):
            case "lightgbm_text":
                return lightgbm.from_text(content.decode("utf-8-sig"))
            case "lightgbm_json":
                return lightgbm.from_json(json.loads(content))
            case "xgboost_json":
                return xgboost.from_document(json.loads(content))
            case _:
                return xgboost.from_document(ubjson.loads(content))
    except RulewoodError:
        raise
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise Refusal(
            gettext_noop("This model file is damaged or cut short. Save it again from its library.")
        ) from None
