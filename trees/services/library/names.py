"""Names that tell a table's models apart."""

from collections.abc import Iterator
from itertools import chain, count
from typing import Any

from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.base.translated import Translated
from trees.core.validation import Validation
from trees.models import Dataset, SavedModel, Snapshot
from trees.models.library import NAME_LENGTH
from trees.services.library.made_with import differences, settings_class

_MOST_SAID = 2  # differences


def is_default(name: str) -> bool:
    """The app's own words know their translations, and what a person typed does not."""
    return isinstance(name, Translated)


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
    params = setup.get("params", {})
    yield from _changed(settings_class(kind, params), params, other.setup.get("params", {}))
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
    short = {name: value for name, value in own.items() if isinstance(value, str | int | float)}
    for title, value in differences(settings, short, others):
        yield _("{setting}: {value}").format(setting=title, value=_within(value, 40))
