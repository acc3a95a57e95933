from argparse import ArgumentParser
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.export import export
from trees.core.models.rules.model import MOST_RULES, RuleSet
from trees.core.models.tree.model import Leaves, Tree
from trees.core.rulesets.leaves import rules_for, with_given
from trees.core.stats.money import Money
from trees.management.files import FileCommand, Options, check_out, model_at
from trees.management.money import add_money_flags, sample_for


class Command(FileCommand):
    help = "Give a tree's leaves outcomes, by hand or by their best payoff on a file, and print the rule set."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_money_flags(parser)
        parser.add_argument(
            "--give", action="extend", nargs="+", default=[], metavar="RULE=OUTCOME", help="As in 3=decline."
        )
        parser.add_argument(
            "--rest", metavar="OUTCOME", help="For the other leaves, instead of their best payoff."
        )
        parser.add_argument("--out", type=Path, metavar="RULES.json", help="Save the rule set here.")

    def run(self, options: Options) -> None:
        check_out(options, "model", "file")
        if not isinstance(tree := model_at(options["model"]), Tree):
            raise RulewoodError("Only a tree has leaves to give outcomes to.")
        sample, outcomes = sample_for(self, tree, options), [options["rest"] or ""] * tree.n_leaves
        money = Money.of(sample, Leaves(tree).assign(sample.table), tree.n_leaves)
        if money and money.profits and not options["rest"]:
            outcomes = money.best()
        extremes = sample.stakes and sample.stakes.extremes
        outcomes = with_given(outcomes, dict(map(_given, options["give"])))
        entries, default = rules_for(tree, outcomes, extremes[1] if extremes else "accept")
        if len(entries) > MOST_RULES:
            raise RulewoodError(f"A rule set can have at most {MOST_RULES} rules.")
        rules = RuleSet.of(
            sample, (rule for rule, _own in entries), (*(own for _rule, own in entries), default)
        )
        if options["out"]:
            self.emit(export(rules, "json"), options["out"])
        self.emit(export(rules, "text"))


def _given(word: str) -> tuple[int, str]:
    number, _sign, outcome = word.partition("=")
    if not number.strip().isdecimal() or not outcome:
        raise RulewoodError(f"Write “{word}” as RULE=OUTCOME, with the rule's number.")
    return int(number), outcome
