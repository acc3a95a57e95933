"""A table's figures. Each is kept, or for a large table made by a job, so that its page stays quick."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from django.utils.translation import get_language

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.data.roles import Roles, with_codes
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array, Table
from trees.core.explore import pairs
from trees.core.explore.groups import Bar, Groups, Outcome, figures_of, groups_of, outcome_of, total_of
from trees.core.explore.proposals import Proposal, in_orders, orders_of, proposals
from trees.core.explore.screening import screen, shapes_of, summary_of
from trees.core.validation import Validation
from trees.models import Dataset, Job, Snapshot, User
from trees.services import jobs
from trees.services.tables import snapshots
from trees.services.tables.roles import guessed_target
from trees.storage import bounds

CHART_GROUPS = 30
CROSS_GROUPS = 10
CROSS_CATEGORIES = 30
Value = TypeVar("Value")


@dataclass(frozen=True)
class Following:
    """What a chart follows across its groups, or why it can only count their rows."""

    target: Target | None = None
    followed: str | None = None
    weighted: bool = False
    problem: str = ""


@dataclass(frozen=True)
class ColumnProfile:
    summary: dict[str, Any]
    bars: list[tuple[str, Bar]]
    ordinary: int  # the bars before those of rare categories, special codes and blanks
    total: Bar
    is_ordered: bool  # of categories


class TableProfile:
    """A table's current columns with its roles. Until a target is chosen, the likeliest one stands in."""

    def __init__(self, dataset: Dataset, snapshot: Snapshot) -> None:
        self.dataset, self.snapshot, self.outline = dataset, snapshot, snapshots.outline(snapshot)
        self.roles = Roles.of(**dataset.roles or {"target": guessed_target(dataset, self.outline)})

    def screening(self, *, user: User, may_wait: bool, again: bool = False) -> dict[str, Any] | Job | None:
        """The figures, or the job that makes them, or None if they take longer than the caller may wait."""
        roles = self.roles.without_money.replace(ignore=(), order=())
        key = hashlib.sha256(f"{self.snapshot.pk} floors {roles.model_dump_json()}".encode()).hexdigest()
        if bounds.is_small(cost := bounds.of_table(self.snapshot)):
            table = self.snapshot
            return (
                self._kept(key, lambda: _screening(storage.table_of(table), roles, silent))
                if may_wait
                else None
            )
        job = self.dataset.jobs.filter(kind="screen", arguments__key=key).first()
        if job is None or (again and job.state in (Job.State.FAILED, Job.State.CANCELLED)):
            job = jobs.submit(
                "screen",
                team=self.dataset.team,
                user=user,
                title=_("Screening the columns of {name}").format(name=self.dataset.name),
                cells=cost,
                arguments={
                    "key": key,
                    "snapshot": str(self.snapshot.pk),
                    "roles": roles.model_dump(mode="json"),
                },
                dataset=self.dataset,
                back_url=self.dataset.get_absolute_url(),
            )
        return job.result if job.state == Job.State.DONE else job

    def column(self, name: str, *, follow: str | None, equal_counts: bool) -> tuple[ColumnProfile, Following]:
        """One column's summary, and the target over its groups."""

        def make() -> tuple[ColumnProfile, Following]:
            table, outcome, following = self._with_outcome([name], follow)
            order = table[name].order or ()
            most = CROSS_GROUPS if equal_counts else max(CHART_GROUPS, len(order))
            groups = groups_of(table[name], most, equal_counts=equal_counts)
            bars = [*zip(groups.labels, figures_of(groups.codes, len(groups.labels), outcome), strict=True)]
            total = total_of(table.n_rows, outcome)
            return ColumnProfile(
                summary_of(table[name]), bars, groups.ordinary, total, bool(order)
            ), following

        return self._kept(("column", name, follow, equal_counts), make)

    def cross_table(
        self, down: str, across: str, *, follow: str | None
    ) -> tuple[pairs.CrossTable, Following]:
        def grouped(table: Table, name: str) -> Groups:
            most = CROSS_GROUPS if table[name].kind.ordered else CROSS_CATEGORIES
            return groups_of(table[name], most, equal_counts=True)

        def make() -> tuple[pairs.CrossTable, Following]:
            table, outcome, following = self._with_outcome([down, across], follow)
            return pairs.cross_table(grouped(table, down), grouped(table, across), outcome), following

        return self._kept(("cross", down, across, follow), make)

    def answers(self) -> Sample:
        """The target alone, in the rows that count."""
        return outcome_of(self._with_roles([]), self.roles).sample

    def proposals(self) -> dict[str, Proposal]:
        return self._kept("proposals", lambda: proposals(storage.table_of(self.snapshot), self.roles))

    def correlations(self, names: list[str], measure: str) -> Array:
        return self._kept(
            ("pairs", *names, measure), lambda: pairs.correlations(self._columns(names), measure)
        )

    def _columns(self, names: Sequence[str | None]) -> Table:
        return with_codes(snapshots.columns_of(self.snapshot, names), self.roles.special)

    def _with_roles(self, names: list[str]) -> Table:
        roles = self.roles
        excluding = (name for name in roles.excluding_columns if name in self.outline)
        return self._columns([*names, roles.target, roles.weight, roles.split_by, *excluding])

    def _with_outcome(self, names: list[str], follow: str | None) -> tuple[Table, Outcome | None, Following]:
        roles, plain = self.roles, self._with_roles(names)
        has_categories = any(not plain[name].kind.ordered for name in names)
        table = in_orders(plain, orders_of(roles, proposals(plain, roles) if has_categories else {}))
        try:
            outcome = outcome_of(plain, roles, follow)
        except RulewoodError as error:
            return table, None, Following(problem=str(error))
        return table, outcome, Following(outcome.target, outcome.followed, bool(self.roles.weight))

    def _kept(self, what: Hashable, make: Callable[[], Value]) -> Value:
        roles = self.roles.without_money.replace(ignore=(), order=()).model_dump_json()
        return storage.kept((self.snapshot.pk, roles, get_language(), what), make, lambda _found: 100_000)


def run_screen(job: Job, progress: Progress) -> None:
    if (snapshot := Snapshot.objects.filter(pk=job.arguments["snapshot"]).first()) is None:
        raise snapshots.outdated()
    progress(0, _("Loading the table"))
    job.result = _screening(storage.table_of(snapshot), Roles.of(**job.arguments["roles"]), progress)
    with jobs.finishing(job):
        job.result_url = job.back_url


def _screening(table: Table, roles: Roles, progress: Progress) -> dict[str, Any]:
    orders = orders_of(roles, proposals(table, roles))
    shapes = shapes_of(in_orders(with_codes(table, roles.special), orders))
    found: dict[str, Any] = {"shapes": shapes, "ordered": [*orders], "strengths": {}}
    try:
        outcome = outcome_of(table, roles)
        strengths = screen(table, roles, part(progress, 0.15, 1), Validation.of())
    except RulewoodError as error:
        return found | {"problem": str(error)}
    target = outcome.target
    return found | {
        "strengths": {name: asdict(strength) for name, strength in strengths.items()},
        "classes": len(target.classes),
        "event": target.followed_class,
        "rate": total_of(table.n_rows, outcome).rate,
    }
