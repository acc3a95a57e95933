"""A model's history on new rows. The sweep of old results leaves it alone, and it goes with its model."""

from datetime import date

from django.db import models
from django.utils.translation import gettext_lazy as _

from trees.core.base.formatting import DAY
from trees.core.monitor.periods import date_of
from trees.models.fields import TranslatedJSON, TranslatedText
from trees.models.library import NAME_LENGTH, Dataset, Revision, SavedModel
from trees.models.teams import Owned


class MonitorBatch(Owned):
    """New rows that were brought to a model."""

    class Origin(models.TextChoices):
        ADDED = "added", _("Added here")
        SCORED = "scored", _("Scored")
        QUERY = "query", _("Counting query")

    model = models.ForeignKey(SavedModel, models.CASCADE, related_name="batches")
    name = TranslatedText(max_length=NAME_LENGTH)
    origin = models.CharField(max_length=10, choices=Origin)
    # Where its rows still are, if anywhere, so that another revision can count them.
    file = models.FileField(max_length=200, blank=True)
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")
    options = models.JSONField(default=dict)  # core.ingest.ReadOptions
    by = models.TextField(blank=True)  # its date column; without one its rows have the day when it came
    outcomes_until = models.DateField(null=True)  # those of later rows are not final
    adds = models.BooleanField(default=False)  # its rows are other rows than any before it
    notes = TranslatedJSON(default=list)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_apart(self) -> bool:
        """Whether it adds to earlier batches. Without dates, a shared day says nothing of its rows."""
        return self.adds or not (self.by or self.origin == self.Origin.QUERY)

    @property
    def has_rows(self) -> bool:
        return bool(self.file or (self.dataset and not self.dataset.trashed_at))


class MonitorCount(models.Model):
    """A batch, counted for all the revisions that divide rows in one way."""

    batch = models.ForeignKey(MonitorBatch, models.CASCADE, related_name="counts")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")  # the one that counted it
    key = models.CharField(max_length=20)  # of their core.monitor.layout.Layout
    tally = models.JSONField()  # core.monitor.Tally
    rows = models.BigIntegerField()
    known = models.BigIntegerField()  # rows with an outcome, final or not
    first = models.BigIntegerField()  # seconds since 1970, on the rows' own clock
    last = models.BigIntegerField()
    digest = models.CharField(max_length=64)  # of its rows, without their dates and outcomes

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "key"], name="one_count_a_layout")]

    def __str__(self) -> str:
        return f"{self.rows} for {self.key}"

    @property
    def days(self) -> tuple[date, date]:
        return date_of(self.first // DAY), date_of(self.last // DAY)


class MonitorBaseline(models.Model):
    """Kept from a revision's first batch on, so that it outlives the table."""

    revision = models.OneToOneField(Revision, models.CASCADE, primary_key=True, related_name="+")
    key = models.CharField(max_length=20)
    counts = models.JSONField()  # core.monitor.Baseline

    def __str__(self) -> str:
        return self.key
