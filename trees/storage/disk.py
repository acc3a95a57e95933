"""A full disk: telling it from other failures, and keeping room for the deleting that is the way out."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _

_RESERVE = 16 << 20  # bytes; even deleting a row writes to the database
_NEARLY_NONE = 2 << 20
_POSTGRESQL_FULL = "53100"


class Full(RulewoodError):
    def __init__(self) -> None:
        super().__init__(
            _(
                "The server’s disk is full, so nothing was saved. "
                "Delete tables and empty the trash to make room."
            )
        )


def is_full(error: BaseException | None) -> bool:
    """Whether that is the cause, whichever library met it and however it was wrapped."""
    if error is None:
        return False
    return (
        isinstance(error, Full)
        or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        or getattr(error, "sqlstate", None) == _POSTGRESQL_FULL
        or is_full(error.__cause__ or error.__context__)
    )


@contextmanager
def unless_full() -> Iterator[None]:
    """For a write that reading can do without."""
    try:
        yield
    except Exception as error:
        if not is_full(error):
            raise


def check_room(folder: Path, size: int) -> None:
    """No file may take the room that the reserve gave up."""
    if size and folder.exists() and shutil.disk_usage(folder).free < size + _RESERVE:
        raise Full


def spend_reserve() -> None:
    """Give the database the reserve's room, if it has no other."""
    if shutil.disk_usage(settings.HOME).free < _NEARLY_NONE:
        with suppress(OSError):
            (settings.HOME / "reserve").unlink()


def keep_reserve() -> None:
    path = settings.HOME / "reserve"
    if not path.exists() and shutil.disk_usage(settings.HOME).free > 3 * _RESERVE:
        path.write_bytes(os.urandom(_RESERVE))  # zeros would take no room on a disk that compresses
    spend_reserve()
