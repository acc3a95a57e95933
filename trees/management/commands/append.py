from argparse import ArgumentParser
from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from trees.core.base.formatting import DAY
from trees.core.data.features import Kind
from trees.core.data.table import Column
from trees.core.export.reports.csv import write_table
from trees.core.ingest.appending import AppendOptions
from trees.management.files import FileCommand
from trees.management.flags import Options, add_flags


class Command(FileCommand):
    help = "Put the rows of later files below a table's, reading each the way that the first is read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="The table's first file.")
        parser.add_argument("append", type=Path, nargs="+", metavar="MORE", help="The later files, in order.")
        about = (
            "Write here, as Parquet if the name ends in .parquet. By default, CSV goes to standard output."
        )
        parser.add_argument("--out", type=Path, metavar="FILE", help=about)
        add_flags(parser, "reading", AppendOptions)

    def run(self, options: Options) -> None:
        table, out = self.read(options["file"], options), options["out"]
        rows, file = pa.table([*map(_cells, table)], names=table.names), BytesIO()
        if out and out.suffix.lower() == ".parquet":
            pq.write_table(rows, file)
        else:
            write_table(rows, file, exact=True)
        self.emit(file.getvalue(), out)


def _cells(column: Column) -> pa.Array:
    """Days are written without a time."""
    is_days = column.kind is Kind.DATE and not (column.values % DAY > 0).any()
    return column.to_arrow().cast(pa.date32()) if is_days else column.to_arrow()
