import csv
from argparse import ArgumentParser
from io import StringIO

from trees.core.base.errors import RulewoodError
from trees.core.data.roles import Roles
from trees.core.data.table import Table
from trees.core.explore.proposals import with_proposed_orders
from trees.core.export import export
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.goal import Goal, PolicyParams
from trees.core.rulesets.policy import find_policy
from trees.core.rulesets.purposes import likely_purpose
from trees.core.rulesets.trade_off import trade_off
from trees.core.rulesets.yardsticks import Figures, labelled, left_rate_of, text_of
from trees.core.swap.choosing import let_through
from trees.core.validation import Parts, Validation
from trees.management.champions import add_champion_flags, champion_on, has_champion
from trees.management.flags import Options, add_learning_flags, chosen
from trees.management.guides import GuidedCommand, add_guide_flags
from trees.management.roles import roles_in


class Command(GuidedCommand):
    help = "Find the few rules that catch the most events or amount, or earn most, within a budget."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_learning_flags(parser, "policy", PolicyParams)
        add_guide_flags(parser)
        add_champion_flags(parser)
        about = "Search only the rows that the champion lets through."
        parser.add_argument("--on-top", action="store_true", help=about)
        parser.add_argument(
            "--curve",
            action="store_true",
            help="Print a policy's figures for each of several budgets, as CSV.",
        )

    def divided(self, table: Table, roles: Roles, how: Validation, options: Options) -> Parts:
        if has_champion(options) != options["on_top"]:
            raise RulewoodError("--on-top and a champion go together. To compare, use `rulewood compare`.")
        parts = super().divided(table, roles, how, options)
        if not options["on_top"] or parts.folds:
            return parts
        passes = tested = champion_on(self, options["file"], table, roles, options).let_through()
        if (path := options["validation_file"]) and how.takes_second:
            second = self.with_derived(self.read(path, options), options)
            tested = champion_on(self, path, second, roles, options).let_through()
        return let_through(parts, passes, tested)

    def run(self, options: Options) -> None:
        params, parts = chosen(PolicyParams, options), self.read_parts(options)
        if options["recommended"]:
            params = params.over(PolicyParams.of(purpose=likely_purpose(roles_in(self.table, options))))
        if parts.folds:
            raise RulewoodError("A policy is validated on a holdout, a column or a file, not on folds.")
        if options["curve"]:
            self.note(parts.notes)
            self.emit(_curve(parts, params), options["out"])
            return
        found = find_policy(parts.training, params)
        rules = RuleSet.of(with_proposed_orders(parts.training), found.rules, found.outcomes)
        self.save(rules, options)
        self.note([*parts.notes, *found.remarks(parts.validation)])
        for label, samples in labelled(found.report(parts.validation)):
            figures = (
                f"{_described(one, found.goal)} ({sample})"
                for one, sample in zip(samples, ("training", parts.provenance.sample), strict=False)
            )
            self.note([f"{label}. {'; '.join(figures)}."])
        self.note_fidelity(rules, parts)
        self.emit(export(rules, "text"))


def _curve(parts: Parts, params: PolicyParams) -> str:
    """A line's settings give that policy again."""
    samples = {"training": parts.training, "validation": parts.validation}
    lines = [
        own.model_dump(include={"budget", "max_rate", "spend_all"})
        | {"rules": len(found.rules), "sample": name}
        | found.figures(sample)
        for own, found in trade_off(parts.training, params)
        for name, sample in samples.items()
        if sample
    ]
    writer = csv.DictWriter(text := StringIO(), lines[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(lines)
    return text.getvalue()


def _described(figures: Figures, goal: Goal) -> str:
    words = {"coverage": "hit", "caught": "caught"}
    if goal.budget_in == "amount":
        words["amount_share"] = "of the amount hit"
    if goal.aim == "amount":
        words["amount_caught"] = "of the events’ amount caught"
    found = [f"{figures[name] or 0:.1%} {word}" for name, word in words.items()]
    if goal.max_rate:
        found.append(f"a rate of {text_of('rate', figures[left_rate_of(goal)])} left")
    if figures["profit"] is not None:
        found.append(f"profit {text_of('profit', figures['profit'])}")
    return ", ".join(found)
