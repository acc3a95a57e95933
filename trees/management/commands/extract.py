from argparse import ArgumentParser
from pathlib import Path

from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.mine import MineParams
from trees.core.rulesets.paths import PathRules, paths_of
from trees.core.tree.params import TreeParams
from trees.management.commands import fit
from trees.management.flags import Options, add_flags, add_learning_flags, chosen
from trees.management.guides import add_guide_flags


class Command(fit.Command):
    help = "Draw a guided tree from a LightGBM or XGBoost file and a table, and print its rules."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("guide", type=Path, metavar="MODELFILE", help="As text, JSON or UBJSON.")
        add_learning_flags(parser, "tree", TreeParams)
        add_guide_flags(parser, with_source=False)
        about = "List the strongest of the model's own paths instead, as a rule set."
        parser.add_argument("--paths", action="store_true", help=about)
        add_flags(parser, "paths (with --paths)", MineParams, leave_out=TreeParams.model_fields)

    def run(self, options: Options) -> None:
        if options["paths"]:
            rules = self._paths(options)
            self.give(rules, options)
        else:
            super().run(options)

    def _paths(self, options: Options) -> RuleSet:
        parts = self.read_parts(options)
        rules = PathRules(self.ensemble, self.matches, self.table)
        found = paths_of(rules, parts.training, chosen(MineParams, options))
        self.note([*parts.notes, "Paths overlap. Each is counted on the rows that no stronger one takes."])
        return RuleSet.of(parts.training, [one.conditions for one in found])
