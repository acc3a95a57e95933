"""What a model, or a policy that is no model, says of the rows that it is compared on."""

from dataclasses import dataclass, replace

import numpy as np

from trees.core.base.errors import RulewoodError, counted, titled
from trees.core.base.i18n import _
from trees.core.data.sample import Target
from trees.core.data.table import Array, Table
from trees.core.models.protocol import Model, Purpose
from trees.core.scoring import Scored, score
from trees.core.stats.woe import evidence
from trees.core.swap.deciders import Decider, Verdicts, decide, outcomes_of
from trees.core.swap.words import flagged_among


@dataclass(frozen=True, eq=False)
class Entrant:
    """Each array has an entry for each row."""

    name: str
    size: str = ""
    scores: Array | None = None  # higher for a likelier event
    answers: Array | None = None  # for a target without an event: the number, or the class's position
    points: Array | None = None
    cut_off: int | None = None  # that a scorecard's own training rows suggest
    verdicts: Verdicts | None = None  # if it has outcomes of its own, such as decline and accept
    caution: str = ""  # why these rows flatter it
    in_force: bool = False
    note: str = ""

    @classmethod
    def of_model(
        cls, name: str, model: Model, table: Table, target: Target, *, on_top_of: Verdicts | None = None
    ) -> "Entrant":
        """The table holds only the rows that are compared."""
        if not is_comparable(model.target, target):
            message = _(
                "“{name}” has another target or event, so it cannot be set beside models of “{target}”."
            )
            raise RulewoodError(message.format(name=name, target=target.name))
        try:
            scored, entrant = score(model, table), cls(name, _size(model))
        except RulewoodError as error:
            raise RulewoodError(titled(name, error)) from None
        if target.followed_class is None:
            return replace(entrant, answers=_answers(model, scored, target))
        if not (chances := _results(model, scored, "probability")):
            note = _("“{name}” gives no probability, so it ranks the rows by the sum of their WoE.")
            return replace(entrant, scores=_evidence(model, scored), note=note.format(name=name))
        verdicts = _verdicts(model, table)
        return replace(
            entrant,
            scores=chances[model.target.followed or 0],
            points=next(iter(_results(model, scored, "points")), None),
            verdicts=verdicts.on_top_of(on_top_of) if verdicts and on_top_of else verdicts,
        )

    @classmethod
    def of_policy(cls, name: str, verdicts: Verdicts) -> "Entrant":
        """The policy in force, by its verdicts on the rows that are compared."""
        return cls(name, verdicts=verdicts, in_force=True)


def is_comparable(one: Target, other: Target) -> bool:
    return len({(target.name, target.is_numeric, target.followed_class) for target in (one, other)}) == 1


def predicts(model: Model) -> bool:
    return any(output.purpose in ("prediction", "probability") for output in model.outputs())


def _results(model: Model, scored: Scored, purpose: Purpose) -> list[Array]:
    outputs = zip(model.outputs(), scored.results.columns, strict=True)
    return [cells.to_numpy() for output, cells in outputs if output.purpose == purpose]


def _evidence(model: Model, scored: Scored) -> Array:
    if not model.target.is_binary:
        raise RulewoodError(_("Bins rank rows only for a target with two classes."))
    decisions = zip(model.decisions(), scored.groups, strict=True)
    terms = (evidence(decision.counts, model.target)[0][groups] for decision, groups in decisions)
    return sum(terms, np.zeros(scored.results.num_rows))


def _answers(model: Model, scored: Scored, target: Target) -> Array:
    """By its first decision. Groups whose outcomes are words answer with their training rows' mean."""
    if not predicts(model):
        raise RulewoodError(_("Bins rank rows only for a target with two classes."))
    decision, groups = model.decisions()[0], scored.groups[0]
    if not target.is_numeric:
        places = [target.classes.index(one) if one in target.classes else -1 for one in model.target.classes]
        return np.array(places)[decision.classes(model.target)[groups]]
    if not isinstance(decision.outcomes[0], str):
        return np.array(decision.outcomes, float)[groups]
    counts = decision.counts
    overall = counts.sums[:, 0].sum() / counts.weight.sum()
    return np.nan_to_num(counts.rates(target)[:, 0], nan=overall)[groups]


def _verdicts(model: Model, table: Table) -> Verdicts | None:
    """None for one that only names classes: with a rare event it names the same for every row."""
    if not any(output.purpose == "prediction" for output in model.outputs()):
        return None
    if {*(outcomes := outcomes_of(model))} <= {*model.target.classes}:
        return None
    verdicts = decide(Decider.of(), table, model)
    return replace(verdicts, flagged=frozenset(flagged_among(outcomes))) if verdicts.is_unclear else verdicts


def _size(model: Model) -> str:
    decisions = model.decisions()
    groups = sum(len(one.counts.rows) - one.ends_in_default for one in decisions)
    parts = counted(groups, "bin") if any(one.title for one in decisions) else counted(groups, "rule")
    return _(", ").join([parts, counted(len(model.used_features), "column")])
