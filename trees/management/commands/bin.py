from argparse import ArgumentParser
from dataclasses import replace

from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, ChoiceParams, bin_table, choose_columns, count_bins, search_bins
from trees.core.binning.fit import Searched
from trees.core.binning.limits import check_validation
from trees.core.export import export
from trees.core.models.bins.model import BinSet
from trees.core.validation import Parts, Validation
from trees.management.files import (
    FileCommand,
    Options,
    add_flags,
    add_learning_flags,
    check_out,
    chosen,
    spelt_as,
)


class Command(FileCommand):
    help = "Bin a file's columns against a target and print the bin tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = "The columns to bin. By default, all that a model may use."
        parser.add_argument("--column", action="extend", nargs="+", default=[], metavar="NAME", help=about)
        add_learning_flags(parser, "bins", BinParams)
        about = "Keep only the columns that pass the limits for choosing, and say why each other one goes."
        parser.add_argument("--choose", action="store_true", help=about)
        add_flags(parser, "choosing (any of these implies --choose)", ChoiceParams)

    def run(self, options: Options) -> None:
        check_out(options, "file", "validation_file")
        params, columns = chosen(BinParams, options), options["column"]
        if options["target"] in columns:
            raise RulewoodError(f"“{options['target']}” is the target, so it cannot be binned.")
        check_validation(chosen(Validation, {"validation": "kfold"} if "folds" in options else options))
        parts = self.read_parts({**options, "include": [*options.get("include", []), *columns]})
        sample = parts.training
        columns = [*dict.fromkeys(spelt_as(sample.table.names, name) for name in columns)]
        found = search_bins(
            replace(sample, table=sample.table.select(columns)) if columns else sample, params
        )
        self.note([*parts.notes, *found.notes])
        is_choosing = options["choose"] or options.keys() & ChoiceParams.model_fields
        bins = self._chosen(found, chosen(ChoiceParams, options), parts) if is_choosing else found.bins
        if options["out"]:
            self.emit(export(bins, "json"), options["out"])
        self.emit(export(bins, "text"))
        if parts.validation:
            for binning in bins.binnings:
                name, value = bin_table(binning, bins.target, count_bins(binning, parts.validation)).strength
                self.note([f"“{binning.feature.name}”, on {parts.description}: {name} {value:.4f}."])

    def _chosen(self, found: Searched, limits: ChoiceParams, parts: Parts) -> BinSet:
        other = parts.validation.table if parts.validation else None
        drops = choose_columns(found.bins, found.floors, limits, parts.training.table, other)
        self.note([f"Dropped “{drop.column}”. {drop.words}" for drop in drops])
        if not (kept := found.chances.keys() - {drop.column for drop in drops}):
            raise RulewoodError("No column passes, so there are no bins to keep.")
        return found.bins.only(kept)
