"""Giving a tree's leaves outcomes, which makes a rule set."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from trees import storage
from trees.core.base.i18n import _
from trees.core.data.provenance import Use
from trees.core.models.tree.model import Tree
from trees.core.rulesets.leaves import rules_for, with_given
from trees.models import Revision, SavedModel, User
from trees.services.library.provenance import borrowed
from trees.services.library.source import Source
from trees.services.money import Ledger
from trees.services.rules import rule_sets
from trees.services.rules.rule_sets import Policy


@dataclass(frozen=True)
class LeafOutcomes:
    revision: Revision

    @cached_property
    def tree(self) -> Tree:
        return storage.content_of(self.revision, Tree)

    @cached_property
    def ledger(self) -> Ledger | None:
        return Ledger.of_model(self.revision)

    @cached_property
    def best(self) -> list[str] | None:
        """What earns most in each leaf's training rows, if there is a payoff table."""
        training = self.ledger.by_decision(self.revision)[0] if self.ledger and self.ledger.outcomes else None
        return training.best() if training else None

    def completed(self, given: Mapping[int, str]) -> list[str]:
        """A leaf whose rule number is not given gets its best."""
        return with_given(self.best or [""] * self.tree.n_leaves, given)

    def start(self, given: Mapping[int, str], *, user: User, name: str = "") -> SavedModel:
        model, outcomes = self.revision.model, self.completed(given)
        source, extremes = Source.of(self.revision), self.ledger and self.ledger.extremes
        entries, default = rules_for(self.tree, outcomes, extremes[1] if extremes else "accept")
        uses: set[Use] = {*borrowed(self.revision.provenance, source, source), ("choosing", "training")}
        if is_best := outcomes == self.best:
            summary = _("Gave each leaf of {name} the outcome with the best payoff")
        else:
            summary = _("Gave the leaves of {name} outcomes by hand")
        policy = Policy(tuple(entries), default, frozenset(uses), by_hand=None if is_best else "choosing")
        return rule_sets.create(policy, source, user=user, name=name, summary=summary.format(name=model.name))
