"""Adding and removing derived columns."""

import json
from dataclasses import replace
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from trees import storage
from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.data.features import Feature
from trees.core.data.provenance import Lineage
from trees.core.data.role_money import columns_with_money
from trees.core.data.roles import Roles, with_roles
from trees.core.data.stacking import resized
from trees.core.data.table import Column, Table
from trees.core.derive import STEPS, Calculated, Step, derive, recipe_of
from trees.core.derive.recipes import BLANK_AT_CODES
from trees.core.derive.steps import Binned
from trees.core.export import export
from trees.core.ingest import Limits, Report
from trees.core.ingest.header import check_name
from trees.core.models.bins.model import BinSet
from trees.models import Dataset, Job, SavedModel, Snapshot, User
from trees.services import jobs
from trees.services.library import changes, provenance
from trees.services.tables import formulas, snapshots
from trees.storage import bounds

Steps = dict[str, Step]  # each derived column's, in the table's order


def steps_of(snapshot: Snapshot | None) -> Steps:
    columns = snapshots.outline(snapshot) if snapshot else ()
    return {column.name: recipe.step for column in columns if (recipe := recipe_of(column))}


def with_steps(table: Table, steps: Steps, dataset: Dataset, *, same_start: bool = False) -> Table:
    """The file's columns, then these derived ones. What shaped the columns that it has now stays known.

    With `same_start`, the table is the dataset's present one with rows appended.
    """
    before = (
        storage.table_of(dataset.current)
        if dataset.current and snapshots.has_lineage(dataset.current)
        else Table((), 0)
    )
    before = resized(before, table.n_rows) if same_start else before
    table = provenance.carried(
        before, table.with_columns(column for column in table if not column.notation.recipe)
    )
    for name, step in steps.items():
        try:
            check_name(name, table)
            made = derive(with_roles(table, dataset.roles), name, step)
        except RulewoodError as error:
            text = _("The derived column “{name}” cannot be made. {cause}")
            raise RulewoodError(text.format(name=name, cause=error)) from None
        if isinstance(step, Binned):
            own = provenance.step_lineage(table, step, dataset.team)
            made = replace(made, lineage=Lineage.joined([made.lineage, own]))
        table = provenance.carried(before, table.with_columns([*table, made]))
    return table


def preview(dataset: Dataset, snapshot: Snapshot, step: Step) -> tuple[Table, Column]:
    """The first rows of the step's sources, and what it makes of them."""
    sources = snapshots.rows_of(snapshot, 0, formulas.PREVIEW_ROWS, step.inputs)
    if isinstance(step, Calculated):  # the first rows may lack some categories
        return sources, formulas.parsed(snapshot, step.formula).evaluate(sources)
    return sources, derive(with_roles(sources, dataset.roles), "", step)


def binning_fields(model: SavedModel, column: str) -> dict[str, Any]:
    """What a step needs to apply a binning as it now is, whatever becomes of that model later."""
    bins = storage.content_of(model.current, BinSet) if model.current else None
    if not bins or not (alone := bins.only([column])).decisions():
        raise RulewoodError(_("The binning has no bins for “{column}”.").format(column=column))
    for feature in alone.features:
        alone = alone.reading(replace(feature, notation=replace(feature.notation, recipe=None)))
    learned_on = f"{model.pk}:{model.current and model.current.number}"
    return {"bins": json.loads(export(alone, "json")), "binning": model.name, "learned_on": learned_on}


def add(dataset: Dataset, name: str, step: Step, *, user: User, limits: Limits) -> Job | None:
    snapshot = snapshots.current_of(dataset)
    check_name(name, snapshots.outline(snapshot))
    if isinstance(step, Calculated):
        step = step.replace(formula=formulas.parsed(snapshot, step.formula).text)
    limits.check(columns=snapshot.columns + 1)
    summary = _("Derived the column “{name}”").format(name=name)
    return _start(dataset, steps_of(snapshot) | {name: step}, column_url(dataset, name), summary, user)


def column_url(dataset: Dataset, name: str) -> str:
    return f"{reverse('column', args=[dataset.pk])}?{urlencode({'name': name})}"


def remove(dataset: Dataset, name: str, *, user: User) -> Job | None:
    steps = steps_of(dataset.current)
    if steps.pop(name, None) is None:
        raise RulewoodError(_("There is no derived column “{name}”.").format(name=name))
    roles = Roles.of(**{"target": ""} | dataset.roles)
    in_money = (
        columns_with_money(storage.table_of(snapshots.current_of(dataset)), roles)
        if roles.payoff
        else {roles.amount}
    )
    if name in {*map(dataset.roles.get, ("target", "weight", "split_by")), *in_money}:
        raise RulewoodError(_("“{name}” has a role in this table. Change the roles first.").format(name=name))
    if dataset.roles and name in Roles.of(**dataset.roles).excluding_columns:
        raise RulewoodError(_("An exclusion tests “{name}”. Change the population first.").format(name=name))
    if users := [other for other, step in steps.items() if name in step.inputs]:
        text = _("“{name}” is needed by {columns}. Remove those first.")
        raise RulewoodError(text.format(name=name, columns=listed(users)))
    summary = _("Removed the derived column “{name}”").format(name=name)
    return _start(dataset, steps, reverse("derive", args=[dataset.pk]), summary, user)


def follow_codes(dataset: Dataset, *, user: User) -> Job | None:
    """Compute the derived columns again if their sources' special codes or orders have changed."""
    special, ordered = (dataset.roles.get(role, {}) for role in ("special", "ordered"))

    def is_as_set(source: Feature) -> bool:
        order = tuple(ordered.get(source.name, source.order))
        return {*source.special} == {*special.get(source.name, ())} and source.order in ((), order)

    recipes = filter(None, map(recipe_of, snapshots.outline(snapshots.current_of(dataset))))
    sources = (
        source for recipe in recipes if recipe.step.kind in BLANK_AT_CODES for source in recipe.sources
    )
    if all(map(is_as_set, sources)):
        return None
    summary = _("Derived the columns again, with the new special codes or orders")
    return _start(dataset, steps_of(dataset.current), dataset.get_absolute_url(), summary, user)


def run_derive(job: Job, progress: Progress) -> None:
    if (dataset := job.dataset) is None:
        raise jobs.Lost
    if str(dataset.current_id) != job.arguments["snapshot"]:
        raise snapshots.outdated()
    job.result_url = job.arguments["url"]
    steps = {name: STEPS[step["kind"]].of(**step) for name, step in job.arguments["steps"]}
    _store(dataset, steps, job.arguments["summary"], job.created_by, progress, job)


def _start(dataset: Dataset, steps: Steps, url: str, summary: str, user: User) -> Job | None:
    snapshot = snapshots.current_of(dataset)
    if bounds.is_small(bounds.of_table(snapshot)):
        _store(dataset, steps, summary, user, silent, None)
        return None
    listed_steps = [(name, step.model_dump(mode="json")) for name, step in steps.items()]
    return jobs.submit(
        "derive",
        team=dataset.team,
        user=user,
        title=_("Deriving columns of {name}").format(name=dataset.name),
        cells=snapshot.cells,
        arguments={"snapshot": str(snapshot.pk), "steps": listed_steps, "url": url, "summary": summary},
        dataset=dataset,
        back_url=reverse("derive", args=[dataset.pk]),
    )


def _store(
    dataset: Dataset, steps: Steps, summary: str, user: User | None, progress: Progress, job: Job | None
) -> None:
    base = snapshots.current_of(dataset)
    progress(0, _("Loading the table"))
    table = with_steps(storage.table_of(base), steps, dataset)
    progress(0.5, _("Storing the table"))
    with storage.Batch() as batch:
        snapshot = snapshots.draft(
            batch, table, Report.model_validate(base.report), base.options, base.version
        )
        with snapshots.changing(dataset, job) as latest:
            snapshots.make_current(latest, snapshot, table)
            changes.record(latest, summary, user=user)
