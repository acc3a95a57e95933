"""The rows behind a model: which it learned from, and which validate it."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from django.utils.translation import get_language

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data.roles import Roles
from trees.core.fidelity.guiding import with_guide
from trees.core.swap.choosing import let_through
from trees.core.validation import Parts, Validation, divide
from trees.models import Revision, SavedModel, Snapshot
from trees.services.guides.choices import GuideChoice, GuideGone
from trees.services.library.champions import Champion, Gone
from trees.storage import memory_cache


@dataclass(frozen=True)
class Source:
    """A table with its roles and its validation. The same source always gives the same parts."""

    snapshot: Snapshot
    roles: Roles
    validation: Validation
    second: Snapshot | None = None
    second_lost: bool = False  # a model's second table was deleted; the same rows still train it
    on_top: Champion | None = None  # its parts hold only the rows that this policy lets through
    guide: GuideChoice | None = None  # whatever learns from its parts follows this

    @classmethod
    def of(cls, revision: Revision) -> "Source":
        """Of a revision and not of its model, whose later revisions may be refitted on other rows."""
        if revision.snapshot is None:
            raise RulewoodError(_("This model has no table here, so there are no rows to count."))
        source = cls._with(revision.setup, revision.snapshot, revision.second)
        return replace(source, second_lost=source.validation.validation == "table" and not revision.second)

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> "Source":
        """The reverse of `arguments`."""
        ids = [arguments["snapshot"], arguments["second"]]
        found = {str(snapshot.pk): snapshot for snapshot in Snapshot.objects.filter(pk__in=filter(None, ids))}
        if any(pk and pk not in found for pk in ids):
            raise RulewoodError(_("The table was deleted before this could start."))
        return cls._with(arguments, found[ids[0]], found.get(ids[1]))

    @classmethod
    def _with(cls, setup: dict[str, Any], snapshot: Snapshot, second: Snapshot | None) -> "Source":
        on_top = Champion.of(**setup["on_top"]) if setup.get("on_top") else None
        roles, how = Roles.of(**setup["roles"]), Validation.of(**setup["validation"])
        guide = GuideChoice.of(**setup["guide"]) if setup.get("guide") else None
        return cls(snapshot, roles, how, second, on_top=on_top, guide=guide)

    def arguments(self, params: Settings) -> dict[str, Any]:
        """For a job."""
        return self._setup(params) | {
            "snapshot": str(self.snapshot.pk),
            "second": self.second and str(self.second.pk),
        }

    def fields(self, params: Settings) -> dict[str, Any]:
        """For a SavedModel."""
        team = self.snapshot.dataset.team
        return {"team": team, "snapshot": self.snapshot, "second": self.second, "setup": self._setup(params)}

    def without_folds(self) -> "Source":
        """For what is made from a cross-validated tree, which learned from all the rows."""
        if self.validation.validation != "kfold":
            return self
        return replace(self, validation=self.validation.replace(validation="none"))

    def parts(self) -> Parts:
        """Their rows are kept once, and their words once for each language."""
        divided = cache(self._divided)
        rows = storage.kept(self.key, divided, _blocks_of)
        description, notes = storage.kept(
            (self.key, get_language()), lambda: (divided().description, divided().notes), lambda words: 0
        )
        return replace(rows, description=description, notes=notes)

    @property
    def key(self) -> tuple[Any, ...]:
        tables = self.snapshot.pk, self.second and self.second.pk, self.second_lost
        settings = self.roles, self.validation, self.on_top, self.guide
        return *tables, *(one and one.model_dump_json() for one in settings)

    @property
    def whole(self) -> "Source":
        """With the rows that the policy under it takes away."""
        return replace(self, on_top=None)

    def _let_through(self, policy: Champion) -> Parts:
        parts, dataset = self.whole.parts(), self.snapshot.dataset
        try:
            masks = [
                policy.verdicts(one or self.snapshot, dataset).let_through() for one in (None, self.second)
            ]
        except Gone:
            note = _("The policy that these rules add to was deleted, so they are counted on all the rows.")
            return replace(parts, notes=[*parts.notes, note])
        return let_through(parts, *masks)

    def _guided(self, choice: GuideChoice) -> Parts:
        parts = replace(self, guide=None).parts()
        try:
            guide = choice.model(self.snapshot.dataset.team_id)
        except GuideGone as gone:
            return replace(parts, notes=[*parts.notes, str(gone)])
        second = storage.table_of(self.second) if self.second and self.validation.takes_second else None
        return with_guide(parts, guide, self.roles, storage.table_of(self.snapshot), second)

    def _divided(self) -> Parts:
        if self.on_top:
            return self._let_through(self.on_top)
        if self.guide:
            return self._guided(self.guide)
        table = storage.table_of(self.snapshot)
        if self.second_lost:
            return replace(divide(table, self.roles, self.validation.replace(validation="none")), named=True)
        second = storage.table_of(self.second) if self.second else None
        return divide(table, self.roles, self.validation, second)

    def _setup(self, params: Settings) -> dict[str, Any]:
        named = {"roles": self.roles, "validation": self.validation, "params": params}
        named |= {"on_top": self.on_top} if self.on_top else {}
        named |= {"guide": self.guide} if self.guide else {}
        return {name: settings.model_dump(mode="json") for name, settings in named.items()}


def drop_second(model: SavedModel | Revision) -> None:
    """Without the table, "auto" would go on to hold out some of the training rows."""
    if model.setup["validation"]["validation"] == "auto":
        model.setup["validation"]["validation"] = "table"
    model.second = None
    model.save(update_fields=["second", "setup"])


def _blocks_of(parts: Parts) -> memory_cache.Blocks:
    folds = (rows for fold in parts.folds for rows in fold)
    return (
        memory_cache.of_sample(parts.training)
        | memory_cache.of_fitted(parts.training.table.without_unused())
        | memory_cache.of_sample(parts.validation)
        | memory_cache.of_arrays(parts.training_rows, parts.validation_rows, *folds)
    )
