import sys
from argparse import ArgumentParser
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.export import DERIVED, DIALECTS, FORMATS, as_file, export
from trees.core.verify import self_check
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options


class Command(FileCommand):
    help = "Write a model as text, SQL, SAS, Python, PMML, a workbook or a picture."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", type=Path, metavar="MODEL.json")
        parser.add_argument("--format", required=True, choices=FORMATS)
        parser.add_argument("--dialect", choices=DIALECTS, help="For SQL. Default: sqlite.")
        parser.add_argument("--table", metavar="NAME", help="The table that SQL or SAS reads. Default: data.")
        parser.add_argument(
            "--derived",
            choices=DERIVED,
            help="Whether the code computes derived columns (the default), or you supply them.",
        )
        parser.add_argument(
            "--check",
            action="store_true",
            help="Verify on your database: SQL or SAS with test cases inside. It gives those that differ.",
        )
        parser.add_argument("--part", type=int, metavar="N", help="Of a check that says it has several.")
        parser.add_argument("--depth", type=int, metavar="N", help="How many levels a picture shows.")
        parser.add_argument(
            "--out", type=Path, metavar="FILE", help="Write here instead of to standard output."
        )

    def run(self, options: Options) -> None:
        format, out = options["format"], options["out"]
        if FORMATS[format].binary and not out and sys.stdout.isatty():
            raise RulewoodError(f"{FORMATS[format].label} is not text. Name a file with --out.")
        if options["part"] is not None and not options["check"]:
            raise RulewoodError("--part goes with --check.")
        settings = {name: options[name] for name in ("dialect", "table", "derived", "depth", "part")}
        content = (self_check if options["check"] else export)(model_at(options["model"]), format, **settings)
        self.emit(as_file(content, format) if out or format in ("sql", "sas") else content, out)
