"""Tables and models. Snapshots and revisions never change; their owners point to the current one."""

import uuid

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from trees.core.data.provenance import Provenance
from trees.core.models.kinds import KINDS
from trees.models.fields import TranslatedJSON, TranslatedText
from trees.models.teams import Owned, User

NAME_LENGTH = 200


def kind_choices() -> dict[str, str]:
    return {name: gettext(kind.title) for name, kind in KINDS.items()}


class Item(Owned):
    name = TranslatedText(_("Name"), max_length=NAME_LENGTH)
    description = models.TextField(_("Description"), max_length=2000, blank=True)
    updated_at = models.DateTimeField(auto_now=True)
    trashed_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        ordering = ["-updated_at"]

    def __str__(self) -> str:
        return self.name


class Dataset(Item):
    """An uploaded table."""

    original = models.FileField(max_length=200)
    filename = models.CharField(max_length=255)
    size = models.BigIntegerField()
    current = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="+")
    roles = models.JSONField(default=dict)  # core.roles.Roles, once there is a target
    role_choices = models.JSONField(default=list)  # core.data.role_choices, while any waits for its column
    screened_out = models.JSONField(default=list)  # columns left out with their screening figures in view
    in_force = models.JSONField(default=dict)  # the policy in force, as a services.library.champions.Champion
    guide_answers = models.JSONField(default=dict)  # by GuideFile: its services.guides.choices.Answers
    options = models.JSONField(default=dict)  # core.ingest.ReadOptions of the latest attempt to read it
    questions = TranslatedJSON(default=list)  # what that attempt needs the analyst to settle

    def get_absolute_url(self) -> str:
        return reverse("table", args=[self.pk])


class Version(models.Model):
    """A file whose rows were appended to a table. The table's own file is version 1, and has no row here."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    previous = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    file = models.FileField(max_length=200)
    filename = models.CharField(max_length=255)
    options = models.JSONField()  # core.ingest.appending.AppendOptions
    rows = models.BigIntegerField()  # that it added
    skipped = models.BinaryField(default=b"")  # a bit for each of the file's rows, if repeats were left out
    notes = TranslatedJSON(default=list)
    batch = models.UUIDField(null=True)  # the MonitorBatch that its file was copied from, which may be gone
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"{self.number}: {self.filename}"


class Snapshot(models.Model):
    """One reading of a table, as Parquet. A model keeps the one that it was fitted to."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="snapshots")
    file = models.FileField(max_length=200)
    options = models.JSONField()  # core.ingest.ReadOptions
    report = models.JSONField()  # core.ingest.Report
    rows = models.BigIntegerField()
    columns = models.PositiveIntegerField()
    version = models.ForeignKey(Version, models.RESTRICT, null=True, related_name="snapshots")
    added = models.JSONField(default=list)  # the rows of each appended file, which follow the first file's
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.rows} × {self.columns}"

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def version_number(self) -> int:
        return self.version.number if self.version else 1


class SavedModel(Item):
    """A model of any kind, with its history."""

    kind = models.CharField(max_length=10, choices=kind_choices)
    # These three repeat its latest revision's, for lists. A refit changes them, so read the revision's own.
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT, null=True, related_name="fitted")
    second = models.ForeignKey(Snapshot, models.RESTRICT, null=True, related_name="validated")
    setup = models.JSONField(default=dict)
    current = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+")
    published = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse(self.kind, args=[self.pk])

    @property
    def latest(self) -> "Revision":
        assert self.current
        return self.current


class Revision(models.Model):
    model = models.ForeignKey(SavedModel, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    file = models.FileField(max_length=200)  # the model as JSON
    # The rows that it was fitted to, and the second table if one validated it. An imported model has none.
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT, null=True, related_name="revisions")
    second = models.ForeignKey(Snapshot, models.RESTRICT, null=True, related_name="tested")
    setup = models.JSONField(default=dict)  # "roles", "validation" and "params": enough to fit it again
    report = TranslatedJSON(default=dict)  # what its rows said of it: quality, validation counts, notes
    shaped_by = models.JSONField(default=dict)  # its Provenance
    headline = TranslatedText(max_length=200)  # its size and score, for lists
    summary = TranslatedText(max_length=300)  # what changed
    undo = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # what undoing restores
    redo = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["model", "number"], name="one_revision_a_number")]

    def __str__(self) -> str:
        return f"{self.number}: {self.summary}"

    @property
    def provenance(self) -> Provenance:
        return Provenance.from_json(self.shaped_by)
