"""A model's money. It is stored nowhere, so that a new payoff table reaches the models that exist."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import TypeVar

import numpy as np
from django.utils.translation import get_language

from trees import storage
from trees.core.base.errors import RulewoodError, titled
from trees.core.base.i18n import _
from trees.core.data.conditions import first_matches
from trees.core.data.features import Feature
from trees.core.data.role_money import money_for, stakes_in, stakes_in_second
from trees.core.data.roles import MONEY, Roles
from trees.core.data.sample import Sample
from trees.core.data.stakes import Stakes
from trees.core.data.table import Array, Table
from trees.core.derive import with_derived
from trees.core.models.protocol import Decision
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.tree.model import Tree
from trees.core.scorecard.money import MoneyByPoints
from trees.core.stats.money import Money
from trees.core.validation import Parts
from trees.models import Job, Revision, Snapshot
from trees.services.library.source import Source
from trees.services.tables.snapshots import outline
from trees.storage import memory_cache

Summed = TypeVar("Summed")
Sums = list[Money | None]  # for training, then any validation; None if a second table lacks the columns


@dataclass(frozen=True)
class Ledger:
    """A source's rows, with the Amount and the payoff table that apply to them now."""

    source: Source
    roles: Roles

    @classmethod
    def of(cls, source: Source) -> "Ledger | None":
        """None if there is no money to show. That takes no rows to find out."""
        if not _may_have_money(source):
            return None
        ledger = cls(source, _present_roles(source))
        return ledger if ledger.roles.amount or ledger.outcomes else None

    @classmethod
    def of_model(cls, revision: Revision) -> "Ledger | None":
        return cls.of(Source.of(revision)) if revision.snapshot else None

    @property
    def key(self) -> tuple[Hashable, ...]:
        return *self.source.key, self.roles.model_dump_json(include={*MONEY, "special", "ordered"})

    @cached_property
    def parts(self) -> Parts:
        """The source's, with these stakes."""
        parts, stakes = self.source.parts(), self._staked[0]
        validation = parts.validation and replace(parts.validation, stakes=stakes[1])
        return replace(parts, training=replace(parts.training, stakes=stakes[0]), validation=validation)

    @property
    def samples(self) -> list[Sample]:
        return [sample for sample in (self.parts.training, self.parts.validation) if sample]

    @property
    def notes(self) -> list[str]:
        return self._staked[1]

    @property
    def has_events(self) -> bool:
        return self.parts.training.target.followed_class is not None

    @property
    def outcomes(self) -> list[str]:
        """Those with a payoff."""
        return [*self.roles.payoff] if self.roles.payoff and self.has_events else []

    @property
    def extremes(self) -> tuple[str, str] | None:
        """The outcomes on the two sides of a cut-off: for likely events, and for the other rows."""
        return (self.parts.training.stakes or Stakes()).extremes if self.outcomes else None

    @property
    def earning(self) -> list[str]:
        """Without those, such as declining, that earn nothing on any row."""
        stakes = self.parts.training.stakes or Stakes()
        return [name for name in self.outcomes if any(map(np.any, stakes.earnings[name]))] or self.outcomes

    def summed(
        self, features: Iterable[Feature], add: Callable[[Money, Table], Summed]
    ) -> list[Summed | None]:
        """`add` gets each sample's money row by row, and a table that has these columns."""
        features = [*features]
        return [
            add(money, _table(sample, snapshot, rows, features)) if (money := Money.of_rows(sample)) else None
            for sample, (snapshot, rows) in zip(self.samples, self._places(), strict=False)
        ]

    def in_groups(self, decision: Decision) -> Sums:
        count = len(decision.counts.rows)
        return self.summed(
            decision.used_features, lambda money, table: money.grouped(decision.assign(table), count)
        )

    def by_decision(self, revision: Revision, position: int = 0) -> Sums:
        """In the groups of one of a revision's decisions."""
        decision = storage.content_of(revision).decisions()[position]
        return self.kept((revision.file.name, position), lambda: self.in_groups(decision))

    def by_decisions(self, revision: Revision) -> list[Sums]:
        return [self.by_decision(revision, i) for i in range(len(storage.content_of(revision).decisions()))]

    def by_node(self, revision: Revision) -> Sums:
        tree = storage.content_of(revision, Tree)

        def add(money: Money, table: Table) -> Money:
            return money.grouped(tree.leaves_of(table), tree.shape.n_nodes).map(tree.shape.rolled_up)

        return self.kept((revision.file.name, "nodes"), lambda: self.summed(tree.used_features, add))

    def by_mined_rule(self, job: Job) -> Sums:
        """Each with all the rows that pass it."""
        mined = storage.content_of(job, RuleSet)

        def add(money: Money, table: Table) -> Money:
            return money.among(first_matches([rule], mined.features, table) == 0 for rule in mined.rules)

        return self.kept((job.file.name, "hits"), lambda: self.summed(mined.used_features, add))

    def by_points(self, revision: Revision) -> list[MoneyByPoints | None]:
        card = storage.content_of(revision, Scorecard)

        def make() -> list[MoneyByPoints | None]:
            return self.summed(
                card.used_features, lambda money, table: MoneyByPoints.of(money, card.totals(table))
            )

        key = "money", self.key, revision.file.name, "points"
        return storage.kept(key, make, lambda made: _blocks_of(one.sums for one in made if one))

    def kept(self, what: Hashable, make: Callable[[], Sums]) -> Sums:
        return storage.kept(("money", self.key, what), make, _blocks_of)

    def _places(self) -> Iterator[tuple[Snapshot, Array]]:
        source, parts = self.source, self.source.parts()
        yield source.snapshot, parts.training_rows
        if parts.validation_rows is not None:
            yield source.second or source.snapshot, parts.validation_rows

    @cached_property
    def _staked(self) -> tuple[list[Stakes | None], list[str]]:
        def make() -> tuple[list[Stakes | None], list[str]]:
            found = [self._stakes_at(*place) for place in self._places()]
            titles = _("Training"), _("Validation")
            notes = [
                titled(title, note) if len(found) > 1 else note
                for title, (_stakes, said) in zip(titles, found, strict=False)
                for note in said
            ]
            return [stakes for stakes, _said in found], notes

        return storage.kept(("stakes", self.key, get_language()), make, lambda made: _blocks_of(made[0]))

    def _stakes_at(self, snapshot: Snapshot, rows: Array) -> tuple[Stakes | None, list[str]]:
        table = storage.table_of(snapshot)
        if snapshot == self.source.snapshot:
            return stakes_in(table, self.roles, rows)
        derived = (column.feature for column in outline(self.source.snapshot) if column.notation.recipe)
        return stakes_in_second(with_derived(table, derived), self.roles, rows)


def fingerprint(revision: Revision) -> str:
    """Changes whenever the model's money does, and is empty if it has none. That takes no rows."""
    if revision.snapshot is None or not _may_have_money(Source.of(revision)):
        return ""
    return sha256(
        json.dumps([revision.snapshot.dataset.roles, str(revision.second_id)], sort_keys=True).encode()
    ).hexdigest()


def _may_have_money(source: Source) -> bool:
    return any(source.snapshot.dataset.roles.get(role) or getattr(source.roles, role) for role in MONEY)


def padded(sums: Sequence[Summed | None], samples: int) -> list[Summed | None]:
    """A model may have validation counts without their rows, as when its second table was deleted."""
    return [*sums, None][:samples]


def _present_roles(source: Source) -> Roles:
    """The table's Amount and payoffs where they fit the source, and otherwise those that it was made with."""
    own, columns = source.roles, storage.table_of(source.snapshot)
    stored = source.snapshot.dataset.roles
    theirs = money_for(columns, Roles.of(**stored)) if stored else own
    if theirs.payoff and not _has_same_event(source, theirs):
        payoff = {} if own.payoff == theirs.payoff else own.payoff
    else:
        payoff = theirs.payoff or own.payoff
    # Special codes that were named since are no amounts either.
    special = theirs.special | own.special
    return own.replace(
        amount=theirs.amount or own.amount,
        payoff=payoff,
        special=special,
        ordered=theirs.ordered | own.ordered,
    )


def _has_same_event(source: Source, theirs: Roles) -> bool:
    own = source.roles
    if own.target != theirs.target or own.event == theirs.event:
        return own.target == theirs.target
    try:
        other = replace(source, roles=own.replace(event=theirs.event)).parts()
    except RulewoodError:
        return False
    return other.training.target.event == source.parts().training.target.event


def _table(sample: Sample, snapshot: Snapshot, rows: Array, features: Sequence[Feature]) -> Table:
    """A rule may test a scorecard's points, or a column that its roles left out."""
    if not (missing := [feature for feature in features if feature.name not in sample.table]):
        return sample.table
    more = with_derived(storage.table_of(snapshot), missing).select(feature.name for feature in missing)
    return Table.of([*sample.table, *more.take(rows)])


def _blocks_of(several: Iterable[Money | Stakes | None]) -> memory_cache.Blocks:
    return memory_cache.of_arrays(*(array for one in several if one for array in one.arrays))
