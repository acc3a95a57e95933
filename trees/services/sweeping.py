"""Removing results that have grown old, and files that no row names."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import QuerySet
from django.utils import timezone

from trees import storage
from trees.models import Job
from trees.services import results
from trees.storage import disk

log = logging.getLogger(__name__)

_FOLDERS = ("originals", "tables", "models", "results", "uploads")
_DATABASES = "databases"  # a folder with an empty file for each database that has used this storage
_DOWNLOADS = ("score", "segment_list", "verify", "apply_bins", "append")  # the jobs whose file no page reads
_DAY = timedelta(days=1)
_EVERY = 3600  # seconds


def keep_sweeping() -> None:
    while True:
        try:
            disk.keep_reserve()
            sweep()
        except Exception as error:  # a database or storage that is away may come back
            log.warning("Could not sweep old files: %r", error)
        connection.close()
        time.sleep(_EVERY)


def sweep() -> None:
    # These are made again when they are next asked for.
    asked_for = _ended(_DAY).filter(kind__in=results.KINDS)
    files = [*asked_for.exclude(file="").values_list("file", flat=True)]
    asked_for.delete()
    if settings.RESULT_DAYS:
        downloads = _ended(settings.RESULT_DAYS * _DAY).filter(kind__in=_DOWNLOADS).exclude(file="")
        files += downloads.values_list("file", flat=True)
        downloads.update(file="")
    storage.remove(files)
    storage.remove(_orphans())


def _ended(ago: timedelta) -> QuerySet[Job]:
    then = timezone.now() - ago
    return Job.objects.filter(finished_at__lt=then, touched_at__lt=then)


def _orphans() -> Iterator[str]:
    """A file is written before its row, so a recent one may yet be named."""
    long_ago = timezone.now() - _DAY - timedelta(seconds=settings.JOB_SECONDS)
    used = storage.names_in_use()
    if not used or not _is_the_only_database():
        return
    for name in {name for folder in _FOLDERS for name in _names_in(folder)} - used:
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < long_ago:
                yield name


def _is_the_only_database() -> bool:
    """To a second database, such as a restored trial, the first one's files would look like orphans."""
    born = MigrationRecorder(connection).migration_qs.earliest("applied").applied
    if not default_storage.exists(own := f"{_DATABASES}/{born:%Y%m%d-%H%M%S-%f}"):
        default_storage.save(own, ContentFile(b""))
    if others := {*_names_in(_DATABASES)} - {own}:
        advice = "Unused files are kept, as another database has used this storage. If it is gone, remove %s."
        log.warning(advice, ", ".join(sorted(others)))
    return not others


def _names_in(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
    except FileNotFoundError:
        return []
