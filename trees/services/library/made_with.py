"""The settings that a model was made with, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from trees import storage
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.base.options import Option, options_of
from trees.core.base.settings import ROWS_OR_SHARE, SHARE, Settings
from trees.core.binning import BinParams
from trees.core.models.scorecard.model import Scorecard
from trees.core.rulesets.goal import PolicyParams
from trees.core.scorecard.params import CardParams, ClassicParams
from trees.core.tree.params import TreeParams
from trees.core.tree.plan import recommended_for
from trees.core.unusual.params import UnusualParams
from trees.core.validation import Validation
from trees.models import Revision

_SETTINGS: dict[str, tuple[type[Settings], ...]] = {
    "tree": (TreeParams,),
    "bins": (BinParams,),
    "rules": (PolicyParams, UnusualParams),
    "scorecard": (CardParams, ClassicParams),
}


def changed_settings(revision: Revision) -> list[tuple[str, str]] | None:
    """The title and value of each that is not as its form starts. None if no search made the model."""
    params = revision.setup.get("params")
    if not params or revision.snapshot is None or revision.report.get("from_tree"):
        return None
    settings = settings_class(revision.model.kind, params)
    if settings is TreeParams:
        unused = TreeParams.model_construct(**params).unused
        params = {name: value for name, value in params.items() if name not in unused}
    elif revision.model.kind == Scorecard.kind:  # its scale can be changed afterwards
        params = params | dict(storage.content_of(revision, Scorecard).scale)
    usual = _usual(settings, revision.snapshot.rows)
    return [
        *differences(settings, params, usual.model_dump(mode="json")),
        *differences(Validation, revision.setup["validation"], Validation.of().model_dump(mode="json")),
    ]


def settings_class(kind: str, params: Mapping[str, Any]) -> type[Settings]:
    """A setup does not name the way in which its model was made, but the names of its settings tell."""
    return max(_SETTINGS[kind], key=lambda settings: len(settings.model_fields.keys() & params.keys()))


def differences(
    settings: type[Settings], own: Mapping[str, Any], others: Mapping[str, Any]
) -> Iterator[tuple[str, str]]:
    """Between two sets of stored settings: each title, with the value in `own`."""
    for option in options_of(settings):
        if option.name in own and option.name in others and own[option.name] != others[option.name]:
            yield _(option.title), _shown(own[option.name], option)


def _usual(settings: type[Settings], n_rows: int) -> Settings:
    if settings is TreeParams:
        return recommended_for(n_rows)
    return BinParams.recommended(n_rows) if settings is BinParams else settings.of()


def _shown(value: Any, option: Option) -> str:
    if value in (None, [], {}):
        return _("Automatic") if option.choices and option.type is str else _("None")
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, str):
        return option.choices.get(value, value)
    if isinstance(value, list) or option.lists:  # of typed cuts only the columns, since the bins show them
        return _(", ").join(sorted(value))
    if isinstance(value, dict):
        return _(", ").join(f"{name}={number_text(number)}" for name, number in sorted(value.items()))
    is_share = option.unit == SHARE or (option.unit == ROWS_OR_SHARE and value < 1)
    return f"{100 * value:g}%" if is_share else number_text(float(value))
