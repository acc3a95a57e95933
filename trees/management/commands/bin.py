from argparse import ArgumentParser
from dataclasses import replace

from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, bin_table, count_bins, fit_bins
from trees.core.binning.limits import check_validation
from trees.core.export import export
from trees.core.validation import Validation
from trees.management.files import FileCommand, Options, add_learning_flags, check_out, chosen, spelt_as


class Command(FileCommand):
    help = "Bin a file's columns against a target and print the bin tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = "The columns to bin. By default, all that a model may use."
        parser.add_argument("--column", action="extend", nargs="+", default=[], metavar="NAME", help=about)
        add_learning_flags(parser, "bins", BinParams)

    def run(self, options: Options) -> None:
        check_out(options, "file", "validation_file")
        params, columns = chosen(BinParams, options), options["column"]
        if options["target"] in columns:
            raise RulewoodError(f"“{options['target']}” is the target, so it cannot be binned.")
        check_validation(chosen(Validation, {"validation": "kfold"} if "folds" in options else options))
        parts = self.read_parts({**options, "include": [*options.get("include", []), *columns]})
        sample = parts.training
        columns = [*dict.fromkeys(spelt_as(sample.table.names, name) for name in columns)]
        bins = fit_bins(replace(sample, table=sample.table.select(columns)) if columns else sample, params)
        if options["out"]:
            self.emit(export(bins, "json"), options["out"])
        self.note(parts.notes)
        self.emit(export(bins, "text"))
        if parts.validation:
            for binning in bins.binnings:
                name, value = bin_table(binning, bins.target, count_bins(binning, parts.validation)).strength
                self.note([f"“{binning.feature.name}”, on {parts.description}: {name} {value:.4f}."])
