"""Copies on this disk of files that are stored elsewhere, shared by the processes of a host."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from django.conf import settings
from django.core.files.storage import default_storage

_UNUSED_SECONDS = 24 * 3600  # after which a copy goes, as its file may have been deleted from another host


@contextmanager
def copy_of(name: str) -> Iterator[Path]:
    """Each reader has its own hard link, so a copy can be dropped while it is being read."""
    settings.FETCHED_ROOT.mkdir(mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.FETCHED_ROOT, ignore_cleanup_errors=True) as folder:
        path = Path(folder, "file")
        try:
            os.link(_place(name), path)
        except OSError:
            _fetch(name, path)
        path.touch()
        yield path


def forget(name: str) -> None:
    _drop(_place(name))


def tidy() -> None:
    """Keep the latest copies that fit, and clear away the folders of readers that were killed."""
    found, room = [], settings.FETCHED_BYTES
    for path in settings.FETCHED_ROOT.glob("*"):
        with suppress(FileNotFoundError, PermissionError):  # another process is at work here too
            found.append((path.stat(), path))
    for about, path in sorted(found, key=lambda one: -one[0].st_mtime):
        is_old = about.st_mtime < time.time() - _UNUSED_SECONDS
        if path.is_dir():
            if is_old:
                shutil.rmtree(path, ignore_errors=True)
        elif is_old or about.st_size > room:
            _drop(path)
        else:
            room -= about.st_size


def _drop(path: Path) -> None:
    with suppress(PermissionError):  # Windows keeps a file that is being read; a later `tidy` takes it
        path.unlink(missing_ok=True)


def _place(name: str) -> Path:
    return settings.FETCHED_ROOT / quote(name, safe="")


def _fetch(name: str, path: Path) -> None:
    with default_storage.open(name) as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    with suppress(OSError):  # another process was quicker, or this disk has no hard links
        os.link(path, _place(name))
    tidy()
