from argparse import ArgumentParser
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.export import DERIVED
from trees.core.ingest import ReadOptions
from trees.core.verify import Original, verify
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options, add_flags


class Command(FileCommand):
    help = "Run a model's SQL and Python on a file and on made-up rows, and compare every row."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", type=Path, metavar="MODEL.json")
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--derived", choices=DERIVED, default="compute", help="As for export.")
        add_flags(parser, "reading", ReadOptions, leave_out=("types", "case"))

    def run(self, options: Options) -> None:
        model = model_at(options["model"])
        reading = self.read_as(options["file"], model.used_features, options)
        report = verify(
            model, reading.table, original=Original(options["file"], reading), derived=options["derived"]
        )
        self.emit(f"{report}\n")
        if not report.ok:
            raise RulewoodError("An export does not agree with the model.")
