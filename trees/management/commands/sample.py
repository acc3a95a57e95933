from argparse import ArgumentParser
from pathlib import Path

from trees.management.files import FileCommand
from trees.management.flags import Options
from trees.samples import SAMPLES


class Command(FileCommand):
    help = "Write a bundled table as CSV. “applications” is 20,000 made-up loans."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", choices=SAMPLES, help="The table.")
        about = "Write here. By default, to standard output."
        parser.add_argument("--out", type=Path, metavar="FILE", help=about)

    def run(self, options: Options) -> None:
        self.emit(SAMPLES[options["name"]].path.read_bytes(), options["out"])
