"""Which rows a model learns from, and which test it. Trees and bins set rows apart in the same way."""

from collections.abc import Iterator, Sized
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from trees.core.base.errors import RulewoodError, counted, listed
from trees.core.base.i18n import _
from trees.core.base.settings import SHARE, Settings
from trees.core.data.features import Kind
from trees.core.data.folds import Fold, held_out_of_each, k_folds, shuffled
from trees.core.data.provenance import Lineage, Provenance, Use
from trees.core.data.role_edits import for_other_table, for_testing
from trees.core.data.role_money import stakes_in_second
from trees.core.data.roles import Roles, without_codes
from trees.core.data.sample import Sample
from trees.core.data.selection import Selection, select
from trees.core.data.split_column import earlier_rows, labelled_rows
from trees.core.data.table import Array, Table
from trees.core.derive import with_derived
from trees.core.derive.leaks import leak_notes, uses_of

TOO_FEW_TO_HOLD_OUT = 100  # rows


class Validation(Settings):
    validation: Literal["auto", "none", "holdout", "kfold", "column", "table"] = Field(
        "auto",
        title="Validation",
        description="Which rows test the model. Automatic uses the date or sample column if there is one, "
        "else a stratified holdout; tiny tables use all their rows.",
    )
    holdout: Annotated[float, SHARE] = Field(
        0.3, gt=0, lt=1, title="Validation share", description="For a holdout, or the latest dates."
    )
    folds: int = Field(5, ge=2, le=100, title="Validation folds", description="For k-fold validation.")
    training_label: str | None = Field(
        None,
        title="Training label",
        description="The sample column's value for training rows. “train” and the like are recognised.",
    )
    split_seed: int = Field(
        0, ge=0, lt=2**32, title="Split seed", description="For the holdout or the folds."
    )

    @property
    def takes_second(self) -> bool:
        """Whether a second table validates, if there is one."""
        return self.validation in ("auto", "table")


@dataclass(frozen=True, eq=False)
class Parts:
    """A table divided for one model. `validation` is None when there are `folds`, or no test at all."""

    training: Sample
    training_rows: Array  # positions in the table
    description: str = ""  # how the validation rows were chosen
    validation: Sample | None = None
    validation_rows: Array | None = None  # positions in the table, or in the second table
    named: bool = False  # the analyst named the validation rows, so pruning may be asked to use them
    folds: list[Fold] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    uses: frozenset[Use] = frozenset()  # by a guide from elsewhere

    @property
    def provenance(self) -> Provenance:
        """Of a model that learns from the training rows alone."""
        tested = self.validation is not None or bool(self.folds)
        return Provenance(tested).plus(("fitting", "training"), *uses_of(self.training.table), *self.uses)

    @property
    def tested_rows(self) -> Array:
        """The positions of the rows that test, in the table or in the second table."""
        if self.validation_rows is not None:
            return self.validation_rows
        in_folds = [self.training_rows[test] for _train, test in self.folds]
        return np.concatenate([self.training_rows[:0], *in_folds])

    def trials(self) -> Iterator[tuple[Sample, Sample]]:
        """Each pair of rows to learn from and rows to test on."""
        if self.validation is not None:
            yield self.training, self.validation
        for train, test in self.folds:
            rows = self.training.take(np.flatnonzero(train))
            relearn = rows.outside and rows.outside.relearn
            yield relearn(rows) if relearn else rows, self.training.take(test)


def divide(table: Table, roles: Roles, how: Validation, second: Table | None = None) -> Parts:
    """The same arguments always give the same parts, whichever columns are ignored or derived."""
    second = second and with_derived(second, (c.feature for c in table if c.notation.recipe))
    parts = _divided(table, roles, how, second)
    if second is not None and how.takes_second:
        parts = _without_seen(parts, second.lineage)
    else:
        parts = _without_seen(parts, _lineage(table, parts.training, parts.tested_rows))
    return replace(parts, notes=[*parts.notes, *leak_notes(parts.training)])


def _lineage(table: Table, sample: Sample, rows: Array) -> Lineage | None:
    """Of all the columns, so that the parts do not depend on those in use, if that leaves a row to test."""
    lineage = table.lineage
    return sample.table.lineage if lineage and lineage.seen[rows].all() else lineage


def _without_seen(parts: Parts, lineage: Lineage | None) -> Parts:
    """A row that shaped a column cannot test a model of that column."""
    if lineage is None or not (seen := lineage.seen[parts.tested_rows]).any():
        return parts
    if seen.all():
        note = _(
            "No row is left to validate, because a column’s bins were learned on those that would. "
            "Bin again with a holdout."
        )
        return Parts(parts.training, parts.training_rows, notes=[*parts.notes, note])
    note = _("Only the {rows} that did not shape any column’s bins validate.")
    parts = replace(parts, notes=[*parts.notes, note.format(rows=counted(np.count_nonzero(~seen), "row"))])
    if parts.validation is None or parts.validation_rows is None:
        folds = [(train, test[~lineage.seen[parts.training_rows[test]]]) for train, test in parts.folds]
        return replace(parts, folds=[(train, test) for train, test in folds if len(test)])
    kept = np.flatnonzero(~seen)
    return replace(parts, validation=parts.validation.take(kept), validation_rows=parts.validation_rows[kept])


def _divided(table: Table, roles: Roles, how: Validation, second: Table | None) -> Parts:
    chosen = select(table, roles)
    sample, method, notes = chosen.sample, how.validation, chosen.notes
    if method == "auto":
        method = "table" if second is not None else "column" if roles.split_by else "holdout"
        if method == "holdout" and len(sample) < TOO_FEW_TO_HOLD_OUT:
            method = "none"
            note = _("With only {rows}, all are used to learn and none to validate.")
            notes = [*notes, note.format(rows=counted(len(sample), "row"))]
    if method == "none":
        return Parts(sample, chosen.rows, notes=notes)
    if method == "table":
        return _with_second(chosen, table, roles, second)
    if len(sample) < 2:
        raise RulewoodError(_("Validation needs at least two rows."))
    if method == "column":
        return _by_column(chosen, table, roles, how)
    orders = [*_orders(table, chosen, how.split_seed)]
    if method == "kfold":
        folds = k_folds(np.concatenate(orders), how.folds)
        return Parts(sample, chosen.rows, k_fold_words(folds), folds=folds, notes=notes)
    lineage = _lineage(table, sample, chosen.rows)
    unseen = ~lineage.seen[chosen.rows] if lineage else None
    fold = held_out_of_each(orders, how.holdout, unseen if unseen is not None and unseen.any() else None)
    kind = (
        _("a random holdout of {share:.0%}")
        if sample.target.is_numeric
        else _("a stratified holdout of {share:.0%}")
    )
    return _parts(
        chosen, fold, kind.format(share=len(fold[1]) / len(sample) if lineage else how.holdout), notes
    )


def _orders(table: Table, chosen: Selection, seed: int) -> Iterator[Array]:
    """The sample's rows at random, file by file. Later files change nothing in an earlier one's order."""
    read = [column for column in table if not column.notation.recipe]
    if not table.added:
        yield shuffled(chosen.sample, seed, (column.take(chosen.rows) for column in read))
        return
    for block in table.blocks:
        own = np.arange(*np.searchsorted(chosen.rows, [block.start, block.stop]))
        if len(own):
            rows = chosen.rows[own] - block.start
            columns = (column.take(block).without_unused().take(rows) for column in read)
            yield own[shuffled(chosen.sample.bare.take(own), seed, columns)]


def _parts(
    chosen: Selection, fold: Fold, description: str, notes: list[str], *, named: bool = False
) -> Parts:
    sample, rows, train, test = chosen.sample, chosen.rows, np.flatnonzero(fold[0]), fold[1]
    return Parts(
        sample.take(train), rows[train], description, sample.take(test), rows[test], named, notes=notes
    )


def k_fold_words(folds: Sized) -> str:
    return _("{count}-fold cross-validation").format(count=len(folds))


def _with_second(chosen: Selection, table: Table, roles: Roles, second: Table | None) -> Parts:
    if second is None:
        raise RulewoodError(_("Choose the second table to validate on."))
    sample = chosen.sample
    needed = [*sample.table.names, roles.target, *filter(None, [roles.weight])]
    if missing := [name for name in needed if name not in second]:
        raise RulewoodError(_("The validation table lacks {names}.").format(names=listed(missing)))
    for column in sample.table:
        other = second[column.name]
        if other.feature.kind is not column.feature.kind:
            raise RulewoodError(
                _("“{column}” is a {kind} column here, but {other} in the validation table.").format(
                    column=column.name, kind=_(column.kind), other=_(other.kind)
                )
            )
    theirs, unapplied = for_other_table(roles, table, second)
    own = for_testing(theirs, sample.table.names, second)
    tested = select(second, own, like=sample.target)
    stakes, said = stakes_in_second(second, roles, tested.rows)
    tested = Selection(replace(tested.sample, stakes=stakes), tested.rows, [*tested.notes, *said])
    notes = [
        *chosen.notes,
        *(_("In the validation table: {note}").format(note=note) for note in [*unapplied, *tested.notes]),
    ]
    return Parts(
        sample, chosen.rows, _("a second table"), tested.sample, tested.rows, named=True, notes=notes
    )


def _by_column(chosen: Selection, table: Table, roles: Roles, how: Validation) -> Parts:
    if roles.split_by is None:
        raise RulewoodError(_("Choose the date or sample column to validate by."))
    column, notes = without_codes(table, roles, roles.split_by).take(chosen.rows), chosen.notes
    known = ~column.blank
    if column.kind is Kind.DATE or (column.kind is Kind.NUMBER and how.training_label is None):
        train, description = earlier_rows(column, known, how.holdout)
    else:
        train, description = labelled_rows(column, how.training_label)
    if how.validation == "auto" and not column.kind.ordered and train.any() and (train == known).all():
        note = _("“{column}” marks only training rows, so none are left to validate.")
        notes = [*notes, note.format(column=column.name)]
        return Parts(chosen.sample.take(np.flatnonzero(train)), chosen.rows[train], notes=notes)
    if not train.any() or not (known & ~train).any():
        raise RulewoodError(
            _("“{column}” does not divide the rows into training and validation.").format(column=column.name)
        )
    if blanks := np.count_nonzero(~known):
        note = _("Left out {rows} with a blank “{column}”.")
        notes = [*notes, note.format(rows=counted(blanks, "row"), column=column.name)]
    named = not column.kind.ordered or how.training_label is not None
    return _parts(chosen, (train, np.flatnonzero(known & ~train)), description, notes, named=named)
