"""A tree's rules, made fewer and shorter in the manner of Quinlan's C4.5rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf, lgamma, log, log2

import numpy as np
import scipy

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.data.conditions import Condition, Conjunction, merged
from trees.core.data.features import Feature
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.models.rules.model import MOST_RULES, RuleSet
from trees.core.models.tree.model import Tree, rules_of
from trees.core.rulesets.cover import Cover, at_most, before, others
from trees.core.tree.prune.pessimistic import estimated_errors

MOST_LEAVES = 2_000
MOST_ROWS = 200_000
_REDUNDANCY = 0.5  # Quinlan's discount on a rule's bits, since other rules would say much the same
_CUT_BITS = 4
_SLACK = 1e-9


@dataclass(frozen=True, eq=False)
class Simplified:
    rules: RuleSet
    notes: list[str]


def simplify(
    tree: Tree, sample: Sample, *, confidence: float = 0.25, progress: Progress = silent
) -> Simplified:
    """`sample` is the tree's training rows."""
    check_simplifiable(tree)
    rows, notes = at_most(sample, MOST_ROWS, 0), []
    if len(rows) < len(sample):
        notes.append(_("Simplified on a sample of {count:,} training rows.").format(count=len(rows)))
    answers, class_weights = _answers(tree)
    if (class_weights != 1).any():
        notes.append(_("Every leaf gave the same answer, so the classes were weighted to count equally."))
    leaves = [rule for rule in rules_of(tree) if tree.counts.rows[rule.node]]
    if len(leaves) > MOST_LEAVES:
        leaves = sorted(leaves, key=lambda rule: -tree.counts.weight[rule.node])[:MOST_LEAVES]
        notes.append(_("Started from the {count:,} heaviest leaves.").format(count=MOST_LEAVES))
    judge, shortening = _Judge(rows, tree, class_weights, confidence), part(progress, 0, 0.6)
    by_class: list[dict[frozenset[Condition], Conjunction]] = [{} for _ in tree.target.classes]
    for i, leaf in enumerate(leaves):
        shortening(i / len(leaves), _("Dropping conditions"))
        if rule := judge.shortened(leaf.conditions, answers[leaf.node]):
            by_class[answers[leaf.node]].setdefault(frozenset(rule), rule)
    chosen = {}
    for answer, rules in enumerate(by_class):
        progress(0.6 + 0.35 * answer / len(by_class), _("Dropping rules"))
        chosen[answer] = judge.worth_their_bits([*rules.values()], answer)
    listed, default = judge.ordered(chosen)
    outcomes = tuple(tree.target.classes[answer] for answer in [*(answer for _r, answer in listed), default])
    return Simplified(RuleSet.of(sample, [rule for rule, _answer in listed], outcomes), notes)


def check_simplifiable(tree: Tree) -> None:
    if tree.target.is_numeric:
        raise RulewoodError(_("Simplifying counts wrong answers, so it needs a target of classes."))
    if tree.n_leaves == 1:
        raise RulewoodError(_("The tree has no split, so there is nothing to simplify."))


def _answers(tree: Tree) -> tuple[Array, Array]:
    """Each node's class, and the classes' weights. With a rare event, majorities would leave no rule."""
    answers, totals = tree.answers.astype(np.intp), tree.counts.sums[0]
    if len(np.unique(answers[tree.shape.is_leaf])) > 1:
        return answers, np.ones(len(totals))
    weights = totals.sum() / np.where(totals > 0, totals, inf) / np.count_nonzero(totals)
    return tree.target.vote(tree.values * weights), weights


def _halves(rule: Conjunction, features: dict[str, Feature]) -> Iterator[Condition]:
    """An interval's ends apart, so that either can be dropped. Neither half takes in a special code."""
    for whole in rule:
        low, high = whole.span or (-inf, inf)
        barred = [code for code in features[whole.column].special if not whole.holds(code)]
        if -inf < low and high < inf:
            for span in (low, inf), (-inf, high):
                yield Condition.of(
                    whole.column, span, include=whole.include, exclude=barred, blank=whole.blank
                )
        else:
            yield whole


class _Judge:
    def __init__(self, sample: Sample, tree: Tree, class_weights: Array, confidence: float) -> None:
        if sample.weight is not None:
            sample = replace(sample, weight=sample.weight / sample.weight.mean())
        self.cover = Cover(sample, tree.features)
        self.class_weights, self.confidence = class_weights, confidence
        self.totals = self.cover.whole.sums[0]

    def shortened(self, rule: Conjunction, answer: int) -> Conjunction:
        """Drop one condition after another, while the pessimistic error rate does not rise."""
        tests, everything = [*_halves(rule, self.cover.features)], self.cover.everything
        while len(tests) > 1:
            failing = ~np.array([self.cover.passes(test) for test in tests])
            passing = everything & ~np.bitwise_or.reduce(failing)
            *without, now = self._error_rates(np.vstack([everything & ~others(failing), passing]), answer)
            if min(without) > now + _SLACK:
                break
            del tests[int(np.argmin(without))]
        return merged(tests)

    def worth_their_bits(self, rules: list[Conjunction], answer: int) -> list[Conjunction]:
        """The rules for one class that, with their exceptions, describe it in the fewest bits; best first."""
        sets, prices = self.cover.hits(rules), np.array([self._bits(rule) for rule in rules])
        chosen, least = np.zeros(len(rules), bool), self._exception_bits(np.zeros((1, 2)), answer)[0]
        while rules:
            covered = np.bitwise_or.reduce(sets[chosen])
            changed = sets & ~covered  # the rows that adding, or removing, each rule would change
            changed[chosen] = sets[chosen] & ~others(sets[chosen])
            sign = np.where(chosen, -1, 1)
            now = self._right_wrong(covered[None], answer)
            after = now + sign[:, None] * self._right_wrong(changed, answer)
            costs = self._exception_bits(after, answer) + prices[chosen].sum() + sign * prices
            if chosen.sum() >= MOST_RULES:
                costs[~chosen] = inf
            if costs.min() > least - _SLACK:
                break
            chosen[costs.argmin()] ^= True
            least = costs.min()
        kept = np.flatnonzero(chosen)
        return [rules[i] for i in kept[np.argsort(self._error_rates(sets[kept], answer), kind="stable")]]

    def ordered(self, by_class: dict[int, list[Conjunction]]) -> tuple[list[tuple[Conjunction, int]], int]:
        """The class with the fewest false alarms goes first. The default is the commonest class left."""
        covers = {answer: np.bitwise_or.reduce(self.cover.hits(rules)) for answer, rules in by_class.items()}
        left, listed = self.cover.everything, []
        while covers:
            answer = min(covers, key=lambda k: self._right_wrong((covers[k] & left)[None], k)[0, 1])
            listed += [(rule, answer) for rule in by_class[answer]]
            left = left & ~covers.pop(answer)
        rest = self.cover.count(left[None]).sums[0] * self.class_weights
        default = int(np.lexsort((self.totals, rest))[-1])
        while len(needed := self._needed(listed, default)) < len(listed):
            listed = needed
        return listed[:MOST_RULES], default

    def _needed(self, listed: list[tuple[Conjunction, int]], default: int) -> list[tuple[Conjunction, int]]:
        """Without the rules whose rows the later ones would answer at least as well."""
        sets, classes = self.cover.hits([rule for rule, _answer in listed]), self.cover.classes
        right, kept = classes[default], []  # the rows that the later rules get right
        for entry, hit, taken in zip(listed[::-1], sets[::-1], before(sets)[::-1], strict=True):
            own, its_class = hit & ~taken, classes[entry[1]]
            now, otherwise = (
                self.cover.count(np.array([own & its_class, own & right])).sums @ self.class_weights
            )
            if now > otherwise + _SLACK:
                right = hit & its_class | ~hit & right
                kept.append(entry)
        return kept[::-1]

    def _right_wrong(self, sets: Array, answer: int) -> Array:
        right = self.cover.weigh(sets & self.cover.classes[answer])
        return np.column_stack([right, self.cover.weigh(sets) - right])

    def _error_rates(self, sets: Array, answer: int) -> Array:
        share = self.totals[answer] / self.totals.sum()
        own = self.class_weights[answer]
        counts = self._right_wrong(sets, answer) * [own, (1 - own * share) / max(1 - share, _SLACK)]
        right, weight = counts[:, 0], counts.sum(axis=1).clip(_SLACK)
        # The estimate takes the majority as right, so a minority answer is charged the difference.
        return (estimated_errors(counts, self.confidence) + counts.max(axis=1) - right) / weight

    def _bits(self, rule: Conjunction) -> float:
        features, tests = self.cover.features, [*_halves(rule, self.cover.features)]
        values = sum(log2(len(features[test.column].categories) or 2**_CUT_BITS) for test in tests)
        any_order = lgamma(len(tests) + 1) / log(2)
        return _REDUNDANCY * max(1, len(tests) * log2(len(features)) + values - any_order)

    def _exception_bits(self, covered: Array, answer: int) -> Array:
        """To name the false alarms among the covered rows, and the misses among the rest."""
        rest = [self.totals[answer], self.totals.sum() - self.totals[answer]] - covered
        return -(
            scipy.special.betaln(*(covered.clip(0).T + 1)) + scipy.special.betaln(*(rest.clip(0).T + 1))
        ) / log(2)
