"""How a model is to be tested, and the parts of a table that follow from that. `dividing` makes them."""

from collections.abc import Iterator, Sized
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from trees.core.base.i18n import _
from trees.core.base.settings import SHARE, Settings
from trees.core.data.folds import Fold
from trees.core.data.provenance import Provenance, Use
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.derive.leaks import uses_of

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
        in_folds = [self.training_rows[test] for _train, test in self.folds]
        return (
            np.concatenate([self.training_rows[:0], *in_folds])
            if self.validation_rows is None
            else self.validation_rows
        )

    def trials(self) -> Iterator[tuple[Sample, Sample]]:
        """Each pair of rows to learn from and rows to test on."""
        if self.validation is not None:
            yield self.training, self.validation
        for train, test in self.folds:
            rows = self.training.take(np.flatnonzero(train))
            relearn = rows.outside and rows.outside.relearn
            yield relearn(rows) if relearn else rows, self.training.take(test)


def k_fold_words(folds: Sized) -> str:
    return _("{count}-fold cross-validation").format(count=len(folds))
