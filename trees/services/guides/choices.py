"""The guide that a model follows in place of our own, as its setup records it."""

from dataclasses import replace
from typing import Literal, Self
from uuid import UUID

from pydantic import Field, model_validator

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data.outside import Scorer, Swaps
from trees.core.data.table import Array, Table
from trees.core.fidelity.guiding import AnyGuide
from trees.core.guide.outside.ensemble import Ensemble
from trees.core.guide.outside.inputs import Match
from trees.core.guide.outside.model import OutsideModel
from trees.core.tree.boosted_guide import BoostedGuide
from trees.models import GuideFile
from trees.storage import bounds

_BYTES_A_NODE = 50


class GuideGone(RulewoodError):
    """Its file was deleted."""


class Answers(Settings):
    """What the names alone do not say about a model file and a table."""

    matches: dict[str, Match] = Field({}, description="The column behind each of the model's features.")
    classes: tuple[str, ...] = Field(
        (), description="The class of each of the model's outputs. By default the training rows decide."
    )


class GuideChoice(Answers):
    """A model file, a column of scores, or a learner of our own."""

    file: UUID | None = Field(None, description="One of the team's LightGBM or XGBoost models.")
    column: str | None = Field(None, description="A column of scores, on any scale. No rule tests it.")
    learner: Literal["c50"] | None = Field(None, description="C5.0's boosting, fitted on the training rows.")
    unseen: bool = Field(False, description="It is known not to have learned from the validation rows.")

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if [self.file, self.column, self.learner].count(None) != 2:
            raise RulewoodError(_("A guide is either a model file, a score column or a learner."))
        return self

    @property
    def reads(self) -> list[str]:
        return [*filter(None, [self.column, *(match.column for match in self.matches.values())])]

    def file_in(self, team: UUID) -> GuideFile:
        if (
            found := GuideFile.objects.filter(pk=self.file, team=team).first() if self.file else None
        ) is None:
            raise GuideGone(_("The guide’s model file was deleted."))
        return found

    def model(self, team: UUID) -> AnyGuide:
        if self.learner:
            return BoostedGuide()
        if self.column is not None:
            return OutsideModel.of_column(self.column, unseen=self.unseen)
        file = self.file_in(team)
        model = OutsideModel.of_ensemble(
            file.name, ensemble_of(file), self.matches, self.classes, unseen=self.unseen
        )

        def scorer(table: Table) -> Scorer:
            score = model.scorer(table)

            def bounded(rows: Array, swaps: Swaps) -> Array:
                bounds.check(len(rows) * file.trees // 4 + 25 * file.nodes)
                return score(rows, swaps)

            return bounded

        return replace(model, scorer=scorer)


def ensemble_of(file: GuideFile) -> Ensemble:
    def load() -> Ensemble:
        with storage.local_path(file.file) as path:
            return Ensemble.from_bytes(path.read_bytes())

    bounds.check(file.nodes + 100 * file.features)
    return storage.kept(file.file.name, load, lambda _ensemble: _BYTES_A_NODE * file.nodes)
