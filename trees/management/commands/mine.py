from argparse import ArgumentParser

from trees.core.base.errors import RulewoodError
from trees.core.explore.proposals import with_proposed_orders
from trees.core.rulesets.mine import MineParams, as_candidates, mine
from trees.core.rulesets.written import Written
from trees.management.candidates import listing_of, table_of
from trees.management.files import FileCommand
from trees.management.flags import Options, add_learning_flags, chosen


class Command(FileCommand):
    help = "Mine a file for single strong rules, which `rulewood rules` then chooses from."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_learning_flags(parser, "mining", MineParams)
        about = "Mine nothing, and start an empty rule set. `rulewood edit … add_rule` writes its rules."
        parser.add_argument("--by-hand", action="store_true", help=about)

    def run(self, options: Options) -> None:
        params, parts = chosen(MineParams, options), self.read_parts(options)
        if parts.folds:
            raise RulewoodError("Rules are validated on a holdout, a column or a file, not on folds.")
        self.note(parts.notes)
        sample = with_proposed_orders(parts.training)
        if options["by_hand"]:
            self.give(Written((), "accept").on(sample), options)
        else:
            self.save(mined := as_candidates(mine(parts.training, params), sample), options)
            self.emit(table_of(listing_of(mined, parts)))
