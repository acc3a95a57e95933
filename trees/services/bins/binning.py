"""Finding bins on a worker, by search or from a tree's cuts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.urls import reverse

from trees import storage
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.base.threads import in_parallel
from trees.core.binning import BinParams, CrossParams, count_bins, from_tree, search_bins
from trees.core.binning.chance import floor_of
from trees.core.binning.limits import check_validation
from trees.core.binning.tally import tally_of
from trees.core.data.provenance import Provenance
from trees.core.models.bins.model import BinSet
from trees.core.models.tree.model import Tree
from trees.core.validation import Parts
from trees.models import Job, Revision, User
from trees.services import jobs
from trees.services.bins.bin_reports import BinReport
from trees.services.library import provenance, revision_jobs
from trees.services.library.source import Source


def start_binning(
    source: Source,
    params: BinParams,
    *,
    user: User,
    name: str = "",
    crosses: Sequence[tuple[str, str, CrossParams]] = (),
) -> Job:
    """Bin every column that the source's roles leave in, and cross these pairs of them."""
    check_validation(source.validation)
    name = name or _("Bins for {target}").format(target=source.roles.target)
    arguments, team = source.arguments(params) | {"name": name}, source.snapshot.dataset.team
    arguments["crosses"] = [[first, second, own.model_dump(mode="json")] for first, second, own in crosses]
    job = jobs.submit("bin", team=team, user=user, arguments=arguments, **_about(source, name))
    return jobs.with_form(job, reverse("bin", args=[source.snapshot.dataset_id]))


def run_binning(job: Job, progress: Progress) -> None:
    progress(0, _("Loading the table"))
    source, params = Source.from_arguments(job.arguments), BinParams.of(**job.arguments["params"])
    parts = source.parts()
    found = search_bins(parts.training, params, part(progress, 0.1, 0.75))
    found = found.crossed(parts.training, crosses := crosses_in(job.arguments))
    progress(0.75, _("Counting the validation rows"))
    report = report_on(found.bins, parts, provenance.of_fit(source))
    progress(0.85, _("Finding the noise floors"))
    report = replace(report, notes=[*report.notes, *found.notes], floors=found.floors)
    settings = {frozenset((first, second)): own for first, second, own in crosses}
    for cross in found.bins.crosses:
        report = report.found_by(cross.title, settings[frozenset(cross.by_name)])
    _store(job, source, params, found.bins, report, _("Binned"))


def crosses_in(arguments: dict[str, Any]) -> list[tuple[str, str, CrossParams]]:
    return [(first, second, CrossParams.of(**own)) for first, second, own in arguments.get("crosses", ())]


def start_from_tree(tree: Revision, columns: list[str], *, user: User, name: str = "") -> Job:
    """Take a tree's cuts of these columns as bins, on the tree's own training and validation rows."""
    name = name or _("Bins from {tree}").format(tree=tree.model.name)
    arguments, about = {"name": name, "columns": columns}, _about(Source.of(tree), name)
    return revision_jobs.submit("tree_bins", tree, tab="tree_bins", arguments=arguments, user=user, **about)


def run_from_tree(job: Job, progress: Progress) -> None:
    progress(0, _("Loading the table"))
    tree = revision_jobs.revision_of(job)
    source = Source.of(tree).without_folds()
    parts = source.parts()
    bins = from_tree(storage.content_of(tree, Tree), parts.training, job.arguments["columns"])
    summary = _("Took the cuts of {tree}, revision {number}").format(tree=tree.model.name, number=tree.number)
    report = report_on(bins, parts, parts.provenance.plus(*tree.provenance.uses))
    floors = {one.title: floor_of(one, tally_of(parts.training, one.feature)) for one in bins.binnings}
    _store(job, source, BinParams.of(), bins, replace(report, from_tree=True, floors=floors), summary)


def _about(source: Source, name: str) -> dict[str, Any]:
    """What a job says of itself."""
    title = _("Making {name}").format(name=name)
    return {"title": title, "cells": source.snapshot.cells, "dataset": source.snapshot.dataset}


def report_on(bins: BinSet, parts: Parts, shaped_by: Provenance) -> BinReport:
    report = BinReport(notes=parts.notes, validated_on=parts.description, provenance=shaped_by)
    if (sample := parts.validation) is not None:
        cells = len(sample) * len(bins.decisions())
        counts = in_parallel(lambda binning: count_bins(binning, sample), bins.decisions(), cells)
        report = report.with_counts(dict(zip((one.title for one in bins.decisions()), counts, strict=True)))
    return report


def _store(
    job: Job, source: Source, params: BinParams, bins: BinSet, report: BinReport, summary: str
) -> None:
    with storage.Batch() as batch:
        first, name = report.draft(batch, bins), job.arguments["name"]
        revision_jobs.finish_with_model(job, first, name=name, summary=summary, **source.fields(params))
