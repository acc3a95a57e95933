"""Jobs that find rules: simplifying, mining, building a policy, and choosing within a budget."""

from typing import Any

from django.core.files.base import ContentFile
from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.base.settings import Settings
from trees.core.data.provenance import Provenance
from trees.core.data.sample import Sample
from trees.core.evaluation.metrics import Predictions, quality
from trees.core.explore.proposals import with_proposed_orders
from trees.core.export import as_file, export
from trees.core.models.rules.model import RuleSet
from trees.core.models.tree.model import Tree
from trees.core.rulesets.budget import aim_of, shortlist, within_budget
from trees.core.rulesets.mine import Mined, MineParams, as_candidates, mine
from trees.core.rulesets.paths import PathRules, paths_of
from trees.core.rulesets.policy import PolicyParams, find_policy
from trees.core.rulesets.simplify import check_simplifiable, simplify
from trees.models import Job, Revision, User
from trees.services import jobs
from trees.services.guides.choices import ensemble_of
from trees.services.library import provenance, revision_jobs
from trees.services.library.source import Source
from trees.services.rules import rule_sets
from trees.services.rules.origins import Origin
from trees.services.rules.rule_sets import Policy

_COST = 5  # times a fit's, roughly; it only picks the queue


def start_simplify(revision: Revision, *, user: User) -> Job:
    check_simplifiable(storage.content_of(revision, Tree))
    title = _("Simplifying the rules of {name}").format(name=revision.model.name)
    cells = Source.of(revision).snapshot.cells * _COST
    return revision_jobs.submit("simplify", revision, title, "tree_rules", user=user, cells=cells)


def run_simplify(job: Job, progress: Progress) -> None:
    revision = revision_jobs.revision_of(job)
    model, tree, source = revision.model, storage.content_of(revision, Tree), Source.of(revision)
    parts, confidence = source.without_folds().parts(), revision.setup["params"].get("confidence", 0.25)
    found = simplify(tree, parts.training, confidence=confidence, progress=part(progress, 0, 0.9))
    notes = [
        *_compared(
            tree,
            found.rules,
            parts.validation or parts.training,
            parts.provenance.plus(*revision.provenance.uses),
        ),
        *found.notes,
    ]
    name = _("{name}, simplified").format(name=model.name)
    _finish(
        job,
        Policy.of(found.rules, revision.provenance.uses),
        source,
        name,
        _("Simplified from {name}").format(name=model.name),
        notes,
    )


def start_mining(source: Source, params: MineParams, *, user: User) -> Job:
    dataset = source.snapshot.dataset
    title = _("Listing a model’s paths for {target}") if source.guide else _("Mining rules for {target}")
    return jobs.submit(
        "mine",
        team=dataset.team,
        user=user,
        title=title.format(target=source.roles.target),
        cells=source.snapshot.cells * _COST,
        arguments=source.arguments(params),
        dataset=dataset,
        back_url=reverse("mine", args=[dataset.pk]),
    )


def run_mining(job: Job, progress: Progress) -> None:
    """The job's file holds the rules as a rule set, and its result their counts."""
    progress(0, _("Loading the table"))
    source = Source.from_arguments(job.arguments)
    parts = source.parts()
    mined = _mined(source, MineParams.of(**job.arguments["params"]), part(progress, 0.05, 0.9))
    rules = as_candidates(mined, with_proposed_orders(parts.training))
    job.result = rule_sets.report_of(rules, parts) | {
        "rules": len(mined),
        "provenance": provenance.of_fit(source).to_json(),
        "filename": "rules.json",
    }
    with storage.Batch() as batch:
        file = batch.save("results", ContentFile(as_file(export(rules, "json"), "json")))
        with jobs.finishing(job):
            job.file, job.result_url = file, reverse("mined", args=[job.pk])


def _mined(source: Source, params: MineParams, progress: Progress) -> list[Mined]:
    """With a model file as the guide, they are that model's own paths."""
    if source.guide is None:
        return mine(source.parts().training, params, progress)
    ensemble = ensemble_of(source.guide.file_in(source.snapshot.dataset.team_id))
    rules = PathRules(ensemble, source.guide.matches, storage.table_of(source.snapshot))
    return paths_of(rules, source.parts().training, params, progress)


def refuse_folds(source: Source) -> None:
    if source.validation.validation == "kfold":
        raise RulewoodError(
            _("A policy is validated on a holdout, a column or a second table, not on folds.")
        )


def start_policy(source: Source, params: PolicyParams, *, user: User, name: str = "") -> Job:
    refuse_folds(source)
    dataset = source.snapshot.dataset
    return jobs.submit(
        "policy",
        team=dataset.team,
        user=user,
        title=_("Building a policy for {target}").format(target=source.roles.target),
        cells=source.snapshot.cells * _COST,
        arguments=source.arguments(params) | {"name": name},
        dataset=dataset,
        back_url=reverse("policy", args=[dataset.pk]),
    )


def run_policy(job: Job, progress: Progress) -> None:
    progress(0, _("Loading the table"))
    source, params = Source.from_arguments(job.arguments), PolicyParams.of(**job.arguments["params"])
    parts = source.parts()
    found = find_policy(parts.training, params, part(progress, 0.05, 0.95))
    entries = tuple((rule, found.goal.outcome) for rule in found.rules)
    policy = Policy(entries, found.goal.otherwise, provenance.of_fit(source).uses)
    name = job.arguments["name"] or found.goal.name(source.roles.target)
    notes = found.remarks(parts.validation)
    yardsticks = found.report(parts.validation)
    _finish(job, policy, source, name, _("Built as a policy"), notes, params, yardsticks=yardsticks)


def start_budget(origin: Origin, *, user: User, **choices: Any) -> Job:
    """`choices` are the share, the most rules, their outcome and the default."""
    aim_of(origin.listing.target)
    snapshot = origin.source.snapshot
    return jobs.submit(
        "budget",
        team=origin.team,
        user=user,
        title=_("Choosing rules from {name}").format(name=origin.name),
        cells=snapshot.cells * _COST,
        arguments=choices | {"origin": origin.reference},
        dataset=snapshot.dataset,
        back_url=origin.url,
    )


def run_budget(job: Job, progress: Progress) -> None:
    asked, origin = job.arguments, Origin.referred_to(job.arguments["origin"])
    source, share = origin.source, asked["share"]
    parts, rules = source.parts(), shortlist(origin.listing, share)
    chosen = within_budget(
        rules, parts.training, parts.validation, share=share, most=asked["most"], progress=progress
    )
    policy = Policy(
        tuple((rule, asked["outcome"]) for rule in chosen), asked["default"], origin.provenance.uses
    )
    _finish(job, policy, source, _name(source, share), _("Chosen from {name}").format(name=origin.name), [])


def _name(source: Source, share: float) -> str:
    return _("Rules for {target} within {share:g}%").format(target=source.roles.target, share=100 * share)


def _finish(
    job: Job,
    policy: Policy,
    source: Source,
    name: str,
    summary: str,
    notes: list[str],
    params: PolicyParams | None = None,
    **more: Any,
) -> None:
    with storage.Batch() as batch:
        first = rule_sets.measured(batch, policy, source, notes, **more)
        fields = source.fields(params or Settings())
        revision_jobs.finish_with_model(job, first, name=name, summary=summary, **fields)


def _compared(tree: Tree, rules: RuleSet, sample: Sample, shaped_by: Provenance) -> list[str]:
    leaves = tree.shape.is_leaf & (tree.counts.rows > 0)
    outcomes = (
        Predictions.of_tree(tree, sample),
        Predictions(rules.values, rules.classes(rules.target), rules.assign(sample.table), sample),
    )
    before, after = (quality(one).figures["accuracy"] for one in outcomes)
    size = _("The tree’s {leaves:,} rules became {rules:,}, with {conditions:,} conditions in all.")
    accuracy = _("Accuracy ({sample}) is {after:.1%}; the tree’s is {before:.1%}.")
    return [
        size.format(leaves=leaves.sum(), rules=len(rules.rules), conditions=sum(map(len, rules.rules))),
        accuracy.format(sample=shaped_by.sample, before=before, after=after),
    ]
