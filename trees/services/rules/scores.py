"""The points that a rule set computes. They are among its own columns, and its table stays as it is."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import sha256

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Column, Table
from trees.core.derive import SUPPLY, Points, recipe_of, to_be_supplied, with_derived
from trees.core.scoring import check_columns
from trees.core.validation import Parts
from trees.models import Snapshot
from trees.services.library.source import Source


def scores_in(features: Iterable[Feature]) -> tuple[Feature, ...]:
    return tuple(f for f in features if (recipe := recipe_of(f)) and isinstance(recipe.step, Points))


def points_of(snapshot: Snapshot, score: Feature) -> Column:
    def computed() -> Column:
        table = storage.table_of(snapshot)
        if score.name in table:
            message = _(
                "“{table}” has a column “{name}”, and that is what the rules call a scorecard’s points."
            )
            raise RulewoodError(message.format(table=snapshot.dataset.name, name=score.name))
        table = with_derived(table, [score])
        check_columns(to_be_supplied([score], SUPPLY), table)
        return table[score.name]

    card = sha256(json.dumps(score.notation.recipe).encode()).digest()
    return storage.kept(("points", snapshot.pk, score.name, card), computed, lambda made: made.values.nbytes)


def with_scores(source: Source, scores: Sequence[Feature]) -> Parts:
    """Its parts, with the points as their first columns."""

    def wider(sample: Sample, snapshot: Snapshot, rows: Array) -> Sample:
        points = (points_of(snapshot, score).take(rows) for score in scores)
        return replace(sample, table=Table.of([*points, *sample.table]))

    parts = source.parts()
    if not scores:
        return parts
    parts = replace(parts, training=wider(parts.training, source.snapshot, parts.training_rows))
    if parts.validation is None or parts.validation_rows is None:
        return parts
    return replace(
        parts, validation=wider(parts.validation, source.second or source.snapshot, parts.validation_rows)
    )
