"""What a revision's new rows are compared with."""

from trees import storage
from trees.core.data.answers import answers_of
from trees.core.data.table import Table
from trees.core.monitor import Baseline
from trees.core.monitor.layout import layout_of
from trees.models import MonitorBaseline, Revision
from trees.services.library.source import Source
from trees.services.tables import populations


def baseline_of(revision: Revision) -> Baseline:
    model = storage.content_of(revision)
    if stored := MonitorBaseline.objects.filter(revision=revision, key=layout_of(model).key).first():
        return Baseline.from_json(stored.counts)
    if revision.snapshot is None:
        return Baseline.of_model(model)
    source = Source.of(revision).whole  # new rows come whether or not another policy lets them through

    def measured() -> Baseline:
        rows = _population(source, revision)
        return Baseline.of_parts(model, source.parts(), revision.provenance, rows, source.roles.weight)

    return storage.kept(("baseline", revision.pk, source.key), measured, lambda one: 3 * one.sums.nbytes)


def keep(revision: Revision, baseline: Baseline) -> None:
    fields = {"key": layout_of(storage.content_of(revision)).key, "counts": baseline.to_json()}
    MonitorBaseline.objects.update_or_create(revision=revision, defaults=fields)


def _population(source: Source, revision: Revision) -> Table:
    """With the rows that have no outcome, and the target as the model reads it."""
    table = storage.table_of(source.snapshot)
    answers, used = answers_of(table, source.roles).column, storage.content_of(revision).used_features
    names = {*(feature.name for feature in used), source.roles.weight}
    rows = Table.of([answers, *(column for column in table if column.name in names)])
    return rows.take(populations.rows_in(table, revision)[0]) if source.roles.exclusions else rows
