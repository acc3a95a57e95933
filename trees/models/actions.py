from django.db import models

from trees.models.teams import User


class Action(models.Model):
    """The last thing that a browser did, and the answer that it gets if it asks for the same again."""

    key = models.CharField(primary_key=True, max_length=64)  # a keyed hash of all that was sent
    browser = models.CharField(max_length=64, db_index=True)
    started_at = models.DateTimeField(auto_now_add=True, db_index=True)
    answer = models.JSONField(null=True)  # {"redirect": url} or {"json": value}; none while it is being done
    # Whom it signed in, if anyone, and Django's hash of their password then.
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    auth_hash = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return self.key
