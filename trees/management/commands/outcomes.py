from argparse import ArgumentParser
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.explore.proposals import with_proposed_orders
from trees.core.models.tree.model import Leaves, Tree
from trees.core.rulesets.leaves import rules_for, with_given
from trees.core.rulesets.written import Written
from trees.core.stats.money import Money
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options
from trees.management.model_rows import add_rows_flags, rows_for


class Command(FileCommand):
    help = "Give a tree's leaves outcomes, by hand or by their best payoff on a file, and print the rule set."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", type=Path, metavar="MODEL.json")
        add_rows_flags(parser)
        parser.add_argument(
            "--give", action="extend", nargs="+", default=[], metavar="RULE=OUTCOME", help="As in 3=decline."
        )
        parser.add_argument(
            "--rest", metavar="OUTCOME", help="For the other leaves, instead of their best payoff."
        )
        parser.add_argument("--out", type=Path, metavar="RULES.json", help="Save the rule set here.")

    def run(self, options: Options) -> None:
        if not isinstance(tree := model_at(options["model"]), Tree):
            raise RulewoodError("Only a tree has leaves to give outcomes to.")
        sample, outcomes = (
            rows_for(self, tree, options).chosen.sample,
            [options["rest"] or ""] * tree.n_leaves,
        )
        money = Money.of(sample, Leaves(tree).assign(sample.table), tree.n_leaves)
        if money and money.profits and not options["rest"]:
            outcomes = money.best()
        extremes = sample.stakes and sample.stakes.extremes
        outcomes = with_given(outcomes, dict(map(_given, options["give"])))
        entries, default = rules_for(tree, outcomes, extremes[1] if extremes else "accept")
        self.give(Written(tuple(entries), default).on(with_proposed_orders(sample)), options)


def _given(word: str) -> tuple[int, str]:
    number, _sign, outcome = word.partition("=")
    if not number.strip().isdecimal() or not outcome:
        raise RulewoodError(f"Write “{word}” as RULE=OUTCOME, with the rule's number.")
    return int(number), outcome
