"""Fitting trees on a worker."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.urls import reverse

from trees import storage
from trees.core.base.i18n import _, ngettext
from trees.core.base.progress import Progress, part
from trees.core.data.sample import Counts
from trees.core.models.tree.model import Leaves, Tree
from trees.core.tree.algorithms import ALGORITHMS
from trees.core.tree.params import TreeParams
from trees.core.tree.plan import recommended_for
from trees.core.tree.readability import compare
from trees.core.tree.report import TreeReport, fit_and_report
from trees.models import Job, Revision, SavedModel, Snapshot, User
from trees.services import jobs
from trees.services.library import provenance, revision_jobs, revisions
from trees.services.library.source import Source


def recommended(snapshot: Snapshot) -> TreeParams:
    return recommended_for(snapshot.rows)


def start_fit(source: Source, params: TreeParams, *, user: User, name: str = "") -> Job:
    dataset = source.snapshot.dataset
    name = name or _default_name(source, params)
    job = jobs.submit(
        "fit",
        team=dataset.team,
        user=user,
        title=_("Fitting {name}").format(name=name),
        cells=_cost(source, params),
        arguments=source.arguments(params) | {"name": name},
        dataset=dataset,
    )
    return jobs.with_form(job, reverse("fit", args=[dataset.pk]))


def _default_name(source: Source, params: TreeParams) -> str:
    if params.method.guided:  # the usual kind needs no name, least of all for a newcomer
        return _("Tree for {target}").format(target=source.roles.target)
    return _("{algorithm} tree for {target}").format(
        algorithm=_(params.method.title), target=source.roles.target
    )


def _cost(source: Source, params: TreeParams) -> int:
    """In cells of a fit with the default folds."""
    fits = source.validation.folds if source.validation.validation == "kfold" else 1
    fits *= max(1, params.cv // TreeParams.of().cv) * params.method.cost
    return source.snapshot.cells * fits


def run_fit(job: Job, progress: Progress) -> None:
    progress(0, _("Loading the table"))
    source, params = Source.from_arguments(job.arguments), TreeParams.of(**job.arguments["params"])
    found = fit_and_report(source.parts(), params, part(progress, 0.05, 0.95))
    with storage.Batch() as batch:
        first = draft_of(
            batch, replace(found, provenance=found.provenance.plus(*provenance.of_fit(source).uses))
        )
        name = job.arguments["name"]
        revision_jobs.finish_with_model(job, first, name=name, summary=_("Fitted"), **source.fields(params))


def draft_of(batch: storage.Batch, found: TreeReport, **more: Any) -> revisions.Draft:
    headline = size_of(found.tree)
    figures = (found.validation or found.training).figures
    name, score = ("R²", figures["r2"]) if "r2" in figures else ("AUC", figures["auc"])
    if score is not None:
        headline += _(" · {figure} {score:.3f} ({sample})").format(
            figure=name, score=score, sample=found.provenance.sample
        )
    return revisions.draft(
        batch, found.tree, headline=headline, report=found.report() | more, provenance=found.provenance
    )


def imported(batch: storage.Batch, tree: Tree) -> revisions.Draft:
    return revisions.draft(batch, tree, headline=size_of(tree), report={})


def validation_counts(report: dict[str, Any]) -> Counts | None:
    """At every node."""
    stored = report.get("validation_counts")
    return Counts.from_json(stored) if stored else None


def validation_at_leaves(tree: Tree, report: dict[str, Any]) -> Sequence[Counts | None]:
    counts = validation_counts(report)
    return [counts and counts.take(Leaves(tree).nodes)]


def size_of(tree: Tree) -> str:
    return ngettext("{count:,} leaf", "{count:,} leaves", tree.n_leaves).format(count=tree.n_leaves)


def start_compare(model: SavedModel, *, user: User) -> Job:
    return jobs.submit(
        "compare",
        team=model.team,
        user=user,
        title=_("Comparing learners for {name}").format(name=model.name),
        cells=Source.of(model.latest).snapshot.cells
        * sum(algorithm.cost for algorithm in ALGORITHMS.values()),
        model=model,
        back_url=reverse("quality", args=[model.pk]),
    )


def run_compare(job: Job, progress: Progress) -> None:
    if job.model is None:
        raise jobs.Lost
    job.result = compare(Source.of(job.model.latest).parts(), progress=progress)
    with jobs.finishing(job):
        job.result_url = f"{job.back_url}#readability"


def answers_by_guide(revision: Revision) -> bool:
    """A guided tree does, until a refit counts its leaves anew."""
    is_guided = revision.setup.get("params", {}).get("algorithm") == "guided"
    return is_guided and not storage.content_of(revision, Tree).predicts_observed
