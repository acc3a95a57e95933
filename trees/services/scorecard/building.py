"""Building a scorecard on a worker: in one click from a table, or the classic way from a binning."""

from dataclasses import asdict, replace

from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.base.settings import Settings
from trees.core.models.bins.figures import strength_of
from trees.core.models.bins.model import BinSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.classic import classic_card
from trees.core.scorecard.fit import find_card
from trees.core.scorecard.params import CardParams, ClassicParams
from trees.models import Job, Revision, User
from trees.services import jobs
from trees.services.bins.bin_reports import BinReport
from trees.services.library import provenance, revision_jobs
from trees.services.library.source import Source
from trees.services.scorecard import card_reports
from trees.services.scorecard.card_reports import CardReport

_COST = 5  # times a tree's, roughly; it only picks the queue


def start_card(source: Source, params: CardParams, *, user: User, name: str = "") -> Job:
    if source.validation.validation == "kfold":
        raise RulewoodError(
            _("A scorecard is validated on a holdout, a column or a second table, not on folds.")
        )
    dataset = source.snapshot.dataset
    job = jobs.submit(
        "scorecard",
        team=dataset.team,
        user=user,
        title=_("Building a scorecard for {target}").format(target=source.roles.target),
        cells=source.snapshot.cells * _COST,
        arguments=source.arguments(params) | {"name": name},
        dataset=dataset,
    )
    return jobs.with_form(job, reverse("build_card", args=[dataset.pk]))


def run_card(job: Job, progress: Progress) -> None:
    progress(0, _("Loading the table"))
    source, params = Source.from_arguments(job.arguments), CardParams.of(**job.arguments["params"])
    parts = source.parts()
    found = find_card(parts.training, params, part(progress, 0.05, 0.95))
    bins = BinReport([*parts.notes, *found.notes], parts.description, provenance=provenance.of_fit(source))
    own = CardReport(offered=[*parts.training.table.names])
    name = job.arguments["name"] or _("Scorecard for {target}").format(target=source.roles.target)
    _store(job, found.card, source, params, bins, own, name=name, summary=_("Built as a scorecard"))


def start_classic(binning: Revision, params: ClassicParams, *, user: User, name: str = "") -> Job:
    """On the binning's own training and validation rows."""
    source, titles = Source.of(binning), [t.title for t in storage.content_of(binning).decisions()]
    if misspelt := [title for title in (*params.forced, *params.barred) if title not in titles]:
        raise unknown("column", misspelt[0], titles)
    name = name or _("Scorecard from {binning}").format(binning=binning.model.name)
    job = revision_jobs.submit(
        "classic_card",
        binning,
        _("Making {name}").format(name=name),
        "classic_card",
        {"name": name, "params": params.model_dump(mode="json")},
        user=user,
        cells=source.snapshot.cells * _COST,
        dataset=source.snapshot.dataset,
    )
    return jobs.with_form(job, job.back_url)


def run_classic(job: Job, progress: Progress) -> None:
    progress(0, _("Loading the table"))
    binning, params = revision_jobs.revision_of(job), ClassicParams.of(**job.arguments["params"])
    source, offered = Source.of(binning), _strongest_first(storage.content_of(binning, BinSet))
    found = classic_card(offered, source.parts().training, params, part(progress, 0.05, 0.95))
    bins = _inherited(binning, offered, params)
    own = CardReport(
        offered=[term.title for term in offered.decisions()],
        steps=[asdict(step) for step in found.steps],
        binning={"model": str(binning.model_id), "revision": binning.number},
    )
    summary = _("Built from {binning}, revision {number}").format(
        binning=binning.model, number=binning.number
    )
    bins = replace(bins, notes=[*source.parts().notes, *found.notes])
    _store(job, found.card, source, params, bins, own, name=job.arguments["name"], summary=summary)


def _strongest_first(bins: BinSet) -> BinSet:
    """As the binning's page lists them. The card keeps this order."""
    ranked = sorted(bins.binnings, key=lambda one: -strength_of(one.counts, bins.target))
    return replace(bins, binnings=tuple(ranked))


def _inherited(binning: Revision, offered: BinSet, params: ClassicParams) -> BinReport:
    """A binning's report for a card, whose own setup will not say what found the bins."""
    report = BinReport.of(binning)
    limits = {one.title: report.limits(one.title, binning.setup) for one in offered.binnings}
    shaped_by = report.provenance.plus(("fitting", "training"), ("choosing", "training"))
    return replace(
        report,
        params={title: own.model_dump(mode="json") for title, own in limits.items() if own},
        dropped=[],
        provenance=shaped_by.by_hand("choosing") if params.forced or params.barred else shaped_by,
    )


def _store(
    job: Job,
    card: Scorecard,
    source: Source,
    params: Settings,
    bins: BinReport,
    own: CardReport,
    **words: str,
) -> None:
    with storage.Batch() as batch:
        first = card_reports.draft(batch, card, source.parts(), bins, own)
        revision_jobs.finish_with_model(job, first, **words, **source.fields(params))
