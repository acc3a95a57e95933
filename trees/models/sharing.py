"""Ways in for people and programs, and what a team says and does."""

import hashlib
import secrets

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from trees.models.fields import TranslatedText
from trees.models.library import NAME_LENGTH, Dataset, Revision, SavedModel
from trees.models.teams import Owned, Role, Team, User


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest_of(secret: str) -> str:
    """What is stored in a secret's place. The secrets are random, so a quick hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Invitation(Owned):
    """A link that lets one person join a team."""

    digest = models.CharField(max_length=64, unique=True)
    role = models.PositiveSmallIntegerField(_("Role"), choices=Role, default=Role.EDITOR)
    note = models.CharField(_("For whom"), max_length=100, blank=True)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.note or self.get_role_display()


class Token(models.Model):
    """A person's key to the API. It reaches what they can reach, or only reads it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(_("Name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)  # of the secret, to tell tokens apart
    can_write = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name


class ShareLink(Owned):
    """Shows one revision to whoever holds the link."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="links")
    secret = models.CharField(max_length=64, unique=True, default=new_secret)  # kept, to be copied again
    title = models.CharField(_("Title"), max_length=NAME_LENGTH)  # its own, so that a rename reveals nothing
    expires_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("shared", args=[self.secret])


class Comment(Owned):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="comments")
    node = models.PositiveIntegerField(null=True)
    # The node's rule in words. Edits renumber nodes, so this is what finds it in other revisions.
    place = models.TextField(blank=True)
    text = models.TextField(_("Comment"), max_length=4000)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.text


class Change(models.Model):
    """Who did what, and when."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="changes")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="changes")
    model = models.ForeignKey(SavedModel, models.SET_NULL, null=True, related_name="changes")
    subject = TranslatedText(max_length=NAME_LENGTH)  # its name then, which outlives it
    summary = TranslatedText(max_length=300)
    published = models.PositiveIntegerField(null=True)  # the number of the revision that it published
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.subject}: {self.summary}"
