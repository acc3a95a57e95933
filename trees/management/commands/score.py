import sys
from argparse import ArgumentParser
from pathlib import Path

from trees.core.ingest import ReadOptions
from trees.core.scoring import score, write_csv
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options, add_flags


class Command(FileCommand):
    help = "Apply a model to a file. Prints CSV: the file's columns, then the results."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", type=Path, metavar="MODEL.json")
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--out",
            type=Path,
            metavar="FILE",
            help="Write a file for a spreadsheet, in which no text is a formula.",
        )
        add_flags(parser, "reading", ReadOptions, leave_out=("types", "case"))

    def run(self, options: Options) -> None:
        model = model_at(options["model"])
        rows = self.read_as(options["file"], model.used_features, options)
        scored = score(model, rows.table, rows.cells.column_names)
        self.note(scored.notes)
        if options["out"]:
            with options["out"].open("wb") as file:
                write_csv(rows.cells, scored, file, bom=True)
        else:
            write_csv(rows.cells, scored, sys.stdout.buffer, exact=True)
