"""Edits of a rule set."""

from typing import Literal, Self

from pydantic import Field, model_validator

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.formula.conjunctions import rule_in
from trees.core.edits.action import Action, Fitted, Words
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.written import Entry, Written

WHEN = "Tests joined by “and”, such as income <= 30000 and grade in ('D', 'E')."


class AddRule(Action):
    """Add a last rule."""

    kinds = (RuleSet.kind,)
    action: Literal["add_rule"] = "add_rule"
    when: str = Field(description=WHEN)
    outcome: Words = Field("", description="By default, that of the rule before it.")

    def entry(self, rules: RuleSet) -> Entry:
        return rule_in(self.when, rules.features), self.outcome or Written.of(rules).usual_outcome

    def applied(self, to: Fitted) -> RuleSet:
        return to.with_rules(Written.of(to.rules).plus([self.entry(to.rules)]))


class ChangeRule(Action):
    """Give a rule other tests, another outcome or both. The default's number follows the last rule's."""

    kinds = (RuleSet.kind,)
    action: Literal["change_rule"] = "change_rule"
    rule: int
    when: str = Field("", description=WHEN)
    outcome: Words = ""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.when or self.outcome):
            raise RulewoodError(_("Give when, outcome or both."))
        return self

    def entry(self, rules: RuleSet) -> Entry:
        _rule, outcome = Written.of(rules).entry(self.rule)
        return rule_in(self.when, rules.features), self.outcome or outcome

    def applied(self, to: Fitted) -> RuleSet:
        if self.when:
            return to.with_rules(Written.of(to.rules).replacing(self.rule, self.entry(to.rules)))
        return to.with_rules(Written.of(to.rules).with_outcome(self.rule, self.outcome))


class MoveRule(Action):
    """Move a rule to another place."""

    kinds = (RuleSet.kind,)
    action: Literal["move_rule"] = "move_rule"
    rule: int
    to: int

    def applied(self, to: Fitted) -> RuleSet:
        return to.with_rules(Written.of(to.rules).moved(self.rule, self.to))


class RemoveRule(Action):
    """Remove a rule."""

    kinds = (RuleSet.kind,)
    action: Literal["remove_rule"] = "remove_rule"
    rule: int

    def applied(self, to: Fitted) -> RuleSet:
        return to.with_rules(Written.of(to.rules).replacing(self.rule))
