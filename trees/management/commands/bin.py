from argparse import ArgumentParser
from dataclasses import replace
from functools import partial
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.binning import (
    BinParams,
    ChoiceParams,
    bin_table,
    choose_columns,
    count_bins,
    from_tree,
    search_bins,
)
from trees.core.binning.cross import CrossParams
from trees.core.binning.cross_pairs import Pair, promising_pairs
from trees.core.binning.fit import Searched
from trees.core.binning.limits import check_validation
from trees.core.data.sample import Sample
from trees.core.models.bins.model import BinSet
from trees.core.models.tree.model import Tree
from trees.core.scoring import check_columns
from trees.core.validation import Parts, Validation
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options, add_flags, add_learning_flags, chosen
from trees.management.roles import spelt_as


class Command(FileCommand):
    help = "Bin a file's columns against a target and print the bin tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = "The columns to bin. By default, all that a model may use."
        parser.add_argument("--column", action="extend", nargs="+", default=[], metavar="NAME", help=about)
        about = "Take this tree's cuts as the bins, instead of searching."
        parser.add_argument("--tree", type=Path, metavar="TREE.json", help=about)
        add_learning_flags(parser, "bins", BinParams)
        about = "Also bin these two columns together. It can be given again."
        parser.add_argument("--cross", action="append", nargs=2, default=[], metavar="NAME", help=about)
        about = "The most bins of a cross. Default: %(default)s."
        parser.add_argument("--cross-bins", type=int, default=CrossParams().max_bins, metavar="N", help=about)
        about = "Name the pairs of columns that say more together than apart."
        parser.add_argument("--suggest-crosses", action="store_true", help=about)
        about = "Keep only the columns that pass the limits for choosing, and say why each other one goes."
        parser.add_argument("--choose", action="store_true", help=about)
        add_flags(parser, "choosing (any of these implies --choose)", ChoiceParams)

    def run(self, options: Options) -> None:
        params, columns = chosen(BinParams, options), options["column"]
        crossed = [name for pair in options["cross"] for name in pair]
        if options["target"] in (*columns, *crossed):
            raise RulewoodError(f"“{options['target']}” is the target, so it cannot be binned.")
        check_validation(chosen(Validation, {"validation": "kfold"} if "folds" in options else options))
        parts = self.read_parts({**options, "include": [*options.get("include", []), *columns, *crossed]})
        sample, usual = parts.training, BinParams.recommended(self.table.n_rows)
        params = params.over(usual) if options["recommended"] else params
        columns = [*dict.fromkeys(spelt_as(sample.table.names, name) for name in columns)]
        if options["tree"]:
            bins = _from_tree(sample, columns, params, options)
        else:
            bins = self._searched(parts, columns, params, options)
        self.give(bins, options)
        if parts.validation:
            for binning in bins.decisions():
                name, value = bin_table(binning, bins.target, count_bins(binning, parts.validation)).strength
                self.note([f"“{binning.title}”, on {parts.description}: {name} {value:.4f}."])

    def _searched(self, parts: Parts, columns: list[str], params: BinParams, options: Options) -> BinSet:
        sample, cross_params = parts.training, CrossParams.of(max_bins=options["cross_bins"])
        found = search_bins(
            replace(sample, table=sample.table.select(columns)) if columns else sample, params
        )
        spelt = partial(spelt_as, sample.table.names)
        found = found.crossed(sample, [(spelt(a), spelt(b), cross_params) for a, b in options["cross"]])
        self.note([*parts.notes, *found.notes])
        if options["suggest_crosses"]:
            self._suggest(promising_pairs(sample, found.bins))
        return (
            self._chosen(found, chosen(ChoiceParams, options), parts) if _is_choosing(options) else found.bins
        )

    def _suggest(self, pairs: list[Pair]) -> None:
        lines = [
            f"“{p.first}” and “{p.second}” explain {p.adds:.2%} more together than apart." for p in pairs
        ]
        self.note(lines or ["No pair of columns says clearly more together than apart."])

    def _chosen(self, found: Searched, limits: ChoiceParams, parts: Parts) -> BinSet:
        other = parts.validation.table if parts.validation else None
        drops = choose_columns(found.bins, found.floors, limits, parts.training.table, other)
        self.note([f"Dropped “{drop.column}”. {drop.words}" for drop in drops])
        if not (kept := found.floors.keys() - {drop.column for drop in drops}):
            raise RulewoodError("No column passes, so there are no bins to keep.")
        return found.bins.only(kept)


def _from_tree(sample: Sample, columns: list[str], params: BinParams, options: Options) -> BinSet:
    if not isinstance(tree := model_at(options["tree"]), Tree):
        raise RulewoodError(f"“{options['tree']}” holds no tree.")
    if options["cross"] or options["suggest_crosses"] or _is_choosing(options):
        raise RulewoodError("--tree only takes cuts. Cross or choose afterwards, with `rulewood edit`.")
    check_columns(tree.used_features, sample.table)
    return from_tree(tree, sample, columns or None, params)


def _is_choosing(options: Options) -> bool:
    return bool(options["choose"] or options.keys() & ChoiceParams.model_fields)
