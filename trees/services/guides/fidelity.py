"""A revision beside the outside guide that it follows."""

from dataclasses import dataclass, replace

import numpy as np
from django.utils.translation import get_language

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, reworded
from trees.core.data.conditions import Conjunction
from trees.core.data.provenance import Provenance
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.core.derive import with_derived
from trees.core.fidelity.report import BesideGuide, Fidelity
from trees.core.fidelity.segments import Segments
from trees.core.models.protocol import Model
from trees.core.models.tree.model import Tree
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.validation import Parts
from trees.models import Revision, Snapshot
from trees.services.library.source import Source
from trees.services.rules import set_rows
from trees.storage import bounds

_KINDS = ("tree", "rules", "scorecard")
_COST = 20  # times the table's cells, as it grows two trees
_LEAVES = 32, 128  # the least and the most that a tree's curve goes on to
_BYTES = 100_000


@dataclass(frozen=True)
class Report:
    guide: str
    fidelity: Fidelity
    segments: Segments
    notes: list[str]  # on how the guide's output is read
    provenance: Provenance

    @property
    def guide_warning(self) -> str:
        if ("guiding", "unknown") not in self.provenance.uses:
            return ""
        return _("Nothing says which rows the guide learned from. If it saw these, its figures flatter it.")

    def segment(self, number: int) -> Conjunction:
        if not 1 <= number <= len(self.segments.rules):
            raise RulewoodError(_("There is no segment {number}.").format(number=number))
        return self.segments.rules[number - 1]


def has_guide(revision: Revision) -> bool:
    return revision.model.kind in _KINDS and bool(revision.setup.get("guide"))


def report_of(revision: Revision) -> Report:
    if not has_guide(revision):
        raise RulewoodError(_("This model follows no guide from elsewhere."))
    source = Source.of(revision)
    key = "fidelity", revision.pk, source.key, get_language()
    return storage.kept(key, lambda: _report(revision, source), lambda _report: _BYTES)


def rows_of(revision: Revision, number: int, *, validation: bool) -> tuple[Table, Array]:
    """A table, and the positions in it of a segment's rows."""
    report = report_of(revision)
    features, source = report.segments.features, Source.of(revision)
    return set_rows.rows_under(report.segment(number), (), features, source, validation=validation)


def _report(revision: Revision, source: Source) -> Report:
    assert source.guide
    bounds.check(_COST * bounds.of_table(source.snapshot))
    guide, model = source.guide.model(revision.model.team_id), storage.content_of(revision)
    parts = _with_columns(source.parts(), model, source)
    assert parts.training.outside
    beside = BesideGuide(model, parts.training, parts.validation)
    found = beside.fidelity(_larger(model, parts, revision))
    notes = [*map(reworded, parts.training.outside.notes())]
    return Report(guide.name, found, beside.segments, notes, revision.provenance)


def _with_columns(parts: Parts, model: Model, source: Source) -> Parts:
    """Rules that were added by hand may test columns that the fit did not have."""
    if not (lacking := [f for f in model.used_features if f.name not in parts.training.table]):
        return parts

    def widened(sample: Sample, snapshot: Snapshot, rows: Array | None) -> Sample:
        more = with_derived(storage.table_of(snapshot), lacking).select(f.name for f in lacking)
        return replace(sample, table=Table.of([*sample.table, *more.take(np.asarray(rows))]))

    tested = source.second if source.second and source.validation.takes_second else source.snapshot
    return replace(
        parts,
        training=widened(parts.training, source.snapshot, parts.training_rows),
        validation=parts.validation and widened(parts.validation, tested, parts.validation_rows),
    )


def _larger(model: Model, parts: Parts, revision: Revision) -> Tree | None:
    if not isinstance(model, Tree) or model.n_leaves >= _LEAVES[1]:
        return None
    leaves = int(np.clip(2 * model.n_leaves, *_LEAVES))
    return learn(
        parts.training, TreeParams.of(**revision.setup["params"]).replace(max_leaf_nodes=leaves)
    ).tree
