"""What a binning's rows said of it, kept with each revision so that its pages read no rows."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from trees import storage
from trees.core.base.i18n import _, ngettext
from trees.core.base.settings import Settings
from trees.core.binning import BinParams, bin_table
from trees.core.binning.choice import Drop
from trees.core.binning.judged import Judged
from trees.core.data.provenance import Provenance
from trees.core.data.sample import Counts, Target
from trees.core.models.bins.model import BinSet, Term
from trees.models import Revision
from trees.services.library import revisions


@dataclass(frozen=True)
class BinReport:
    """A revision's `report`. That of an imported binning is empty."""

    notes: list[str] = field(default_factory=list)
    validated_on: str = ""
    validation_counts: dict[str, dict[str, list[Any]]] = field(default_factory=dict)  # by column
    params: dict[str, dict[str, Any]] = field(default_factory=dict)  # of columns that were binned again
    from_tree: bool = False
    floors: dict[str, float] = field(default_factory=dict)  # by column
    dropped: list[dict[str, Any]] = field(default_factory=list)  # each a Drop
    provenance: Provenance = Provenance()  # the revision has a field for it

    @classmethod
    def of(cls, revision: Revision) -> "BinReport":
        stored = {f.name: revision.report[f.name] for f in fields(cls) if f.name in revision.report}
        return cls(**stored, provenance=revision.provenance)

    @property
    def drops(self) -> list[Drop]:
        return [Drop(**stored) for stored in self.dropped]

    def only(self, columns: Container[str]) -> "BinReport":
        def kept(by_column: dict[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in by_column.items() if name in columns}

        return replace(self, validation_counts=kept(self.validation_counts), floors=kept(self.floors))

    def with_counts(self, counted: Mapping[str, Counts]) -> "BinReport":
        plain = {name: counts.to_json() for name, counts in counted.items()}
        return replace(self, validation_counts=self.validation_counts | plain)

    def unvalidated(self) -> "BinReport":
        """It never had validation rows, or they have been deleted."""
        provenance = replace(self.provenance, tested=False)
        return replace(self, validation_counts={}, validated_on="", provenance=provenance)

    def found_by(self, title: str, params: Settings | None) -> "BinReport":
        return replace(self, params=self.params | {title: params.model_dump(mode="json")}) if params else self

    def judge(self, binning: Term, target: Target, validation: Counts | None = None) -> Judged:
        """On the stored validation counts, unless others are given."""
        if validation is None and (stored := self.validation_counts.get(binning.title)):
            validation = Counts.from_json(stored)
        tested = bin_table(binning, target, validation) if validation else None
        return Judged(
            bin_table(binning, target), tested, self.provenance.title, self.floors.get(binning.title)
        )

    def ranked(self, bins: BinSet) -> list[Judged]:
        """The strongest column first."""
        judged = (self.judge(binning, bins.target) for binning in bins.decisions())
        return sorted(judged, key=lambda column: -column.training.strength[1])

    def limits(self, column: str, setup: dict[str, Any]) -> BinParams | None:
        """The settings that found a column's bins. A tree's cuts and imported bins had none."""
        stored = self.params.get(column) or (None if self.from_tree else setup.get("params"))
        return BinParams.of(**stored) if stored else None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "provenance"}

    def draft(self, batch: storage.Batch, bins: BinSet) -> revisions.Draft:
        return revisions.draft(
            batch, bins, headline=self._headline(bins), report=self.to_json(), provenance=self.provenance
        )

    def _headline(self, bins: BinSet) -> str:
        count, best = len(bins.decisions()), self.ranked(bins)[0].samples[-1][1]
        figure, value = best.strength
        return ngettext(
            "{count:,} column · {figure} {value:.3f} ({sample})",
            "{count:,} columns · strongest: {figure} {value:.3f} ({sample})",
            count,
        ).format(count=count, figure=_(figure), value=value, sample=self.provenance.sample)


def validation_of(bins: BinSet, report: dict[str, Any]) -> Sequence[Counts | None]:
    stored = report.get("validation_counts", {})
    return [Counts.from_json(stored[one.title]) if one.title in stored else None for one in bins.decisions()]
