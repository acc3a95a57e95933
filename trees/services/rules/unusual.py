"""Rules for a table's unusual rows.

They are an ordinary rule set on a reading of its own, which has the forest's score and flag beside the
table's columns. So every edit is counted against the same flags, and the table itself gains no column.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.urls import reverse
from django.utils.translation import get_language

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.data.roles import Roles, feature_names
from trees.core.data.table import Array, Table
from trees.core.fidelity.report import Fidelity
from trees.core.models.rules.model import RuleSet
from trees.core.scoring import check_columns
from trees.core.unusual.groups import Summary, by_score, fidelity_of, summary_of
from trees.core.unusual.params import ADDED, UnusualParams
from trees.core.validation import Parts, Validation
from trees.models import Dataset, Job, Revision, Snapshot, User
from trees.services import jobs
from trees.services.library.source import Source
from trees.services.rules import rule_sets, set_rows
from trees.services.tables import snapshots, versions

if TYPE_CHECKING:
    from trees.core.unusual.finding import Flagged

KIND = "unusual"
_COST = 5  # times a fit's, roughly; it only picks the queue
_BYTES = 50_000  # of a summary or a fidelity, roughly


def start(dataset: Dataset, params: UnusualParams, *, user: User, name: str = "", **roles: Any) -> Job:
    """`roles`, such as `ignore`, are laid over the table's own."""
    snapshot = snapshots.current_of(dataset)
    chosen = Roles.of(**{"target": ""} | dataset.roles | roles)
    snapshots.outline(snapshot).select([*chosen.ignore, *chosen.include])  # refuses a misspelt name at once
    return jobs.submit(
        KIND,
        team=dataset.team,
        user=user,
        title=_("Finding unusual rows in {table}").format(table=dataset.name),
        cells=snapshot.cells * _COST,
        arguments=Source(snapshot, chosen, Validation.of()).arguments(params) | {"name": name},
        dataset=dataset,
        back_url=reverse("find_unusual", args=[dataset.pk]),
    )


def run(job: Job, progress: Progress) -> None:
    from trees.core.unusual.finding import find_unusual

    progress(0, _("Loading the table"))
    asked, params = Source.from_arguments(job.arguments), UnusualParams.of(**job.arguments["params"])
    found = find_unusual(storage.table_of(asked.snapshot), asked.roles, params, part(progress, 0.05, 0.9))
    job.result = {"flagged": int(found.flags.sum()), "notes": found.notes}
    if not found.flags.any():
        with jobs.finishing(job):
            job.result_url = f"{job.back_url}?job={job.pk}"
        return
    name = job.arguments["name"] or _("Unusual rows of {table}").format(table=asked.snapshot.dataset.name)
    with storage.Batch() as batch:
        source = source_of(batch, asked.snapshot, found)
        first = rule_sets.measured(batch, policy_of(found), source, found.notes)
        with jobs.finishing(job):
            source.snapshot.save()
            summary = _("Described an isolation forest’s flags")
            job.model = rule_sets.store(
                first, source, user=job.created_by, name=name, summary=summary, params=params
            )
            job.result_url = reverse("unusual", args=[job.model.pk])


def source_of(batch: storage.Batch, base: Snapshot, found: "Flagged") -> Source:
    """Its snapshot is not saved yet."""
    snapshot = versions.draft(batch, found.table, base, base.version)
    return Source(snapshot, found.roles, found.validation)


def policy_of(found: "Flagged") -> rule_sets.Policy:
    *outcomes, default = found.outcomes
    return rule_sets.Policy(tuple(zip(found.rules, outcomes, strict=True)), default)


def found_again(base: Revision, table: Table) -> "Flagged":
    """By a new forest, on the same columns of other rows."""
    from trees.core.unusual.finding import find_unusual

    old = Source.of(base)
    offered = feature_names(snapshots.outline(old.snapshot), old.roles)
    check_columns([column.feature for column in snapshots.outline(old.snapshot).select(offered)], table)
    own = {
        role: {name: value for name, value in getattr(old.roles, role).items() if name in offered}
        for role in ("special", "ordered")
    }
    others = [name for name in table.names if name not in offered]
    roles = Roles.of(target="", ignore=others, include=offered, exclusions=old.roles.exclusions, **own)
    found = find_unusual(table, roles, UnusualParams.of(**base.setup["params"]))
    if not found.flags.any():
        raise RulewoodError(found.notes[0])
    return found


def follows_forest(revision: Revision) -> bool:
    """Whether it has its rows, with the forest's score and flag."""
    return revision.snapshot_id is not None and "most_flagged" in revision.setup.get("params", {})


def summary(revision: Revision) -> Summary:
    def make() -> Summary:
        rules = _rules(revision)
        return summary_of(rules, _all_rows(rules, revision).training)

    return storage.kept(("unusual", revision.file.name, get_language()), make, lambda _made: _BYTES)


def fidelity(revision: Revision) -> Fidelity:
    def make() -> Fidelity:
        rules = _rules(revision)
        return fidelity_of(rules, set_rows.parts_for(rules, Source.of(revision)))

    return storage.kept(("to the forest", revision.file.name, get_language()), make, lambda _made: _BYTES)


def rows_of(revision: Revision, which: str) -> tuple[Table, Array]:
    """The table and some positions in it, the most unusual first.

    `which` is a rule's number, or "flagged", "missed" (by the rules) or "extra" (taken, but not flagged).
    """
    rules = _rules(revision)
    parts, table = _all_rows(rules, revision), storage.table_of(Source.of(revision).snapshot)
    found, flagged = rules.assign(parts.training.table), parts.training.y == rules.target.followed
    taken, numbers = found < len(rules.rules), [*map(str, range(1, len(rules.rules) + 1))]
    masks = {"flagged": flagged, "missed": flagged & ~taken, "extra": taken & ~flagged}
    if which not in (*masks, *numbers):
        raise RulewoodError(_("There is no rule {number}.").format(number=which))
    rows = parts.training_rows[masks[which] if which in masks else found == int(which) - 1]
    tested = [] if which in masks else [c.column for c in rules.rules[int(which) - 1] if c.column in table]
    shown = table.select(dict.fromkeys([*table.names[: len(ADDED)], *tested, *table.names]))
    return shown, by_score(table, rows)


def _all_rows(rules: RuleSet, revision: Revision) -> Parts:
    return set_rows.parts_for(
        rules, replace(Source.of(revision), validation=Validation.of(validation="none"))
    )


def _rules(revision: Revision) -> RuleSet:
    if not follows_forest(revision):
        raise RulewoodError(_("This model does not describe an isolation forest’s flags."))
    return storage.content_of(revision, RuleSet)
