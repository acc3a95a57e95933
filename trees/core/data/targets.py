"""A column as what is predicted: classes with an event, or a number."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.errors import RulewoodError, listed, unknown
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.data import population
from trees.core.data.features import Feature, Kind, Notation
from trees.core.data.population import EVENT
from trees.core.data.sample import Target
from trees.core.data.table import NEW_CATEGORY, Array, Column

FEW_NUMBERS = 10  # a target with at most this many whole numbers holds classes
MAX_CLASSES = 1_000


def target_of(column: Column, task: str = "auto", event: str | None = None) -> tuple[Target, Array]:
    """The Target and the answers in a column without blanks."""
    if column.kind is Kind.DATE:
        raise RulewoodError(
            _("“{column}” holds dates. The target must be classes or numbers.").format(column=column.name)
        )
    if task == "regression" or (task == "auto" and not holds_classes(column)):
        if column.kind is not Kind.NUMBER:
            raise RulewoodError(
                _("Regression needs a number as the target, but “{column}” holds text.").format(
                    column=column.name
                )
            )
        if event is not None:
            raise RulewoodError(
                _("“{column}” is taken as a number, so it has no event class.").format(column=column.name)
            )
        return Target(column.name, notation=column.notation), column.values
    notation = column.notation
    if column.kind is Kind.NUMBER:
        found = pc.dictionary_encode(pa.array(column.values + 0.0))  # hashing is quicker than sorting
        _check_classes(column.name, len(found.dictionary))
        numbers, places = np.unique(found.dictionary.to_numpy(), return_inverse=True)
        codes = places.take(found.indices.to_numpy())
        classes, notation = tuple(map(number_text, numbers)), replace(notation, literal="number")
    else:
        column = column.without_unused()
        _check_classes(column.name, len(column.levels or ()))
        classes, codes = column.categories, column.values
    position = default_event(codes, len(classes))
    if EVENT in classes and population.mapping_in(notation)["event_when"]:
        position = classes.index(EVENT)
    if event is not None:
        event = notation.spellings.get(event, event)
        if event not in classes:
            raise unknown("class", event, classes)
        position = classes.index(event)
    return Target(column.name, classes, position, notation), codes.astype(float)


def holds_classes(column: Column) -> bool:
    if column.kind is not Kind.NUMBER:
        return True
    known = column.values[~column.blank]
    return bool((known == np.floor(known)).all()) and len(np.unique(known)) <= FEW_NUMBERS


def default_event(codes: Array, n_classes: int) -> int | None:
    """The rarer of two classes, and on a tie the last. Other targets have no event until one is chosen."""
    if n_classes != 2:
        return None
    return int(2 * np.count_nonzero(codes) <= len(codes))


def _check_classes(name: str, n_classes: int) -> None:
    if n_classes > MAX_CLASSES:
        raise RulewoodError(
            _(
                "“{name}” has {n_classes:,} values, and a target can have at most {max_classes:,} classes."
            ).format(name=name, n_classes=n_classes, max_classes=MAX_CLASSES)
        )


def answers_as(column: Column, target: Target) -> Array:
    if target.is_numeric:
        return target_of(column, "regression")[1]
    own, codes = target_of(column, "classification")
    named = Column(column.name, Kind.CATEGORY, codes.astype(np.int32), pa.array(own.classes))
    notation = Notation(spellings=target.notation.spellings)
    y = named.coded_as(Feature(target.name, Kind.CATEGORY, target.classes, notation=notation))
    if strangers := [own.classes[int(code)] for code in np.unique(codes[~(y > NEW_CATEGORY)])]:
        raise RulewoodError(
            _("“{column}” has classes that the training rows lack: {names}.").format(
                column=column.name, names=listed(strangers)
            )
        )
    return y
