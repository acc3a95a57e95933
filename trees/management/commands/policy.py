from argparse import ArgumentParser

from trees.core.base.errors import RulewoodError
from trees.core.export import export
from trees.core.grades import graded
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.policy import PolicyParams, find_policy, labelled
from trees.management.files import FileCommand, Options, add_learning_flags, check_out, chosen


class Command(FileCommand):
    help = "Find the few rules that catch the most events within a share of a file's rows."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_learning_flags(parser, "policy", PolicyParams)

    def run(self, options: Options) -> None:
        check_out(options, "file", "validation_file")
        params, parts = chosen(PolicyParams, options), self.read_parts(options)
        if parts.folds:
            raise RulewoodError("A policy is validated on a holdout, a column or a file, not on folds.")
        found = find_policy(parts.training, params)
        rules = RuleSet.of(graded(found.training), found.rules, (*["decline"] * len(found.rules), "accept"))
        if options["out"]:
            self.emit(export(rules, "json"), options["out"])
        self.note([*parts.notes, *found.remarks(parts.validation)])
        for label, samples in labelled(found.report(parts.validation)):
            figures = (
                f"{coverage or 0:.1%} hit, {caught or 0:.1%} caught ({sample})"
                for (coverage, caught), sample in zip(
                    samples, ("training", parts.provenance.sample), strict=False
                )
            )
            self.note([f"{label}. {'; '.join(figures)}."])
        self.emit(export(rules, "text"))
