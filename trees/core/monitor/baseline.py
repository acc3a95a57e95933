"""The counts that new rows are compared with."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from trees.core.base.i18n import _
from trees.core.data.provenance import Provenance
from trees.core.data.sample import Counts, Sample
from trees.core.data.table import Array, Table
from trees.core.models.protocol import Model
from trees.core.monitor.layout import Facet, Layout, layout_of
from trees.core.monitor.tally import KNOWN, ROWS, SUMS, packed, tally_of, tally_of_rows, unpacked
from trees.core.validation import Parts


@dataclass(frozen=True, eq=False)
class Baseline:
    """Arrays are [cell, sum]. A facet of which nothing is known has no rows."""

    sums: Array  # of the held-out rows, or else of the training rows
    provenance: Provenance = Provenance()  # `tested` if they are held out
    # The training rows and the whole table. New rows that resemble either have not changed.
    others: tuple[Array, ...] = ()
    usually_known: float = 1.0  # the share of the table's rows that have an outcome

    @classmethod
    def of_model(cls, model: Model) -> "Baseline":
        """From the training counts in a model's file."""
        layout = layout_of(model)
        sums = np.zeros((layout.size, len(SUMS)))
        for facet in layout.facets:
            if facet.role in ("rules", "bins", "cross"):
                sums[facet.cells] = _sums(facet.decision.counts, layout, facet)
            elif facet.role == "gaps" and not facet.decision.used_features[0].had_blanks:
                sums[facet.cells.start + 1, ROWS] = model.decisions()[0].counts.rows.sum()
        return cls(sums)

    @classmethod
    def of_parts(
        cls,
        model: Model,
        parts: Parts,
        provenance: Provenance | None = None,
        population: Table | None = None,
        weight: str | None = None,
    ) -> "Baseline":
        """`population` is the table less its exclusions, and so with the rows that have no outcome."""
        layout, others, usually_known = layout_of(model), [], 1.0
        training = _of_sample(layout, parts.training)
        if population is not None:
            others.append(tally_of(model, population, weight=weight).whole(layout.size))
            total = others[0][layout.facets[0].cells].sum(axis=0)
            usually_known = float(total[KNOWN] / max(1, total[ROWS]))
        if parts.validation is None:
            return cls(training, Provenance(), tuple(others), usually_known)
        held_out, uses = _of_sample(layout, parts.validation), (provenance or parts.provenance).uses
        return cls(held_out, Provenance(True, uses), (training, *others), usually_known)

    @classmethod
    def of_rows(cls, model: Model, table: Table, weight: str | None = None) -> "Baseline":
        """From rows that the analyst held out."""
        layout = layout_of(model)
        sums = tally_of(model, table, weight=weight).whole(layout.size)
        total = sums[layout.facets[0].cells].sum(axis=0)
        usually_known = float(total[KNOWN] / total[ROWS]) if total[KNOWN] else 1.0
        return cls(sums, Provenance(True), (cls.of_model(model).sums,), usually_known)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Baseline":
        sums, *others = (unpacked(one, len(SUMS)) for one in stored["sums"])
        return cls(sums, Provenance.from_json(stored["provenance"]), tuple(others), stored["usually_known"])

    def to_json(self) -> dict[str, Any]:
        return {
            "sums": [*map(packed, (self.sums, *self.others))],
            "provenance": self.provenance.to_json(),
            "usually_known": self.usually_known,
        }

    @property
    def held_out(self) -> bool:
        return self.provenance.tested

    @property
    def title(self) -> str:
        return self.provenance.title if self.held_out else _("Training")


def _of_sample(layout: Layout, sample: Sample) -> Array:
    return tally_of_rows(layout, sample.table, np.zeros(len(sample)), sample.y, sample.weight).whole(
        layout.size
    )


def _sums(counts: Counts, layout: Layout, facet: Facet) -> Array:
    """Counts do not tell the events' weights from the others', so both are taken to be as uneven."""
    target, weight = layout.model.target, counts.weight
    if target.is_numeric:
        once = counts.sums[:, 0]
        twice = counts.sums[:, 1] + once**2 / np.where(weight > 0, weight, np.inf)
    else:
        focus = facet.decision.classes(target) if layout.followed is None else layout.followed
        once = twice = counts.sums[np.arange(facet.size), np.asarray(focus, np.intp)]
    usual = weight / np.where(counts.effective_rows > 0, counts.effective_rows, np.inf)
    plain = [weight, once, twice]
    return np.column_stack([counts.rows, counts.rows, *plain, *(usual * one for one in plain)])
