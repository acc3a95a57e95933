from argparse import ArgumentParser
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.data.sample import Sample
from trees.core.evaluation.metrics import Predictions, quality
from trees.core.export import export
from trees.core.models.bins.apply import recounted
from trees.core.models.bins.model import BinSet
from trees.core.scorecard.classic import FoundCard, classic_card
from trees.core.scorecard.fit import find_card
from trees.core.scorecard.params import CardParams, ClassicParams
from trees.core.scoring import check_columns
from trees.management.files import model_at
from trees.management.flags import Options, add_flags, add_learning_flags, chosen
from trees.management.guides import GuidedCommand, add_guide_flags
from trees.management.roles import spelt_as


class Command(GuidedCommand):
    help = "Build a scorecard from a file and print its points."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_learning_flags(parser, "scorecard", CardParams)
        add_guide_flags(parser)
        about = "Go the classic way: logistic regression on the WoE of these bins, from `rulewood bin --out`."
        parser.add_argument("--bins", type=Path, metavar="BINS.json", help=about)
        add_flags(parser, "the classic way (with --bins)", ClassicParams, leave_out=CardParams.model_fields)

    def run(self, options: Options) -> None:
        if "folds" in options or options.get("validation") == "kfold":
            raise RulewoodError("A scorecard is not validated by folds. Use --holdout.")
        parts = self.read_parts(options)
        found = self._found(parts.training, options)
        card = found.card
        self.save(card, options)
        self.note([*parts.notes, *found.notes])
        for step in found.steps:
            self.note(
                [
                    f"“{step.term}”: {step.words}"
                    + ("" if step.p_value is None else f" p = {step.p_value:.4f}.")
                ]
            )
        for name, sample in (("the training rows", parts.training), (parts.description, parts.validation)):
            if sample:
                scores = card.probabilities(card.totals(sample.table))
                figures = quality(Predictions.of_rows(scores, sample)).figures
                if figures["auc"] is not None:
                    self.note([f"On {name}: AUC {figures['auc']:.4f}, KS {figures['ks']:.4f}."])
        self.note_fidelity(card, parts)
        self.emit(export(card, "text"))

    def _found(self, sample: Sample, options: Options) -> FoundCard:
        if not options["bins"]:
            if classic := sorted(
                options.keys() & ClassicParams.model_fields - CardParams.model_fields.keys()
            ):
                raise RulewoodError(f"--{classic[0]} belongs to the classic way: give --bins too.")
            return find_card(sample, chosen(CardParams, options))
        if sample.outside:
            raise RulewoodError("The classic way follows no guide. Leave out --bins, or the guide.")
        if not isinstance(bins := model_at(options["bins"]), BinSet):
            raise RulewoodError(f"“{options['bins']}” holds no bins. Make some with `rulewood bin --out`.")
        check_columns(bins.used_features, sample.table)
        titles = [term.title for term in bins.decisions()]
        names = {
            role: [spelt_as(titles, name) for name in options.get(role, ())] for role in ("forced", "barred")
        }
        return classic_card(recounted(bins, sample), sample, chosen(ClassicParams, {**options, **names}))
