from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.data.conditions import Conjunction
from trees.core.data.sample import Sample
from trees.core.data.table import Table
from trees.core.explore.proposals import with_proposed_orders
from trees.core.models.protocol import Model
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.tree.model import Tree
from trees.core.rulesets.budget import shortlist, within_budget
from trees.core.rulesets.cut_off import points_column, up_to
from trees.core.rulesets.simplify import simplify
from trees.core.rulesets.written import Written
from trees.core.validation import Parts
from trees.management.candidates import listing_of, table_of
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options
from trees.management.model_rows import add_own_rows_flags, as_fitted


class Command(FileCommand):
    help = "List a tree's nodes or mined rules, or make a rule set of them or of a scorecard's cut-off."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_own_rows_flags(parser)
        group = parser.add_argument_group("making a rule set")
        add = group.add_mutually_exclusive_group().add_argument
        add("--pick", type=int, nargs="+", metavar="ID", help="Of these, in this order.")
        add("--budget", type=float, metavar="N", help="Of those that catch most in this share of the rows.")
        add("--simplify", action="store_true", help="Of a tree's rules, made fewer and shorter.")
        add("--cut-off", type=int, metavar="POINTS", help="Of one rule: up to this many points.")
        add = group.add_argument
        add("--max-rules", type=int, default=8, metavar="N", help="Within a budget. Default: %(default)s.")
        add("--outcome", default="decline", help="Of those rules. Default: %(default)s.")
        add("--default", default="accept", metavar="OUTCOME", help="Of other rows. Default: %(default)s.")
        add("--into", type=Path, metavar="RULES.json", help="Put them after this set's rules.")
        add("--out", type=Path, metavar="NEW.json", help="Save the rule set here.")

    def run(self, options: Options) -> None:
        model, into = model_at(options["model"]), model_at(options["into"]) if options["into"] else None
        if not isinstance(into, RuleSet | None):
            raise RulewoodError(f"“{options['into']}” holds no rule set.")
        parts = as_fitted(self, model, options, more=into.used_features if into else ()).parts
        if not (
            options["simplify"] or any(options[way] is not None for way in ("pick", "budget", "cut_off"))
        ):
            if options["out"] or into:
                raise RulewoodError("To make a rule set, give --pick, --budget, --simplify or --cut-off.")
            self.emit(table_of(listing_of(model, parts)))
            return
        made, sample = self._made(model, parts, options)
        rules = Written.of(into).plus(made.entries) if into else made
        self.give(rules.on(with_proposed_orders(sample)), options)

    def _made(self, model: Model, parts: Parts, options: Options) -> tuple[Written, Sample]:
        """With the rows to count it on."""
        sample = parts.training
        if options["simplify"]:
            if not isinstance(model, Tree):
                raise RulewoodError("Only a tree's rules can be simplified.")
            self.note((found := simplify(model, sample)).notes)
            return Written.of(found.rules), sample
        if options["cut_off"] is not None:
            if not isinstance(model, Scorecard):
                raise RulewoodError("Only a scorecard takes a cut-off.")
            points = points_column(model, sample.table, title=options["model"].stem)
            rules: list[Conjunction] = [(up_to(points.name, options["cut_off"]),)]
            sample = replace(sample, table=Table.of([points, *sample.table]))
        else:
            rules = _chosen(model, parts, options)
        return Written(tuple((rule, options["outcome"]) for rule in rules), options["default"]), sample


def _chosen(model: Model, parts: Parts, options: Options) -> list[Conjunction]:
    listing, share = listing_of(model, parts), options["budget"]
    if options["pick"]:
        return [listing.rules[i] for i in listing.positions(options["pick"])]
    if not 0 < share < 1:
        raise RulewoodError("--budget is a share between 0 and 1: 0.1 is 10%.")
    rules = shortlist(listing, share)
    return within_budget(rules, parts.training, parts.validation, share=share, most=options["max_rules"])
