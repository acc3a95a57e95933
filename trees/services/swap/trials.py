"""The rows that a model is compared on, and who has seen them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from django.utils.translation import get_language

from trees import storage
from trees.core.base.i18n import _
from trees.core.data.provenance import Provenance
from trees.core.data.role_edits import for_other_table
from trees.core.data.table import Table
from trees.core.derive import with_derived
from trees.core.models.rules.model import RuleSet
from trees.core.swap.choosing import cohort_of, held_out
from trees.core.swap.cohort import Cohort
from trees.core.swap.deciders import Verdicts
from trees.core.swap.retiring import Retiring
from trees.core.swap.sets import Swap
from trees.models import Revision, Snapshot
from trees.services import money
from trees.services.library.champions import Champion
from trees.services.library.provenance import borrowed
from trees.services.library.source import Source
from trees.services.tables.snapshots import outline
from trees.storage import memory_cache

Rows = Literal["validation", "all"]


@dataclass(frozen=True)
class Trial:
    """The rows that policies are tried on: those that a source holds out if it has any, or else all."""

    source: Source
    asked: Rows = "validation"

    @cached_property
    def has_held_out(self) -> bool:
        return self.source.whole.parts().validation is not None

    @property
    def rows(self) -> Rows:
        return self.asked if self.has_held_out else "all"

    @property
    def snapshot(self) -> Snapshot:
        return (self.rows == "validation" and self.source.second) or self.source.snapshot

    @cached_property
    def table(self) -> Table:
        derived = (column.feature for column in outline(self.source.snapshot) if column.notation.recipe)
        return with_derived(storage.table_of(self.snapshot), derived)

    @cached_property
    def cohort(self) -> Cohort:
        source = self.source.whole
        ledger = money.Ledger.of(source)
        roles = ledger.roles if ledger else source.roles

        def made() -> Cohort:
            parts = source.parts()
            own = roles
            if self.snapshot != source.snapshot:
                own, _notes = for_other_table(roles, storage.table_of(source.snapshot), self.table)
            cohort = cohort_of(self.table, own, parts.training.target)
            if self.rows == "all":
                return cohort
            if source.second:
                tested = ~cohort.known | np.isin(cohort.rows, parts.tested_rows)
                return cohort.take(np.flatnonzero(tested))
            return held_out(cohort, parts, self.table, source.roles, source.validation)

        key = "cohort", source.key, roles.model_dump_json(), self.rows, get_language()
        return storage.kept(key, made, lambda cohort: memory_cache.of_arrays(*cohort.arrays))

    def verdicts(self, side: Champion) -> Verdicts:
        return side.verdicts(self.snapshot, self.source.snapshot.dataset)

    def swap(self, champion: Champion, challenger: Champion) -> Swap:
        return Swap.of(self.cohort, self.verdicts(champion), self.verdicts(challenger))

    def retiring(self, revision: Revision) -> Retiring:
        """Rules on top of a policy matter only where it lets a row through."""
        cohort = self.cohort
        if base := self.source.on_top:
            cohort = cohort.among(self.verdicts(base).let_through())
        return Retiring.of(storage.content_of(revision, RuleSet), self.table, cohort)

    def warnings(self, revision: Revision, champion: Champion | None) -> list[str]:
        """Where the challenger or the champion has seen these rows, and so is flattered."""
        if self.rows == "all":
            return [_("These rows include those that the challenger learned from, which flatter it.")]
        said = []
        if warning := self._seen_by(revision).warning:
            said.append(_("Challenger: {warning}").format(warning=warning))
        theirs = champion.revision_in(self.source.snapshot.dataset) if champion else None
        if theirs and (warning := self._seen_by(theirs).warning):
            said.append(_("Champion: {warning}").format(warning=warning))
        return said

    def _seen_by(self, revision: Revision) -> Provenance:
        model, whole = revision.model, self.source.whole
        origin = Source.of(revision) if revision.snapshot_id else None
        seen = Provenance(tested=True).plus(*borrowed(revision.provenance, origin, whole))
        if origin and origin.whole == whole:
            seen = replace(revision.provenance, tested=True)
        base = Champion.under(model)
        under = base.revision_in(whole.snapshot.dataset) if base else None
        return seen.plus(*self._seen_by(under).uses) if under else seen
