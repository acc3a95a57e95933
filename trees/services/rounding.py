"""Rounding all the cuts of a model. It looks at no answers, so it marks no rows as seen."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, ngettext
from trees.core.data.rounding import Move
from trees.core.data.sample import Counts, Sample
from trees.core.evaluation.metrics import headline_key, headline_score
from trees.core.models.protocol import Decision
from trees.core.models.rules.model import RuleSet
from trees.core.models.tree.model import Leaves
from trees.core.rulesets.rounding import rounded_rules
from trees.core.rulesets.waterfall import Waterfall
from trees.core.scorecard.quality import Totals
from trees.core.scorecard.rounding import rounded_bins
from trees.core.tree.rounding import rounded_tree
from trees.models import Revision, User
from trees.services.library import revisions
from trees.services.library.source import Source
from trees.services.rules import rule_sets
from trees.services.scorecard.card_edits import CardEditor
from trees.services.tree import editing

Figures = dict[str, float | None]
Own = TypeVar("Own", bound=Decision)


@dataclass(frozen=True)
class Effect:
    """On one sample."""

    rows: int
    moved: int  # to another leaf, rule or bin
    before: Figures
    after: Figures


@dataclass(frozen=True)
class Rounding:
    moves: list[Move]
    training: Effect
    validation: Effect | None
    draft: Callable[[storage.Batch], revisions.Draft]


def preview(base: Revision, share: float) -> Rounding:
    if base.model.kind not in _BY_KIND:
        raise RulewoodError(
            _("Only a tree, a rule set or a scorecard can have all its cuts rounded at once.")
        )
    return _BY_KIND[base.model.kind](base, share)


def apply(base: Revision, share: float, *, user: User) -> Revision:
    revisions.check_latest(base, base.model.current)
    found = preview(base, share)
    if not (count := len(found.moves)):
        raise RulewoodError(_("The cuts are as round as they can be without moving more rows."))
    summary = ngettext("Rounded {count:,} cut", "Rounded {count:,} cuts", count).format(count=count)
    with storage.Batch() as batch:
        return revisions.revise(base, found.draft(batch), user=user, summary=summary)


def _of_tree(base: Revision, share: float) -> Rounding:
    editor, held_out = editing.editor_of(base), Source.of(base).parts().validation
    rounded, moves = rounded_tree(editor, share)

    def figures(leaves: Leaves, counts: Counts) -> Figures:
        target = leaves.tree.target
        score = headline_score(leaves.tree.values[leaves.nodes], counts, target)
        return {headline_key(target): score}

    old, new = Leaves(editor.tree), Leaves(rounded.tree)
    return Rounding(
        moves,
        _effect(old, new, editor.learner.sample, figures),
        _effect(old, new, held_out, figures) if held_out else None,
        lambda batch: editing.draft_of(batch, base, rounded, act=None),
    )


def _of_rules(base: Revision, share: float) -> Rounding:
    source, policy = (
        Source.of(base),
        rule_sets.Policy.of(storage.content_of(base, RuleSet), base.provenance.uses),
    )
    old, parts = policy.counted(source)
    rules, moves = rounded_rules(old, parts.training.table, share)
    entries = tuple((rule, outcome) for rule, (_old, outcome) in zip(rules, policy.entries, strict=True))
    rounded = replace(policy, entries=entries)
    new = rounded.counted(source)[0]

    def figures(rules: RuleSet, counts: Counts) -> Figures:
        hit = Waterfall.of(rules, {"added": counts}).so_far.at(max(0, len(rules.rules) - 1))
        return {name: hit[name] for name in ("coverage", "caught")}

    return Rounding(
        moves,
        _effect(old, new, parts.training, figures),
        _effect(old, new, parts.validation, figures) if parts.validation else None,
        lambda batch: rule_sets.measured(batch, rounded, source),
    )


def _of_card(base: Revision, share: float) -> Rounding:
    editor = CardEditor(base)
    bins, moves = rounded_bins(editor.card.bins, editor.training, share)
    old, new, held_out = editor.card, editor.rebinned(bins), editor.parts.validation

    def effect(sample: Sample) -> Effect:
        moved = np.zeros(len(sample), bool)
        for was, now in zip(old.terms, new.terms, strict=True):
            moved |= was.assign(sample.table) != now.assign(sample.table)
        before, after = (Totals.of(card, sample).figures for card in (old, new))
        return Effect(
            len(sample),
            int(moved.sum()),
            *({key: one[key] for key in ("auc", "ks")} for one in (before, after)),
        )

    return Rounding(
        moves,
        effect(editor.training),
        effect(held_out) if held_out else None,
        lambda batch: editor.draft(batch, new, editor.bin_report()),
    )


def _effect(old: Own, new: Own, sample: Sample, figures: Callable[[Own, Counts], Figures]) -> Effect:
    was, now, size = old.assign(sample.table), new.assign(sample.table), len(old.counts.rows)
    before, after = figures(old, sample.count(was, size)), figures(new, sample.count(now, size))
    return Effect(len(sample), int(np.count_nonzero(was != now)), before, after)


_BY_KIND = {"tree": _of_tree, "rules": _of_rules, "scorecard": _of_card}
