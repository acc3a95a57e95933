"""What a policy is asked for: its aim, its limit and the words of its two outcomes."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _, gettext_noop
from trees.core.base.settings import SHARE, BadSetting, Settings
from trees.core.base.translated import plain
from trees.core.data.sample import Sample
from trees.core.data.stakes import Stakes, matching, outcome_key
from trees.core.rulesets.budget import aim_of

Aim = Literal["events", "amount", "profit"]
Unit = Literal["rows", "amount"]
Purpose = Literal["declining", "targeting"]

USUAL_BUDGET = 0.1
MOST_POLICY_RULES, MOST_CONDITIONS = 50, 8


class PolicyParams(Settings):
    choice_titles = {
        "events": gettext_noop("Events caught"),
        "amount": gettext_noop("Amount"),
        "profit": gettext_noop("Profit"),
        "rows": gettext_noop("Rows"),
        "declining": gettext_noop("Declining the worst rows"),
        "targeting": gettext_noop("Contacting the best rows"),
    }

    purpose: Purpose | None = Field(
        None, title="Purpose", description="Automatic follows the payoff table, and without one declines."
    )
    aim: Aim | None = Field(
        None,
        title="Maximise",
        description="Automatic is profit with a payoff table, the amount of events caught with an Amount, "
        "and else events caught.",
    )
    budget: Annotated[float | None, SHARE] = Field(
        None,
        gt=0,
        lt=1,
        title="Budget",
        description="The share that the rules may take. Without one it is 10%, or for profit whatever pays.",
    )
    budget_in: Unit = Field(
        "rows", title="Budget measured in", description="The rows, with their weights, or their total amount."
    )
    max_rate: Annotated[float | None, SHARE] = Field(
        None,
        gt=0,
        lt=1,
        title="Maximum accepted event rate",
        description="Among the rows that no rule takes, in place of a budget. "
        "By amount, if that is maximised.",
    )
    spend_all: bool = Field(
        False,
        title="Use up the budget",
        description="Also take rows that lose money, or are no worse than average.",
    )
    then: str | None = Field(
        None,
        min_length=1,
        max_length=200,
        title="Their outcome",
        description="Of the rows that a rule takes.",
    )
    otherwise: str | None = Field(
        None, min_length=1, max_length=200, title="Otherwise", description="The outcome of all other rows."
    )
    max_rules: int = Field(
        8,
        ge=1,
        le=MOST_POLICY_RULES,
        title="Maximum rules",
        description="Fewer are kept if more would add little.",
    )
    max_conditions: int = Field(
        4, ge=1, le=MOST_CONDITIONS, title="Maximum conditions", description="In one rule."
    )
    random_state: int = Field(0, ge=0, lt=2**32, title="Random seed", description="For the samples.")

    @model_validator(mode="after")
    def _has_one_limit(self) -> Self:
        if self.budget is not None and self.max_rate is not None:
            raise BadSetting("max_rate", self.max_rate, _("Give a budget or a maximum event rate, not both."))
        return self


@dataclass(frozen=True)
class Goal:
    """PolicyParams with nothing left automatic."""

    aim: Aim
    budget: float | None
    budget_in: Unit
    max_rate: float | None
    spend_all: bool
    purpose: Purpose
    outcome: str
    otherwise: str

    @classmethod
    def of(cls, params: PolicyParams, sample: Sample) -> "Goal":
        """Refuses what these rows cannot give."""
        aim_of(sample.target)
        stakes = sample.stakes or Stakes()
        aim, budget = params.aim or _usual_aim(params, sample, stakes), params.budget
        if budget is None and params.max_rate is None and aim != "profit":
            budget = USUAL_BUDGET
        spend_all = params.spend_all and budget is not None
        words = _words(params, stakes, aim)
        goal = cls(aim, budget, params.budget_in, params.max_rate, spend_all, *words)
        goal._check(sample, stakes)
        return goal

    def name(self, target: str) -> str:
        """For its rule set."""
        plainest = (
            _("Contact policy for {target}") if self.purpose == "targeting" else _("Policy for {target}")
        )
        by_aim = {"amount": _("{name} by amount"), "profit": _("{name} by profit")}
        name = plainest.format(target=target)
        name = name if self.aim == "events" else by_aim[self.aim].format(name=name)
        if self.max_rate is not None:
            return _("{name}, leaving a rate of {share:g}%").format(name=name, share=100 * self.max_rate)
        if self.budget is None:
            return name
        in_amount = self.budget_in == "amount"
        limit = _("{name} within {share:g}% of the amount") if in_amount else _("{name} within {share:g}%")
        return limit.format(name=name, share=100 * self.budget)

    def _check(self, sample: Sample, stakes: Stakes) -> None:
        if sample.target.is_numeric and (self.aim != "events" or self.max_rate is not None):
            raise RulewoodError(_("Amounts of events, profit and event rates need a target with classes."))
        if "amount" in (self.aim, self.budget_in):
            if stakes.amount is None:
                raise RulewoodError(_("To count in amounts, first choose the Amount column."))
            if not stakes.amount.any():
                raise RulewoodError(_("The amount is 0 in every training row."))
        if self.aim == "profit" and not stakes.earnings:
            raise RulewoodError(_("To maximise profit, first fill in the payoff table."))
        unpaid = [word for word in (self.outcome, self.otherwise) if not matching(word, stakes.earnings)]
        if self.aim == "profit" and unpaid:
            message = _("The payoff table has nothing for {outcomes}. It has {known}.")
            raise RulewoodError(message.format(outcomes=listed(unpaid), known=listed([*stakes.earnings])))
        if outcome_key(self.outcome) == outcome_key(self.otherwise):
            message = _("The rules’ outcome and the other rows’ cannot both be “{outcome}”.")
            raise RulewoodError(message.format(outcome=self.outcome))


def _usual_aim(params: PolicyParams, sample: Sample, stakes: Stakes) -> Aim:
    if sample.target.is_numeric:
        return "events"
    if len(stakes.earnings) > 1:
        return "profit"
    return "amount" if stakes.amount is not None and params.max_rate is None else "events"


def _words(params: PolicyParams, stakes: Stakes, aim: Aim) -> tuple[Purpose, str, str]:
    """As typed; or else the payoff table's, unless that is for the other purpose; or else the usual ones."""
    purpose = params.purpose
    if len(stakes.earnings) > 1:
        outcome, otherwise = _paid(params, stakes)
        own = _purpose_of(outcome, otherwise, stakes)
        if aim == "profit" or purpose in (None, own):
            return purpose or own, outcome, otherwise
    if purpose is None:
        purpose = "targeting" if outcome_key(params.then or "") == "contact" else "declining"
    usual = (_("contact"), _("skip")) if purpose == "targeting" else (_("decline"), _("accept"))
    return purpose, params.then or plain(usual[0]), params.otherwise or plain(usual[1])


def _paid(params: PolicyParams, stakes: Stakes) -> tuple[str, str]:
    """Rules get the outcome that suits events best, and other rows the one that suits them least."""
    liking = {name: float(np.mean(event - other)) for name, (event, other) in stakes.earnings.items()}
    typed = {matching(word, liking) for word in (params.then, params.otherwise) if word}
    ranked = sorted(liking.keys() - typed, key=lambda name: (liking[name], name)) or [*liking]
    return params.then or ranked[-1], params.otherwise or ranked[0]


def _purpose_of(outcome: str, otherwise: str, stakes: Stakes) -> Purpose:
    """In other words than the usual ones, rules decline if their rows then earn nothing."""
    keys = {outcome_key(outcome), outcome_key(otherwise)}
    if keys & {"contact", "skip"}:
        return "targeting"
    paid = matching(outcome, stakes.earnings)
    earns = paid is not None and any(side.any() for side in stakes.earnings[paid])
    return "targeting" if earns and not keys & {"decline", "review", "accept"} else "declining"
