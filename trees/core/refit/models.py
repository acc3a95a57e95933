"""Refitting a model that comes as a file, and so without settings."""

from collections.abc import Mapping
from dataclasses import replace

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.binning import BinParams
from trees.core.data.sample import Sample
from trees.core.explore.proposals import with_proposed_orders
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Model
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.tree.model import Tree
from trees.core.refit import keeping, searching
from trees.core.rulesets.policy import PolicyParams
from trees.core.scorecard.params import ClassicParams
from trees.core.tree.params import TreeParams
from trees.core.tree.report import fit_and_report, learner_of
from trees.core.validation import Parts


def refitted(
    model: Model, parts: Parts, *, search: bool, settings: Mapping[str, str]
) -> tuple[Model, list[str]]:
    """With notes. `settings` are for the search, as they were typed."""
    if parts.folds:
        raise RulewoodError(_("A refit is validated on a holdout or a column, not on folds."))
    if search:
        return _searched(model, parts, settings)
    return _kept(model, parts), keeping.strangers(model, parts.training.table)


def _kept(model: Model, parts: Parts) -> Model:
    sample = parts.training
    if isinstance(model, Tree):
        return keeping.kept_tree(model, learner_of(parts, searching.tree_settings(model))).tree
    if isinstance(model, RuleSet):
        return RuleSet.of(with_proposed_orders(sample), model.rules, model.outcomes)
    if isinstance(model, BinSet):
        return keeping.kept_bins(model, sample)
    assert isinstance(model, Scorecard)
    return keeping.kept_card(model, sample)


def _searched(model: Model, parts: Parts, settings: Mapping[str, str]) -> tuple[Model, list[str]]:
    sample = parts.training
    if isinstance(model, Tree):
        params = (
            TreeParams.of(**settings)
            if "algorithm" in settings
            else searching.tree_settings(model).replace(**settings)
        )
        params.check_used()
        found = fit_and_report(replace(parts, notes=[]), params)
        return found.tree, found.notes
    if isinstance(model, RuleSet):
        return _searched_rules(model, sample, settings)
    if isinstance(model, BinSet):
        limits = dict.fromkeys(
            (one.title for one in model.binnings), BinParams.of(**settings) if settings else None
        )
        binned = searching.searched_bins(model, sample, limits)
        return binned.bins, binned.notes
    assert isinstance(model, Scorecard)
    own = searching.card_settings(model).replace(**settings)
    bins = searching.searched_bins(model.bins, sample, {}).bins if isinstance(own, ClassicParams) else None
    built = searching.searched_card(replace(model, scale=own.scale), sample, own, bins)
    return built.card, built.notes


def _searched_rules(rules: RuleSet, sample: Sample, settings: Mapping[str, str]) -> tuple[RuleSet, list[str]]:
    if settings:
        found = searching.searched_policy(rules, sample, PolicyParams.of(**settings))[1]
    else:
        found = searching.searched_rules(rules, sample)
    outcomes = (*(outcome for _rule, outcome in found.entries), found.default)
    conditions = [rule for rule, _outcome in found.entries]
    return RuleSet.of(with_proposed_orders(sample), conditions, outcomes), found.notes
