"""A model file does not say which rows made it. But it holds their counts, so they can be recognised."""

from dataclasses import dataclass, replace

import numpy as np

from trees.core.base.errors import RulewoodError, paragraph
from trees.core.base.i18n import _
from trees.core.data.provenance import Provenance
from trees.core.data.roles import Roles
from trees.core.data.sample import Counts, Sample
from trees.core.data.selection import Selection
from trees.core.data.table import Table
from trees.core.export.reports.sheets import Validated
from trees.core.models.protocol import Decision, Model
from trees.core.models.scorecard.model import Scorecard
from trees.core.monitor import Baseline
from trees.core.report.dossier import Dossier, Scored
from trees.core.scorecard.money import MoneyByPoints
from trees.core.scorecard.quality import Totals
from trees.core.stats.money import Money
from trees.core.validation import Parts, Validation, divide


@dataclass(frozen=True, eq=False)
class FileRows:
    """What a file's rows are to a model. Either sample may be absent."""

    training: Sample | None
    others: Sample | None
    provenance: Provenance
    basis: str
    parts: Parts | None = None  # if the file was divided
    doubts: tuple[str, ...] = ()


def made_by(model: Model, sample: Sample) -> bool:
    """Whether every leaf, rule or bin holds as many of these rows and events as it did in training."""

    def same(own: Counts, counts: Counts) -> bool:
        if not np.array_equal(own.rows, counts.rows):
            return False
        return own.is_weighted != counts.is_weighted or np.allclose(own.sums, counts.sums, rtol=1e-6)

    return all(same(decision.counts, _counts(decision, sample)) for decision in model.decisions())


def recognised(model: Model, table: Table, roles: Roles, chosen: Selection, *, unseen: bool) -> FileRows:
    """Of a file that nobody said how to divide. Its author may vouch that its rows are `unseen`."""
    own = _own(model, table, roles, chosen)
    if own and unseen:
        raise _not_held_out()
    if own:
        return own
    basis = _(
        "The file’s rows are not the same as those that the model was fitted on, whose figures come from "
        "the model file."
    )
    if not unseen:
        return FileRows(None, chosen.sample, Provenance(True).plus(("fitting", "unknown")), basis)
    word = _(
        "That none of these rows had a part in the model is the word of this report’s author, and cannot be "
        "checked."
    )
    return FileRows(None, chosen.sample, Provenance(True), basis, doubts=(word,))


def divided(model: Model, table: Table, roles: Roles, chosen: Selection, how: Validation) -> FileRows:
    if how.validation == "kfold":
        raise RulewoodError(_("Cross-validation tests a way of fitting, so it cannot test a model file."))
    parts = divide(table, roles, how)
    training, others = (
        None if rows is None else chosen.sample.take(np.searchsorted(chosen.rows, rows))
        for rows in (parts.training_rows, parts.validation_rows)
    )
    assert training is not None
    return replace(with_second(model, training, others, parts.description, parts.provenance), parts=parts)


def with_second(
    model: Model, training: Sample, others: Sample | None, how: str, provenance: Provenance = Provenance(True)
) -> FileRows:
    if not made_by(model, training):
        raise RulewoodError(
            _(
                "Divided in this way, the file does not give the rows that the model was fitted on. Use the "
                "same exclusions and validation as in the fit."
            )
        )
    if others is None:
        return FileRows(
            training,
            None,
            Provenance(),
            _("The file’s rows are the ones that the model was fitted on: every count is the same."),
        )
    if made_by(model, others):
        raise _not_held_out()
    basis = _(
        "The training rows were found again in the file: every count is the same. The validation rows are "
        "{how}."
    )
    unknown = _("A model file does not record whether they guided any pruning or later edits.")
    return FileRows(training, others, provenance, paragraph(basis.format(how=how), unknown))


def likely_holdout(model: Model, sample: Sample) -> Validation | None:
    """The one that would leave as many of these rows as the model was fitted on."""
    share = float(1 - model.decisions()[0].counts.rows.sum() / len(sample))
    return Validation.of(validation="holdout", holdout=share) if 0 < share < 1 else None


def _own(model: Model, table: Table, roles: Roles, chosen: Selection) -> FileRows | None:
    """If the model was fitted on all the rows, or on what a holdout with the usual seed leaves."""
    if made_by(model, chosen.sample):
        return with_second(model, chosen.sample, None, "")
    try:
        how = likely_holdout(model, chosen.sample)
        return divided(model, table, roles, chosen, how) if how else None
    except RulewoodError:
        return None


def measured(dossier: Dossier, rows: FileRows) -> Dossier:
    """With the figures of these rows."""
    model, samples, decisions = dossier.model, (rows.training, rows.others), dossier.model.decisions()
    validated = Validated(
        [_counts(decision, rows.others) for decision in decisions] if rows.others else (),
        rows.provenance,
        [[_money(decision, sample) if sample else None for sample in samples] for decision in decisions],
        name="" if rows.training or rows.provenance.untouched else _("This file"),
    )
    scored = [
        Scored(title, Totals.of(model, one), _by_points(model, one))
        for title, one in zip((_("Training"), validated.title), samples, strict=True)
        if one and isinstance(model, Scorecard)
    ]
    stakes = next(filter(None, samples)).stakes
    return replace(
        dossier,
        validated=validated,
        basis=rows.basis,
        doubts=rows.doubts,
        held_out_as=rows.parts.description if rows.parts else "",
        scored=scored,
        extremes=stakes.extremes if stakes else None,
    )


def baseline(model: Model, rows: FileRows) -> Baseline | None:
    """For later rows: the held-out ones, if there are any that can be trusted to be."""
    if not (rows.others and rows.provenance.untouched):
        return None
    parts = Parts(rows.training or rows.others, np.arange(0), validation=rows.others)
    return Baseline.of_parts(model, parts, rows.provenance)


def _not_held_out() -> RulewoodError:
    return RulewoodError(
        _("These rows are not held out: the file has the very rows that the model was fitted on.")
    )


def _counts(decision: Decision, sample: Sample) -> Counts:
    return sample.count(decision.assign(sample.table), len(decision.counts.rows))


def _money(decision: Decision, sample: Sample) -> Money | None:
    return Money.of(sample, decision.assign(sample.table), len(decision.counts.rows))


def _by_points(card: Scorecard, sample: Sample) -> MoneyByPoints | None:
    return MoneyByPoints.of(sums, card.totals(sample.table)) if (sums := Money.of_rows(sample)) else None
