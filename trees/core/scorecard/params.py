"""The settings of the two ways to a scorecard."""

from typing import Literal, Self

from pydantic import Field, model_validator

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _
from trees.core.models.scorecard.model import MOST_TERMS, Scale


class _Params(Scale):
    max_columns: int = Field(
        15,
        ge=1,
        le=MOST_TERMS,
        title="Maximum columns",
        description="Fewer are kept if more would add little.",
    )

    @property
    def scale(self) -> Scale:
        return Scale.of(**{name: getattr(self, name) for name in Scale.model_fields})


class CardParams(_Params):
    interactions: bool = Field(
        True,
        title="Add interactions",
        description="A few rules on two columns become terms, where they clearly help.",
    )
    random_state: int = Field(0, ge=0, lt=2**32, title="Random seed", description="For the samples.")


class ClassicParams(_Params):
    choice_titles = {"stepwise": "Stepwise", "none": "Keep all columns"}

    selection: Literal["stepwise", "none"] = Field(
        "stepwise", title="Selection", description="Stepwise also removes a column whose sign is wrong."
    )
    enter: float = Field(
        0.05,
        gt=0,
        le=1,
        title="p-value to enter",
        description="A column enters if its score test is below this.",
    )
    leave: float = Field(
        0.05,
        gt=0,
        le=1,
        title="p-value to leave",
        description="A column leaves if its Wald test is above this.",
    )
    forced: tuple[str, ...] = Field((), title="Forced columns", description="These are always on the card.")
    barred: tuple[str, ...] = Field((), title="Excluded columns", description="These are never on it.")

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if both := [name for name in self.forced if name in self.barred]:
            raise RulewoodError(
                _("A column cannot be both forced and barred: {names}.").format(names=listed(both))
            )
        return self
