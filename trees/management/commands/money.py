import sys
from argparse import ArgumentParser
from pathlib import Path

import pyarrow as pa

from trees.core.base.errors import RulewoodError
from trees.core.export.reports.csv import write_table
from trees.core.models.sheets import money_columns
from trees.core.stats.money import Money
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options
from trees.management.model_rows import add_rows_flags, rows_for


class Command(FileCommand):
    help = "Sum a file's amounts and profit in each of a model's rules or bins. Prints CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", type=Path, metavar="MODEL.json")
        add_rows_flags(parser)

    def run(self, options: Options) -> None:
        model = model_at(options["model"])
        sample, parts = rows_for(self, model, options).chosen.sample, []
        if (money := Money.of_rows(sample)) is None:
            raise RulewoodError("Give --amount, --payoff or both.")
        for decision in model.decisions():
            groups, count = decision.assign(sample.table), len(decision.outcomes)
            named = {"Column": [decision.title] * count, "Bin": decision.outcomes}
            if not decision.title:
                named = {"Rule": range(1, count + 1), "If": decision.wordings(), "Then": decision.outcomes}
            sums = money_columns(money.grouped(groups, count), decision)
            figures = {"Rows": sample.count(groups, count).rows} | {
                name: one.cells for name, one in sums.items()
            }
            parts.append(pa.table(named | figures))
        write_table(pa.concat_tables(parts, promote_options="permissive"), sys.stdout.buffer)
