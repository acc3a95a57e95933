"""Each kind of model's next revision on other rows, with its cuts kept or searched for again."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from trees import storage
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.binning import BinParams, CrossParams, tally_of
from trees.core.binning.chance import cross_floor, floor_of
from trees.core.data.provenance import Provenance, Use
from trees.core.models.bins.model import BinSet
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.tree.model import Tree
from trees.core.refit import keeping, searching
from trees.core.rulesets.policy import PolicyParams
from trees.core.scorecard.params import CardParams, ClassicParams
from trees.core.tree.params import TreeParams
from trees.core.tree.report import fit_and_report, learner_of, report_on_edit
from trees.core.unusual.params import ADDED
from trees.core.validation import Parts
from trees.models import Revision
from trees.services.bins.bin_reports import BinReport
from trees.services.bins.binning import report_on
from trees.services.library import provenance, revisions
from trees.services.library.source import Source
from trees.services.rules import rule_sets, unusual
from trees.services.rules.rule_sets import Policy
from trees.services.rules.scores import scores_in, with_scores
from trees.services.scorecard import card_reports
from trees.services.scorecard.card_reports import CardReport
from trees.services.tree import fitting

Made = tuple[revisions.Draft, dict[str, Any]]  # with the settings that go into its setup


@dataclass
class Refit:
    batch: storage.Batch
    base: Revision
    source: Source
    uses: frozenset[Use]  # what the present cuts bring to these rows
    notes: list[str]  # on the refit, which its steps add to
    progress: Progress

    def kept(self) -> Made:
        self.notes += keeping.strangers(storage.content_of(self.base), self.parts.training.table)
        return _KEPT[self.base.model.kind](self)

    def searched(self) -> Made:
        return _SEARCHED[self.base.model.kind](self)

    @property
    def parts(self) -> Parts:
        return self.source.parts()

    @property
    def params(self) -> dict[str, Any]:
        return self.base.setup.get("params", {})

    @property
    def with_old_cuts(self) -> Provenance:
        return self.parts.provenance.plus(*self.uses)

    @property
    def with_old_choices(self) -> Provenance:
        """Of a search among the columns, or within the budget, that were chosen for the first fit."""
        return provenance.of_fit(self.source).plus(*(use for use in self.uses if use[0] == "choosing"))


def check_searchable(base: Revision) -> None:
    if base.model.kind == RuleSet.kind and not (is_policy(base) or unusual.follows_forest(base)):
        searching.check_searchable(storage.content_of(base, RuleSet))


def is_policy(revision: Revision) -> bool:
    """Whether a search made the rule set, and left its settings."""
    return "max_conditions" in revision.setup.get("params", {})


def _tree_params(work: Refit) -> TreeParams:
    return (
        TreeParams.of(**work.params)
        if work.params
        else searching.tree_settings(storage.content_of(work.base, Tree))
    )


def _kept_tree(work: Refit) -> Made:
    params, parts = _tree_params(work), work.parts
    editor = keeping.kept_tree(storage.content_of(work.base, Tree), learner_of(parts, params))
    if parts.folds:
        work.notes.append(_("Cross-validation tests a way of fitting, so it cannot test cuts that are kept."))
    found = report_on_edit(editor, replace(parts, folds=[]), work.with_old_cuts, act=None)
    own = {name: work.base.report[name] for name in ("marks", "edited") if name in work.base.report}
    return fitting.draft_of(work.batch, found, **own), params.model_dump(mode="json")


def _searched_tree(work: Refit) -> Made:
    params = _tree_params(work)
    found = fit_and_report(work.parts, params, work.progress)
    found = replace(found, provenance=found.provenance.plus(*provenance.of_fit(work.source).uses))
    return fitting.draft_of(work.batch, found), params.model_dump(mode="json")


def _kept_rules(work: Refit) -> Made:
    policy = Policy.of(storage.content_of(work.base, RuleSet), work.uses)
    return rule_sets.measured(work.batch, policy, work.source), work.params


def _searched_rules(work: Refit) -> Made:
    if unusual.follows_forest(work.base):
        table = storage.table_of(work.source.snapshot)
        again = unusual.found_again(work.base, table.select(table.names[len(ADDED) :]))
        return rule_sets.measured(work.batch, unusual.policy_of(again), work.source), work.params
    rules, source, more = storage.content_of(work.base, RuleSet), work.source.without_folds(), {}
    scores = scores_in(rules.used_features)
    if is_policy(work.base):
        parts, params = source.parts(), PolicyParams.of(**work.params)
        policy, found = searching.searched_policy(rules, parts.training, params, work.progress)
        notes, more = policy.remarks(parts.validation), {"yardsticks": policy.report(parts.validation)}
    else:
        found = searching.searched_rules(rules, with_scores(source, scores).training, work.progress)
        notes = found.notes
        work.notes += notes
    uses = work.with_old_choices.uses | (work.uses if scores else set())  # a card's points stay as they are
    new = Policy(tuple(found.entries), found.default, uses, scores=scores)
    return rule_sets.measured(work.batch, new, source, notes, **more), work.params


def _limits(work: Refit, bins: BinSet, more: list[str]) -> dict[str, BinParams | CrossParams | None]:
    """What found each term. A scorecard's own settings are not those of a search for bins."""
    report, setup = BinReport.of(work.base), work.base.setup if work.base.model.kind == BinSet.kind else {}
    crosses = {one.title: CrossParams.of(**report.params.get(one.title, {})) for one in bins.crosses}
    return {
        **{name: report.limits(name, setup) for name in (*(b.title for b in bins.binnings), *more)},
        **crosses,
    }


def _bin_report(work: Refit, bins: BinSet, shaped_by: Provenance, floors: dict[str, float]) -> BinReport:
    old = BinReport.of(work.base)
    report = report_on(bins, work.parts, shaped_by)
    return replace(report, params=old.params, from_tree=old.from_tree, dropped=old.dropped, floors=floors)


def _floors(work: Refit, bins: BinSet) -> dict[str, float]:
    """For the terms that had one, since it depends on the number of rows."""
    had, limits, sample = BinReport.of(work.base).floors, _limits(work, bins, []), work.parts.training
    floors = {one.title: cross_floor(one, sample) for one in bins.crosses if one.title in had}
    for one in (binning for binning in bins.binnings if binning.title in had):
        own = limits[one.title]
        floors[one.title] = floor_of(
            one, tally_of(sample, one.feature), own if isinstance(own, BinParams) else None
        )
    return floors


def _kept_bins(work: Refit) -> Made:
    bins = keeping.kept_bins(storage.content_of(work.base, BinSet), work.parts.training)
    return _bin_report(work, bins, work.with_old_cuts, _floors(work, bins)).draft(
        work.batch, bins
    ), work.params


def _searched_bins(work: Refit) -> Made:
    old = storage.content_of(work.base, BinSet)
    found = searching.searched_bins(old, work.parts.training, _limits(work, old, []), work.progress)
    shaped_by = work.with_old_cuts if any(not one.is_pair for one in old.crosses) else work.with_old_choices
    report = _bin_report(work, found.bins, shaped_by, found.floors)
    work.notes += found.notes
    return replace(report, notes=[*report.notes, *found.notes]).draft(work.batch, found.bins), work.params


def _card_params(work: Refit) -> CardParams | ClassicParams:
    if not work.params:
        return searching.card_settings(storage.content_of(work.base, Scorecard))
    return (ClassicParams if "selection" in work.params else CardParams).of(**work.params)


def _offered(work: Refit) -> list[str]:
    """The columns that the card could have. Its binning was counted on other rows, so that is left behind."""
    table = work.parts.training.table
    return [name for name in CardReport.of(work.base).offered or table.names if name in table]


def _card(work: Refit, card: Scorecard, bins: BinReport, own: CardReport) -> Made:
    return card_reports.draft(work.batch, card, work.parts, bins, own), _card_params(work).model_dump(
        mode="json"
    )


def _kept_card(work: Refit) -> Made:
    old = storage.content_of(work.base, Scorecard)
    card = keeping.kept_card(old, work.parts.training, work.params.get("random_state", 0))
    bins = _bin_report(work, card.bins, work.with_old_cuts, _floors(work, card.bins))
    return _card(work, card, bins, CardReport(offered=_offered(work)))


def _searched_card(work: Refit) -> Made:
    old, params, sample = storage.content_of(work.base, Scorecard), _card_params(work), work.parts.training
    offered, binned, shaped_by = _offered(work), None, provenance.of_fit(work.source)
    if isinstance(params, ClassicParams):
        limits, progress = _limits(work, old.bins, offered), part(work.progress, 0, 0.5)
        binned, shaped_by = (
            searching.searched_bins(old.bins, sample, limits, progress, offered),
            work.with_old_choices,
        )
    found = searching.searched_card(
        old, sample, params, binned.bins if binned else None, part(work.progress, 0.5 if binned else 0, 1)
    )
    bins = _bin_report(work, found.card.bins, shaped_by, binned.floors if binned else {})
    bins = replace(bins, notes=[*bins.notes, *found.notes], params=bins.params if binned else {})
    return _card(work, found.card, bins, CardReport(offered=offered, steps=[*map(asdict, found.steps)]))


_Way = dict[str, Callable[[Refit], Made]]
_KEPT: _Way = {"tree": _kept_tree, "rules": _kept_rules, "bins": _kept_bins, "scorecard": _kept_card}
_SEARCHED: _Way = {
    "tree": _searched_tree,
    "rules": _searched_rules,
    "bins": _searched_bins,
    "scorecard": _searched_card,
}
