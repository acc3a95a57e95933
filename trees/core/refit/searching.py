"""Searching for a model's cuts afresh. One that kept no settings gets those that would give its like."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.binning import BinParams, CrossParams, search_bins
from trees.core.binning.chance import cross_floor
from trees.core.binning.cross import NoCross, cross_bins
from trees.core.data.conditions import Conjunction, first_matches
from trees.core.data.sample import Sample
from trees.core.data.table import Table
from trees.core.models.bins.model import BinSet
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.tree.model import Tree
from trees.core.refit.keeping import kept_bins
from trees.core.rulesets.goal import MOST_CONDITIONS, MOST_POLICY_RULES
from trees.core.rulesets.policy import FoundPolicy, PolicyParams, find_policy
from trees.core.rulesets.waterfall import by_outcome
from trees.core.scorecard.classic import FoundCard, classic_card
from trees.core.scorecard.fit import find_card
from trees.core.scorecard.params import CardParams, ClassicParams
from trees.core.tree.params import TreeParams


@dataclass(frozen=True, eq=False)
class FoundBins:
    bins: BinSet
    floors: dict[str, float]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class FoundRules:
    entries: list[tuple[Conjunction, str]]
    default: str
    notes: list[str]


def tree_settings(tree: Tree) -> TreeParams:
    return TreeParams.of(algorithm="guided", many_values="judge", max_leaf_nodes=max(2, tree.n_leaves))


def card_settings(card: Scorecard) -> CardParams | ClassicParams:
    own = {**dict(card.scale), "max_columns": max(1, len(card.bins.binnings))}
    return ClassicParams.of(**own) if card.regression else CardParams.of(**own)


def searched_bins(
    bins: BinSet,
    sample: Sample,
    limits: Mapping[str, BinParams | CrossParams | None],
    progress: Progress = silent,
    more: Iterable[str] = (),
) -> FoundBins:
    """Its columns, any `more`, and its crosses, each under its own `limits`. A written rule is kept."""
    usual = BinParams.recommended(len(sample)).signed(bins.woe_sign)
    kept = kept_bins(bins, sample)
    groups = defaultdict(list)
    binned = {name: sample.table[name].feature for name in more}
    binned |= {one.title: one.feature for one in bins.binnings}
    for name, feature in binned.items():
        own = limits.get(name)
        groups[(own if isinstance(own, BinParams) else usual).model_dump_json()].append(feature)
    found, floors, notes = kept, dict[str, float](), list[str]()
    for i, (settings, features) in enumerate(groups.items()):
        table = Table.of(replace(sample.table[f.name], special=f.special) for f in features)
        params = BinParams.model_validate_json(settings)
        params = params.replace(cuts={name: cuts for name, cuts in params.cuts.items() if name in table})
        step = part(progress, i / len(groups), (i + 1) / len(groups))
        searched = search_bins(replace(sample, table=table), params, step)
        for binning in searched.bins.binnings:
            found = found.with_term(binning)
        floors, notes = floors | searched.floors, notes + searched.notes
    for cross in (one for one in bins.crosses if one.is_pair):
        own, (first, second) = limits.get(cross.title), cross.by_name
        try:
            again = cross_bins(
                sample, first, second, own if isinstance(own, CrossParams) else CrossParams.of(), found
            )
            found = found.with_term(replace(again, name=cross.name))
        except NoCross as refusal:
            notes.append(str(refusal) + " " + _("“{name}” keeps its cuts.").format(name=cross.title))
    return FoundBins(found, floors | {one.title: cross_floor(one, sample) for one in found.crosses}, notes)


def searched_card(
    card: Scorecard,
    sample: Sample,
    params: CardParams | ClassicParams,
    bins: BinSet | None,
    progress: Progress = silent,
) -> FoundCard:
    """On the card's scale, and with its reasons' words. The classic way needs `bins` of these rows."""
    params = params.replace(**dict(card.scale))
    if isinstance(params, ClassicParams):
        assert bins
        titles = {term.title for term in bins.decisions()}
        named = {
            role: [name for name in getattr(params, role) if name in titles] for role in ("forced", "barred")
        }
        found = classic_card(bins, sample, params.replace(**named), progress)
    else:
        found = find_card(sample, params, progress)
    reasons = {title: text for title, text in card.reasons.items() if title in found.card.points}
    return replace(found, card=replace(found.card, reasons=reasons))


def searched_policy(
    rules: RuleSet, sample: Sample, params: PolicyParams, progress: Progress = silent
) -> tuple[FoundPolicy, FoundRules]:
    """In the set's own words if its rules have one outcome, since programs wait for those."""
    found, (*own, default) = find_policy(sample, params, progress), map(str, rules.outcomes)
    outcome, default = (own[0], default) if len({*own}) == 1 else (found.goal.outcome, found.goal.otherwise)
    return found, FoundRules([(rule, outcome) for rule in found.rules], default, found.notes)


def searched_rules(rules: RuleSet, sample: Sample, progress: Progress = silent) -> FoundRules:
    """For rules that no search made. Each outcome, from the riskiest, gets a policy of its own.

    That tests the columns which the set tests, and takes the share of rows which the outcome took.
    """
    shares = _shares(rules)
    sample = replace(sample, table=sample.table.select(feature.name for feature in rules.used_features))
    *tiers, default = shares
    entries, notes, left = list[tuple[Conjunction, str]](), list[str](), sample
    for i, outcome in enumerate(tiers):
        budget = shares[outcome] * sample.weights.sum() / left.weights.sum()
        params = _policy_like(rules, outcome, default, budget)
        found = find_policy(
            replace(left, stakes=None), params, part(progress, i / len(tiers), (i + 1) / len(tiers))
        )
        entries, notes = entries + [(rule, outcome) for rule in found.rules], notes + found.notes
        deciding = first_matches(found.rules, left.table.features, left.table)
        left = left.take(np.flatnonzero(deciding == len(found.rules)))
    said = _(
        "These rules have no settings of a search, so new ones were sought on their columns, "
        "with each outcome’s share of rows."
    )
    return FoundRules(entries, default, [said, *dict.fromkeys(notes)])


def check_searchable(rules: RuleSet) -> None:
    _shares(rules)


def _shares(rules: RuleSet) -> dict[str, float]:
    """Of the rows, for each outcome that some get, from the highest rate to the lowest."""
    figures = {name: own for name, own in by_outcome(rules, rules.counts).items() if own["rows"]}
    if (
        rules.target.followed is None
        or len(figures) < 2
        or not all(isinstance(name, str) for name in figures)
    ):
        raise RulewoodError(
            _(
                "To be searched again, rules need an event to catch and two or more outcomes in words. "
                "Keep their cuts."
            )
        )
    return {
        str(name): figures[name]["coverage"]
        for name in sorted(figures, key=lambda name: -figures[name]["rate"])
    }


def _policy_like(rules: RuleSet, outcome: str, default: str, budget: float) -> PolicyParams:
    pairs = zip(rules.rules, rules.outcomes, strict=False)
    own = [rule for rule, given in pairs if given == outcome] or rules.rules
    return PolicyParams.of(
        aim="events",
        budget=min(budget, 0.99),
        then=outcome,
        otherwise=default,
        max_rules=min(len(own), MOST_POLICY_RULES),
        max_conditions=min(max(1, *map(len, own)), MOST_CONDITIONS),
    )
