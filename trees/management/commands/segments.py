from argparse import ArgumentParser
from io import BytesIO
from pathlib import Path

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.formatting import aligned, one_line
from trees.core.export.reports.csv import write_table
from trees.core.ingest import ReadOptions
from trees.core.rulesets.segments import Segments
from trees.management.candidates import rate_text
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options, add_flags, intermix


class Command(FileCommand):
    help = "Rank a tree's leaves or a set's rules by their rate, or list a file's rows in the best of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        intermix(parser)
        add = parser.add_argument
        add("model", type=Path, metavar="MODEL.json")
        add("file", type=Path, nargs="?", metavar="FILE", help="The rows to list, as CSV.")
        add("--pick", type=int, nargs="+", metavar="ID", help="By default, the segments above average.")
        add("--answer", metavar="CLASS", help="The class whose rate ranks them. By default, the event.")
        add("--max-rows", type=int, metavar="N", help="List only so many, from the top segment down.")
        add("--out", type=Path, metavar="FILE", help="Write the list for a spreadsheet.")
        add_flags(parser, "reading", ReadOptions, leave_out=("types", "case"))

    def run(self, options: Options) -> None:
        if (model := model_at(options["model"])).kind not in ("tree", "rules"):
            raise RulewoodError("Only a tree or a rule set has segments.")
        segments, out = Segments.of(model, options["answer"]), options["out"]
        if not options["file"]:
            self.emit(_table(segments), out)
            return
        if not (numbers := options["pick"] or segments.above_average):
            raise RulewoodError("No segment is above average. Choose some with --pick.")
        reading = self.read_as(options["file"], model.used_features, options)
        rows, notes = segments.listed(numbers, reading.cells, reading.table, options["max_rows"])
        self.note([*notes, f"Listed {counted(rows.num_rows, 'row')} of {reading.table.n_rows:,}."])
        write_table(rows, file := BytesIO(), bom=bool(out), exact=not out)
        self.emit(file.getvalue(), out)


def _table(segments: Segments) -> str:
    rows = [["Id", "Rows", "Mean" if segments.target.is_numeric else "Rate", "Who"]]
    for i in range(len(segments.groups)):
        own, who = segments.training.at(i), one_line(segments.wording(i + 1))
        rows.append([str(i + 1), f"{own['rows']:,}", rate_text(own["rate"], segments.target), who])
    return aligned(rows, words=[3])
