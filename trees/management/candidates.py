"""The rules that can be picked from a model file: a tree's nodes, or a set's rules each by itself."""

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import aligned, amount_text, one_line, percent_text
from trees.core.data.phrases import conjunction
from trees.core.data.sample import Target
from trees.core.models.protocol import Model
from trees.core.models.rules.model import RuleSet
from trees.core.models.tree.model import Tree
from trees.core.rulesets.listing import Listing
from trees.core.rulesets.waterfall import tally
from trees.core.validation import Parts


def listing_of(model: Model, parts: Parts) -> Listing:
    if isinstance(model, Tree):
        return Listing.of_tree(model, model.count(parts.validation) if parts.validation else None)
    if isinstance(model, RuleSet):
        return Listing.of_mined(
            model, [tally(model, one) for one in (parts.training, parts.validation) if one]
        )
    raise RulewoodError("Rules come from a tree, from mined rules, or from a scorecard with --cut-off.")


def table_of(listing: Listing) -> str:
    if not listing.rules:
        return "No rule is stronger than chance.\n"
    features = {feature.name: feature for feature in listing.features}
    rate = "mean" if listing.target.is_numeric else "rate"
    head = [
        "Id",
        "Rows",
        rate.title(),
        *(["Validation rows", f"Validation {rate}"] if listing.validation else []),
    ]
    rows = [[*head, "If"]]
    for i, (own, rule) in enumerate(zip(listing.ids, listing.rules, strict=True)):
        cells = [str(own)]
        for one in (figures.at(i) for figures in listing.figures):
            cells += f"{one['rows']:,}", rate_text(one["rate"], listing.target)
        rows.append([*cells, one_line(conjunction(rule, features))])
    return aligned(rows, words=[len(head)])


def rate_text(rate: float | None, target: Target) -> str:
    if rate is None:
        return "–"
    return amount_text(rate) if target.is_numeric else percent_text(rate)
