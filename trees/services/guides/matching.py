"""A model file beside one table: the column behind each feature, and what is still to be asked."""

from dataclasses import dataclass, replace
from functools import cached_property

from django.db import transaction

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, reworded
from trees.core.data.roles import Roles, likely_target
from trees.core.data.table import Table
from trees.core.evaluation.metrics import headline_name
from trees.core.fidelity.report import MOST_ROWS, headline_of
from trees.core.guide.outside.ensemble import Ensemble
from trees.core.guide.outside.matching import Proposal, proposed, settled
from trees.core.guide.outside.model import OutsideModel
from trees.core.rulesets.cover import at_most
from trees.core.validation import Validation
from trees.models import Dataset, GuideFile, Snapshot, User
from trees.services.guides.choices import Answers, GuideChoice, ensemble_of
from trees.services.library import changes
from trees.services.library.source import Source
from trees.services.tables import snapshots

_WEAK = {"AUC": 0.55, "R²": 0.02}


@dataclass(frozen=True)
class Trial:
    """The model on all of the table's rows."""

    score_name: str
    score: float | None
    notes: list[str]

    @property
    def is_weak(self) -> bool:
        return self.score is not None and self.score < _WEAK[self.score_name]


@dataclass(frozen=True)
class Pairing:
    file: GuideFile
    snapshot: Snapshot
    roles: Roles
    answers: Answers

    @classmethod
    def of(cls, file: GuideFile, dataset: Dataset) -> "Pairing":
        """A table without roles has its likely target among the columns that the model does not read."""
        snapshot, answers = snapshots.current_of(dataset), _saved(dataset, str(file.pk))
        if dataset.roles.get("target"):
            return cls(file, snapshot, Roles.of(**dataset.roles), answers)
        first = cls(file, snapshot, Roles.of(target=""), answers)
        read = {one.match.column for one in first.proposals.values() if one.match and not one.question}
        rest = first.table.select(
            [name for name in first.table.names if name not in read] or first.table.names
        )
        return replace(first, roles=Roles.of(target=likely_target(rest)))

    @property
    def table(self) -> Table:
        return storage.table_of(self.snapshot)

    @property
    def ensemble(self) -> Ensemble:
        return ensemble_of(self.file)

    @cached_property
    def proposals(self) -> dict[str, Proposal]:
        return proposed(self.ensemble, self.table, self.roles, self.answers.matches)

    @property
    def questions(self) -> dict[str, Proposal]:
        return {name: one for name, one in self.proposals.items() if one.question}

    def choice(self, *, unseen: bool = False) -> GuideChoice:
        """With every match spelt out, so that later answers change no model."""
        matches = settled(self.proposals)
        return GuideChoice.of(file=self.file.pk, matches=matches, classes=self.answers.classes, unseen=unseen)

    def trial(self) -> Trial:
        source = Source(self.snapshot, self.roles, Validation.of(validation="none"), guide=self.choice())
        whole = source.parts().training
        rows = at_most(whole.bare, MOST_ROWS, 0)
        assert rows.outside
        notes = [*map(reworded, rows.outside.notes())]
        return Trial(headline_name(rows.target), headline_of(rows.guide_scores, rows), notes)


@transaction.atomic
def save(pairing: Pairing, answers: Answers, *, user: User) -> Pairing:
    """Laid over the earlier ones. An answer that cannot be right is refused."""
    key = str(pairing.file.pk)
    dataset = Dataset.objects.select_for_update().get(pk=pairing.snapshot.dataset_id)
    after = replace(pairing, answers=_over(_saved(dataset, key), answers))
    for name, one in after.questions.items():
        if name in answers.matches and one.match is None:
            raise RulewoodError(one.question)
    dataset.guide_answers[key] = after.answers.model_dump(mode="json")
    dataset.save(update_fields=["guide_answers"])
    changes.record(dataset, _("Matched the features of {name}").format(name=pairing.file.name), user=user)
    return after


def with_guide(source: Source, asked: GuideChoice, earlier: Answers | None = None) -> Source:
    """The answers that are `asked` go over the table's saved ones, and those over an `earlier` model's."""
    dataset, choice = source.snapshot.dataset, asked
    if asked.file:
        answers = _over(_over(earlier or Answers.of(), _saved(dataset, str(asked.file))), asked)
        pairing = Pairing(asked.file_in(dataset.team_id), source.snapshot, source.roles, answers)
        choice = pairing.choice(unseen=asked.unseen)
    elif asked.column is not None:
        OutsideModel.of_column(asked.column).scorer(snapshots.outline(source.snapshot))
    return replace(source, guide=choice)


def _saved(dataset: Dataset, key: str) -> Answers:
    return Answers.of(**dataset.guide_answers.get(key, {}))


def _over(earlier: Answers, later: Answers) -> Answers:
    classes = later.classes if "classes" in later.model_fields_set else earlier.classes
    return Answers.of(matches=earlier.matches | later.matches, classes=classes)
