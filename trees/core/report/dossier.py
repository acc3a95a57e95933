"""All that a report is written from. The app and the command line each fill one in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

import pyarrow as pa

from trees.core.data.roles import Roles
from trees.core.evaluation.metrics import Quality
from trees.core.explore.waterfall import Waterfall
from trees.core.export.disclosure import TINY
from trees.core.export.reports.document import Block, Field
from trees.core.export.reports.groups import Groups
from trees.core.export.reports.sheets import UNTESTED, Counted, Validated, samples_of
from trees.core.ingest.identifiers import text_is_key
from trees.core.models.protocol import Model
from trees.core.monitor import Watch
from trees.core.scorecard.money import MoneyByPoints
from trees.core.scorecard.quality import Totals
from trees.core.swap.sets import Swap


@dataclass(frozen=True, eq=False)
class Data:
    """Where the rows came from."""

    facts: list[tuple[str, str]]
    roles: Roles
    population: Waterfall
    identifiers: frozenset[str]  # the columns whose values name people
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Scored:
    """One sample, by a scorecard's totals."""

    title: str
    totals: Totals
    money: MoneyByPoints | None = None


@dataclass(frozen=True, eq=False)
class Compared:
    swap: Swap
    champion: str
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Proof:
    """What Verify found, without the rows on which an export differs."""

    checks: Sequence[tuple[str, int, int | None]] = ()  # an export, its rows, and those that agree if it ran
    table_rows: int = 0
    made_up_rows: int = 0
    notes: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        return bool(self.checks) and all(rows == agreeing for _export, rows, agreeing in self.checks)


@dataclass(frozen=True)
class Act:
    """Something done to a revision."""

    revision: int
    who: str
    when: datetime | None
    what: str = ""


@dataclass(frozen=True)
class Record:
    """A model's history, up to the revision of the report."""

    edits: list[Act]  # the latest first
    published: Act | None  # whichever revision is published now
    earlier: Act | None = None  # when this one was, if it no longer is


@dataclass(frozen=True, eq=False)
class Dossier:
    model: Model
    name: str
    day: date
    proof: Proof
    description: str = ""
    method: str = ""  # a tree's algorithm
    settings: list[tuple[str, str]] | None = None  # those that are not the defaults; None if it has none
    validated: Validated = UNTESTED
    basis: str = ""  # what is known of its rows, where provenance does not say it all
    doubts: Sequence[str] = ()  # of the figures, besides those of provenance
    held_out_as: str = ""  # how the validation rows were chosen
    data: Data | None = None
    qualities: Sequence[Quality] = ()  # in training and in validation, where counts cannot give them
    scored: Sequence[Scored] = ()
    cut_off: int | None = None
    extremes: tuple[str, str] | None = None  # the outcomes on the two sides of a cut-off
    floors: Mapping[str, float] = field(default_factory=dict)  # each column's strength by chance
    compared: Compared | str = ""  # or why there is no comparison
    watch: Watch | None = None
    watch_notes: Sequence[str] = ()
    record: Record | None = None
    least: int = TINY  # the outcomes of smaller groups are withheld

    @cached_property
    def identifiers(self) -> frozenset[str]:
        """The columns whose values name people. A model keeps them as categories, which give them away."""
        rows = int(self.model.decisions()[0].counts.rows.sum())
        named = (one for one in self.model.used_features if one.categories)
        evident = (one.name for one in named if text_is_key(one.name, pa.array(one.categories), rows, rows))
        return frozenset(evident).union(self.data.identifiers if self.data else ())

    def samples(self, position: int = 0) -> list[Counted]:
        return samples_of(self.model, self.validated, position)

    def groups(self, position: int = 0) -> Groups:
        """Of one of its decisions."""
        target = self.model.target
        classes = self.model.decisions()[position].classes(target)
        return Groups.of(self.samples(position), target, classes, self.least)


@dataclass(frozen=True)
class Account:
    """What one kind of model has to say of itself."""

    opening: str  # what it is
    findings: list[str]  # what it does on the last sample
    highlights: list[Field]
    model: list[Block]
    performance: list[Block]
    money: list[Block] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
