from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from trees.models.fields import TranslatedJSON, TranslatedText
from trees.models.library import Dataset, SavedModel
from trees.models.teams import Owned


class Job(Owned):
    """Long work, done by a worker. Its state changes only by conditional updates."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    UNFINISHED = (State.QUEUED, State.RUNNING)
    STOPPED = (State.FAILED, State.CANCELLED)

    kind = models.CharField(max_length=40)  # a key of services.jobs.HANDLERS
    title = TranslatedText(max_length=300)
    arguments = TranslatedJSON(default=dict)
    language = models.CharField(max_length=10)  # of the files that it writes
    queue = models.CharField(max_length=10)
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="jobs")
    model = models.ForeignKey(SavedModel, models.SET_NULL, null=True, related_name="jobs")
    back_url = models.CharField(max_length=500, blank=True)  # where to change the settings and try again

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    step = TranslatedText(max_length=300, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    touched_at = models.DateTimeField(auto_now_add=True)  # when last sent, or last heard of while running
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    error = TranslatedText(max_length=100_000, blank=True)
    result = TranslatedJSON(default=dict)
    result_url = models.CharField(max_length=500, blank=True)
    file = models.FileField(max_length=200, blank=True)  # a result to download

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def has_download(self) -> bool:
        """Until it is done, its file may be the upload that it works on."""
        return self.state == self.State.DONE and bool(self.file)

    @property
    def asks(self) -> bool:
        """Whether it stopped at questions about its file that can still be answered."""
        has_file = bool(self.file or (self.dataset_id and self.kind != "append"))
        return self.state == self.State.FAILED and "questions" in self.result and has_file

    @property
    def was_answered(self) -> bool:
        """Whether a later job has taken over, with the answers to its questions."""
        return self.state == self.State.FAILED and "answered_by" in self.result

    @property
    def found_nothing(self) -> bool:
        """Whether its error is an answer: that the rows hold no model to make."""
        return self.state == self.State.FAILED and "found_nothing" in self.result

    @property
    def seconds(self) -> float | None:
        """How long its last attempt took."""
        return (
            (self.finished_at - self.started_at).total_seconds()
            if self.finished_at and self.started_at
            else None
        )


class Worker(models.Model):
    """A worker that is ready for jobs."""

    name = models.CharField(primary_key=True, max_length=300)
    queues = models.CharField(max_length=30, default="")  # separated by commas
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
