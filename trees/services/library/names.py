"""Names that tell a table's models apart."""

from collections.abc import Iterator
from itertools import chain, count
from typing import Any

from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.base.labels import label
from trees.core.base.settings import ROWS_OR_SHARE, SHARE, Settings
from trees.core.binning import BinParams
from trees.core.rulesets.goal import PolicyParams
from trees.core.scorecard.params import CardParams, ClassicParams
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation
from trees.models import Dataset, SavedModel, Snapshot
from trees.models.library import NAME_LENGTH

_SETTINGS: dict[str, tuple[type[Settings], ...]] = {
    "tree": (TreeParams,),
    "bins": (BinParams,),
    "rules": (PolicyParams,),
    "scorecard": (CardParams, ClassicParams),
}
_MOST_SAID = 2  # differences


def unique(name: str, kind: str, snapshot: Snapshot, setup: dict[str, Any]) -> str:
    """A name that is taken gains what differs from its namesake, or else a number. Needs a transaction."""
    Dataset.objects.select_for_update(no_key=True).filter(pk=snapshot.dataset_id).first()  # one at a time
    siblings = SavedModel.objects.filter(snapshot__dataset=snapshot.dataset_id)
    taken = dict(siblings.values_list("name", "pk"))  # as this user reads them
    if (name := _within(name, NAME_LENGTH)) not in taken:
        return name
    namesake = siblings.get(pk=taken[name])
    said = [*_differences(kind, snapshot, setup, namesake)][:_MOST_SAID]
    endings = filter(None, chain([said], ([*said, str(number)] for number in count(2))))
    return next(one for words in endings if (one := _ending_in(name, words)) not in taken)


def _ending_in(name: str, words: list[str]) -> str:
    end = _(" ({differences})").format(differences=_(", ").join(words))
    return _within(name, NAME_LENGTH - len(end)) + end


def _within(text: str, length: int) -> str:
    """Cut only if it must be, since a slice forgets the other languages."""
    return text if len(text) <= length else text[:length]


def _differences(kind: str, snapshot: Snapshot, setup: dict[str, Any], other: SavedModel) -> Iterator[str]:
    for settings in _SETTINGS[kind]:
        yield from _changed(settings, setup.get("params", {}), other.setup.get("params", {}))
    if other.snapshot and other.snapshot.version_number != snapshot.version_number:
        yield _("table version {number}").format(number=snapshot.version_number)
    roles, others = setup.get("roles", {}), other.setup.get("roles", {})
    if (event := roles.get("event")) and event != others.get("event"):
        yield f"= {event[:40]}"
    if left_out := [name for name in roles.get("ignore", ()) if name not in others.get("ignore", ())]:
        one = len(left_out) == 1
        yield _("without {column}").format(column=left_out[0][:40]) if one else _("fewer columns")
    yield from _changed(Validation, setup.get("validation", {}), other.setup.get("validation", {}))


def _changed(settings: type[Settings], own: dict[str, Any], others: dict[str, Any]) -> Iterator[str]:
    for name, field in settings.model_fields.items():
        value = own.get(name)
        if isinstance(value, str | int | float) and name in others and value != others[name]:
            shown = _shown(value, settings, field.metadata)
            yield _("{setting}: {value}").format(setting=_(field.title or name), value=_within(shown, 40))


def _shown(value: str | float, settings: type[Settings], marks: list[Any]) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, str):
        return _(settings.choice_titles[value]) if value in settings.choice_titles else label(value)
    is_share = SHARE in marks or (ROWS_OR_SHARE in marks and value < 1)
    return f"{100 * value:g}%" if is_share else number_text(float(value))
