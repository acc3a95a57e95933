from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from trees.core.base.errors import RulewoodError, counted
from trees.services import backup


class Command(BaseCommand):
    help = "Write the database and the stored files to one zip archive. The server can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, metavar="FILE", help="The archive to write. It must not exist."
        )

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if file.exists():
            raise CommandError(f"{file} exists. Choose a new name, so that no backup is lost.")
        try:
            files = backup.write(file)
        except (RulewoodError, OSError, OperationalError) as error:
            raise CommandError(f"No backup was written. {error}") from None
        self.stdout.write(f"Wrote the database and {counted(files, 'file')} to {file}.")
