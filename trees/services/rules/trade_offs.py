"""A job that builds a policy for each of several budgets, and keeping the one that is chosen."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.http import Http404
from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.data.provenance import Provenance
from trees.core.data.roles import MONEY
from trees.core.data.table import Array
from trees.core.explore.proposals import with_proposed_orders
from trees.core.export import as_file, export
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.goal import Goal, PolicyParams
from trees.core.rulesets.trade_off import trade_off
from trees.core.rulesets.yardsticks import Figures, figures_of, share_of
from trees.core.validation import Parts
from trees.models import Job, Revision, SavedModel, User
from trees.services import jobs
from trees.services.library import provenance
from trees.services.library.source import Source
from trees.services.money import Ledger
from trees.services.rules import rule_sets
from trees.services.rules.rule_finding import refuse_folds
from trees.services.rules.rule_sets import Policy
from trees.services.swap import in_force

KIND = "trade_off"
_COST = 20  # times a fit's, roughly; it only picks the queue


@dataclass(frozen=True)
class Curve:
    """Of a finished job. Each list of Figures is for training, and then any validation."""

    job: Job

    @classmethod
    def of(cls, job: Job) -> "Curve":
        if job.kind != KIND or job.state != Job.State.DONE or job.dataset is None:
            raise Http404
        return cls(job)

    @property
    def goal(self) -> Goal:
        return Goal(**self.job.result["goal"])

    @property
    def provenance(self) -> Provenance:
        return Provenance.from_json(self.job.result["provenance"])

    @property
    def points(self) -> list[dict[str, Any]]:
        """Each with its number, its settings, how many rules it has, and its figures."""
        return [
            {name: point[name] for name in ("params", "rules")}
            | {"number": number, "figures": point["yardsticks"]["policy"]}
            for number, point in enumerate(self.job.result["points"], 1)
        ]

    @property
    def without_rules(self) -> list[Figures]:
        return self.job.result["without_rules"]

    @property
    def in_force(self) -> dict[str, Any] | None:
        """The title and the figures of the table's policy as it is now."""
        return _in_force(Source.from_arguments(self.job.arguments), self.goal)


def start(source: Source, params: PolicyParams, *, user: User) -> Job:
    refuse_folds(source)
    dataset = source.snapshot.dataset
    return jobs.submit(
        KIND,
        team=dataset.team,
        user=user,
        title=_("Trade-off curve for {target}").format(target=source.roles.target),
        cells=source.snapshot.cells * _COST,
        arguments=source.arguments(params),
        dataset=dataset,
        back_url=reverse("policy", args=[dataset.pk]),
    )


def start_around(revision: Revision, *, user: User) -> Job:
    """With a policy's own rows and settings, and the money that its table has now."""
    source = Source.of(revision)
    if ledger := Ledger.of(source):
        source = replace(
            source, roles=source.roles.replace(**{role: getattr(ledger.roles, role) for role in MONEY})
        )
    return start(source, PolicyParams.of(**revision.setup["params"]), user=user)


def run(job: Job, progress: Progress) -> None:
    """The job's file holds every point's rules, one point after another."""
    progress(0, _("Loading the table"))
    source, params = Source.from_arguments(job.arguments), PolicyParams.of(**job.arguments["params"])
    parts = source.parts()
    goal = Goal.of(params, parts.training)
    champion = _in_force(source, goal)
    share = champion["figures"][0][share_of(goal)] if champion else None
    points = trade_off(parts.training, params, part(progress, 0.03, 0.95), share)
    rules = [rule for _params, found in points for rule in found.rules]
    outcomes = *[goal.outcome] * len(rules), goal.otherwise
    together = RuleSet.of(with_proposed_orders(parts.training), rules, outcomes)
    job.result = {
        "goal": asdict(goal),
        "has_events": not parts.training.target.is_numeric,
        "provenance": provenance.of_fit(source).to_json(),
        "notes": [*parts.notes, *([] if rules else points[0][1].notes)],
        "without_rules": _figures(parts, goal, None),
        "points": [
            {
                "params": own.model_dump(mode="json"),
                "rules": len(found.rules),
                "notes": found.remarks(parts.validation),
                "yardsticks": found.report(parts.validation),
            }
            for own, found in points
            if found.rules
        ],
        "filename": "rules.json",
    }
    with storage.Batch() as batch:
        file = batch.save("results", ContentFile(as_file(export(together, "json"), "json")))
        with jobs.finishing(job):
            job.file, job.result_url = file, reverse("trade_off", args=[job.pk])


def keep(curve: Curve, number: int, *, user: User, name: str = "") -> SavedModel:
    """The very rules that a point measured. It was chosen with the validation figures in view."""
    job, points = curve.job, curve.job.result["points"]
    if not 1 <= number <= len(points):
        raise RulewoodError(_("This curve has no point {number}.").format(number=number))
    point, source = points[number - 1], Source.from_arguments(job.arguments)
    goal, first = Goal(**point["yardsticks"]["goal"]), sum(one["rules"] for one in points[: number - 1])
    rules = storage.content_of(job, RuleSet).rules[first : first + point["rules"]]
    entries = tuple((rule, goal.outcome) for rule in rules)
    policy = Policy(entries, goal.otherwise, curve.provenance.uses, by_hand="choosing")
    with storage.Batch() as batch:
        return rule_sets.store(
            rule_sets.measured(batch, policy, source, point["notes"], yardsticks=point["yardsticks"]),
            source,
            user=user,
            name=name or goal.name(source.roles.target),
            summary=_("Chosen on a trade-off curve"),
            params=PolicyParams.of(**point["params"]),
        )


def _in_force(source: Source, goal: Goal) -> dict[str, Any] | None:
    if (policy := in_force.on(source)) is None:
        return None
    return {"title": policy.title, "figures": _figures(source.parts(), goal, policy.flagged)}


def _figures(parts: Parts, goal: Goal, taken: list[Array] | None) -> list[Figures]:
    samples = [sample for sample in (parts.training, parts.validation) if sample]
    masks = taken or [np.zeros(len(sample), bool) for sample in samples]
    return [figures_of(sample, mask, goal) for sample, mask in zip(samples, masks, strict=True)]
