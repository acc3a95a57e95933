"""What a comparison, a table or a rule set remembers of a policy, and what that policy decides."""

from uuid import UUID

from django.utils.translation import get_language
from pydantic import Field

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.formula import names_in
from trees.core.data.roles import with_roles
from trees.core.data.table import Table
from trees.core.derive import with_derived
from trees.core.swap.deciders import Decider, Verdicts, decide
from trees.models import Dataset, Revision, SavedModel, Snapshot


class Gone(RulewoodError):
    """A champion's model was deleted for good."""


class Champion(Decider):
    """One of a model, a formula and a column."""

    model: UUID | None = Field(
        None, description="A rule set, a classification tree or a scorecard of the team."
    )
    revision: int | None = Field(None, ge=1, lt=10**9, description="The model's. By default, its latest now.")

    @classmethod
    def in_force(cls, dataset: Dataset) -> "Champion | None":
        return cls.of(**dataset.in_force) if dataset.in_force else None

    @classmethod
    def under(cls, model: SavedModel) -> "Champion | None":
        """The policy that a rule set adds to."""
        return cls.of(**model.setup["on_top"]) if model.setup.get("on_top") else None

    def revision_in(self, dataset: Dataset) -> Revision | None:
        if self.model is None:
            return None
        found = Revision.objects.filter(model=self.model, model__team=dataset.team_id).defer("report")
        found = found.filter(number=self.revision) if self.revision else found
        if (revision := found.select_related("model").first()) is None:
            raise Gone(_("The model of that policy, or its revision, no longer exists."))
        return revision

    def exists(self, dataset: Dataset) -> bool:
        try:
            self.revision_in(dataset)
        except Gone:
            return False
        return True

    def pinned(self, dataset: Dataset) -> "Champion":
        """At the revision that its model has now, whatever edits follow."""
        revision = self.revision_in(dataset)
        return self.replace(revision=revision and revision.number)

    def title(self, dataset: Dataset) -> str:
        if not self.exists(dataset):
            return _("A deleted model")
        name = self.formula or self.column
        if revision := self.revision_in(dataset):
            name = _("{name}, revision {number}").format(name=revision.model.name, number=revision.number)
        if self.cut_off is not None:
            return _("{name}, up to {points} points").format(name=name, points=self.cut_off)
        return name + " = " + " / ".join(self.declines) if self.declines else name

    def verdicts(self, snapshot: Snapshot, home: Dataset) -> Verdicts:
        """On all the rows of a snapshot of the table `home`, or of a second table that validates for it."""
        revision = self.revision_in(home)

        def decided() -> Verdicts:
            model = storage.content_of(revision) if revision else None
            return decide(self, self._table(snapshot, home), model)

        setting = self.model_dump_json(), revision and revision.pk, not revision and str(home.roles)
        key = "verdicts", snapshot.pk, home.current_id, setting, get_language()
        own = storage.kept(key, decided, lambda made: made.codes.nbytes)
        base = revision and self.under(revision.model)
        return own.on_top_of(base.verdicts(snapshot, home)) if base else own

    def _table(self, snapshot: Snapshot, home: Dataset) -> Table:
        """A formula or a column may name what was derived after the snapshot was taken."""
        table = storage.table_of(snapshot)
        if self.model:
            return table
        names = names_in(self.formula) if self.formula else [self.column]
        if home.current and (missing := [name for name in names if name not in table]):
            latest = storage.table_of(home.current)
            table = with_derived(table, (latest[name].feature for name in missing if name in latest))
        return with_roles(table, home.roles)
