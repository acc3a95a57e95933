"""A table's policy in force: what its models are compared with, and what new rules may go on top of."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db import transaction

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.roles import Roles
from trees.core.data.sample import Target
from trees.core.data.table import Array
from trees.core.swap.choosing import cohort_of
from trees.core.swap.effect import Effect
from trees.core.swap.sets import by_outcome
from trees.core.validation import Validation
from trees.models import Dataset, Revision, User
from trees.services.library import changes
from trees.services.library.champions import Champion
from trees.services.library.source import Source
from trees.services.swap.trials import Trial
from trees.services.tables.snapshots import current_of


@dataclass(frozen=True, eq=False)
class InForce:
    title: str
    flagged: list[Array]  # for training, then any validation: whether it declines, or contacts, each row


def on(source: Source) -> InForce | None:
    """For a chart. None if there is none, if it cannot decide these rows, or if they lie beyond it."""
    dataset = source.snapshot.dataset
    if source.on_top or not (policy := Champion.in_force(dataset)):
        return None
    parts = source.parts()
    places = (source.snapshot, parts.training_rows), (source.second or source.snapshot, parts.validation_rows)
    try:
        flagged = [policy.verdicts(at, dataset).picked()[rows] for at, rows in places if rows is not None]
    except RulewoodError:
        return None
    return InForce(policy.title(dataset), flagged)


def training_share(source: Source) -> float | None:
    """That it declines, or contacts."""
    policy = on(source)
    return float(np.average(policy.flagged[0], weights=source.parts().training.weights)) if policy else None


def effect_beside(revision: Revision) -> Effect | None:
    """On the rows that validate a revision, or else on those that train it."""
    if revision.snapshot is None or (policy := on(source := Source.of(revision))) is None:
        return None
    parts = source.parts()
    if revision.provenance.tested and parts.validation is None:
        return None
    sample = parts.validation or parts.training
    return Effect(sample.target, sample.count(policy.flagged[-1].astype(np.intp), 2), np.array([False, True]))


def figures(dataset: Dataset, policy: Champion) -> list[dict[str, Any]]:
    """Of each of its outcomes, on all the rows of the table's population."""
    snapshot = current_of(dataset)
    if dataset.roles:
        cohort = Trial(
            Source(snapshot, Roles.of(**dataset.roles), Validation.of(validation="none")), "all"
        ).cohort
    else:
        cohort = cohort_of(storage.table_of(snapshot), Roles.of(target=""), Target(""))
    return by_outcome(cohort, policy.verdicts(snapshot, dataset))


@transaction.atomic
def put(dataset: Dataset, policy: Champion | None, *, user: User) -> None:
    if policy:
        policy = policy.pinned(dataset)
        policy.verdicts(current_of(dataset), dataset).let_through()  # refuses what cannot decide
    dataset.in_force = policy.model_dump(mode="json") if policy else {}
    dataset.save(update_fields=["in_force", "updated_at"])
    summary = _("Put “{policy}” in force") if policy else _("Cleared the policy in force")
    changes.record(dataset, summary.format(policy=policy and policy.title(dataset)), user=user)


def beyond(source: Source) -> Source:
    """Only the rows that the policy in force lets through."""
    if (policy := Champion.in_force(source.snapshot.dataset)) is None:
        raise RulewoodError(_("This table has no policy in force."))
    return replace(source, on_top=policy)
