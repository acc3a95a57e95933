"""Backups. One is a zipped data folder, a SQLite database beside its files, whatever the server runs on.

So it restores to any database and any storage, and an older one is brought up to date by the migrations.
"""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.models import User, Worker

_ARCHIVE = "archive"  # the database alias
_DATABASE, _FILES = "rulewood.sqlite3", "files/"


def write(path: Path) -> int:
    """Safe while the server runs. Gives the number of stored files; `path` appears only once it is whole."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise RulewoodError(
            "The database is empty or older than this Rulewood. Run `rulewood migrate` first."
        )
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        database, draft = Path(folder, _DATABASE), Path(folder, "draft")
        with _opened(database), _one_moment():
            _copy_rows(DEFAULT_DB_ALIAS, _ARCHIVE)
            names = sorted(storage.names_in_use())
        draft.touch(0o600)  # it holds every team's rows, and the password hashes
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(database, _DATABASE)
            for name in names:
                _pack(archive, name)
        with draft.open("rb+") as file:
            os.fsync(file)
        draft.replace(path)
    return len(names)


def restore(path: Path) -> int:
    """Into an installation without accounts, all or nothing. Gives the number of stored files."""
    call_command("migrate", verbosity=0)
    if User.objects.exists():
        raise RulewoodError("This installation has accounts. Restore into an empty data folder or database.")
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        if _DATABASE not in archive.namelist():
            raise RulewoodError(f"{path} is not a Rulewood backup.")
        with (
            _opened(Path(archive.extract(_DATABASE, folder))),
            storage.Batch() as batch,
            transaction.atomic(),
        ):
            _copy_rows(_ARCHIVE, DEFAULT_DB_ALIAS)
            with connection.cursor() as cursor:
                for statement in connection.ops.sequence_reset_sql(no_style(), _kinds()):
                    cursor.execute(statement)
            names = storage.names_in_use()
            for name in names:
                _unpack(archive, name, batch)
    return len(names)


def _kinds() -> list[type[Model]]:
    return [kind for kind in apps.get_app_config("trees").get_models() if kind is not Worker]


@contextmanager
def _opened(database: Path) -> Iterator[None]:
    """The archive's database under its alias, at this version's schema."""
    given = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": database}}
    connections[_ARCHIVE] = DatabaseWrapper(connections.configure_settings(given)[DEFAULT_DB_ALIAS], _ARCHIVE)
    try:
        executor = MigrationExecutor(connections[_ARCHIVE])
        loader = executor.loader
        if any(key[0] == "trees" for key in loader.applied_migrations.keys() - loader.graph.nodes.keys()):
            raise RulewoodError("This backup was made by a newer Rulewood. Upgrade first.")
        executor.migrate(loader.graph.leaf_nodes())
        yield
    finally:
        connections[_ARCHIVE].close()
        del connections[_ARCHIVE]


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every query in the block sees the same state, and no writer waits."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _copy_rows(source: str, target: str) -> None:
    with transaction.atomic(target):
        for kind in _kinds():
            for row in kind._default_manager.using(source).iterator(500):
                row.save_base(raw=True, force_insert=True, using=target)  # raw keeps the times


def _pack(archive: zipfile.ZipFile, name: str) -> None:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:
        raise RulewoodError(
            f"The stored file {name} is gone. If it was deleted just now, try again."
        ) from None
    with source, archive.open(_FILES + name, "w", force_zip64=True) as target:
        shutil.copyfileobj(source, target)


def _unpack(archive: zipfile.ZipFile, name: str, batch: storage.Batch) -> None:
    """Names are random and files never change, so one that is whole in the storage can stay."""
    if _FILES + name not in archive.NameToInfo:
        raise RulewoodError(f"The backup lacks the file {name}.")
    if default_storage.exists(name):
        if default_storage.size(name) == archive.getinfo(_FILES + name).file_size:
            return
        default_storage.delete(name)
    with archive.open(_FILES + name) as source:
        batch.save_as(name, File(source))
