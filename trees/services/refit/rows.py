"""The rows that a model is refitted on: a version of its table, or another table that has its columns."""

from dataclasses import replace

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.data.role_money import columns_with_money
from trees.core.data.roles import Roles, feature_names
from trees.core.data.sample import Sample
from trees.core.data.stacking import first_files
from trees.core.data.table import Table
from trees.core.derive import recipe_of, with_derived
from trees.core.models.protocol import Model
from trees.core.refit.roles import roles_of, roles_on
from trees.core.validation import Validation
from trees.models import Revision, Snapshot
from trees.services.library.source import Source
from trees.services.rules import unusual
from trees.services.rules.scores import scores_in
from trees.services.tables import snapshots, versions


def files_in(snapshot: Snapshot, version: int | None) -> int:
    """How many of its appended files that version has."""
    numbers = [line.number for line in versions.lines_of(snapshot)]
    if version is not None and version not in numbers:
        message = _("“{table}” has no version {number}.")
        raise RulewoodError(message.format(table=snapshot.dataset.name, number=version))
    return numbers.index(version or numbers[-1])


def source_for(
    batch: storage.Batch, base: Revision, latest: Snapshot, version: int | None
) -> tuple[Source, list[str]]:
    """With the revision's roles and validation, and notes. Any snapshot but `latest` is not saved yet."""
    model, dataset = storage.content_of(base), latest.dataset
    if base.snapshot:
        old, own = Source.of(base), snapshots.outline(base.snapshot)
        offered = feature_names(own, old.roles)
        needed = _needed(own, old.roles, [*offered, *(old.guide.reads if old.guide else ())])
    else:
        roles = roles_of(model, Roles.of(**dataset.roles) if dataset.roles else None)
        old, offered, needed = Source(latest, roles, Validation.of()), [f.name for f in model.features], []
    snapshot = _snapshot(batch, latest, files_in(latest, version), [*needed, *_read_by(model)])
    if unusual.follows_forest(base):
        found = unusual.found_again(base, storage.table_of(snapshot))
        return unusual.source_of(batch, snapshot, found), [_("A new forest flagged these rows.")]
    roles, notes = roles_on(storage.table_of(snapshot), model, old.roles, offered)
    source = replace(old, snapshot=snapshot, roles=roles)
    if old.second_lost or (old.second and old.second.dataset_id == dataset.pk):
        notes.append(_("The table that validated it cannot do so now, so some of these rows are held out."))
        source = replace(
            source, validation=old.validation.replace(validation="auto"), second=None, second_lost=False
        )
    return source, notes


def judging(source: Source) -> tuple[Sample, Table]:
    """The validation rows, or else the training rows; and the same rows with all their columns."""
    parts = source.parts()
    if parts.validation is None or parts.validation_rows is None:
        return parts.training, storage.table_of(source.snapshot).take(parts.training_rows)
    return parts.validation, storage.table_of(source.second or source.snapshot).take(parts.validation_rows)


def _needed(table: Table, roles: Roles, offered: list[str]) -> list[Feature]:
    names = {
        *offered,
        roles.target,
        roles.weight,
        roles.split_by,
        *roles.excluding_columns,
        *columns_with_money(table, roles),
    }
    return [column.feature for column in table if column.name in names]


def _read_by(model: Model) -> list[Feature]:
    """A rule set computes a scorecard's points itself."""
    return [feature for feature in model.used_features if not scores_in([feature])]


def _snapshot(batch: storage.Batch, latest: Snapshot, appended: int, features: list[Feature]) -> Snapshot:
    """Of that version, with the columns derived as the model's were."""
    whole = storage.table_of(latest)
    table = whole if appended == len(latest.added) else first_files(whole, appended)
    otherwise = [replace(f, special=()) for f in features if not _is_derived_alike(f, table)]
    if (made := with_derived(table, otherwise)) is whole:
        return latest
    return versions.draft(batch, made, latest, versions.after(latest, appended))


def _is_derived_alike(feature: Feature, table: Table) -> bool:
    recipe, theirs = recipe_of(feature), recipe_of(table[feature.name]) if feature.name in table else None
    return recipe is None or (theirs is not None and [*recipe.steps()] == [*theirs.steps()])
