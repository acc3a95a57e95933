from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from trees.core.base.errors import RulewoodError, counted
from trees.services import backup


class Command(BaseCommand):
    help = "Fill an installation that has no accounts from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="An archive that `backup` wrote.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            files = backup.restore(file)
        except (RulewoodError, OSError, BadZipFile, DatabaseError) as error:
            raise CommandError(f"Nothing was restored. {error}") from None
        self.stdout.write(f"Restored the database and {counted(files, 'file')}.")
