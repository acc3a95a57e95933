"""The money of a rule set's waterfall and of its outcomes."""

from typing import Any

import numpy as np

from trees.core.base.errors import listed
from trees.core.data.stakes import matching
from trees.core.models.rules.model import RuleSet
from trees.services.money import Ledger
from trees.services.rules.rule_sets import outcome_text
from trees.views.money.columns import MoneyColumns
from trees.views.pages import ModelPage


def add_money(
    page: ModelPage[RuleSet], lines: list[dict[str, Any]], totals: list[tuple[str | None, Any]]
) -> dict[str, Any]:
    """Puts `money` among each sample's figures, and gives what the page needs besides."""
    if (ledger := Ledger.of_model(page.model)) is None:
        return {}
    narrow, wide = MoneyColumns(ledger, decided=True), MoneyColumns(ledger, decided=True, wide=True)
    outcomes, sums = [*map(outcome_text, page.content.outcomes)], [*ledger.by_decision(page.revision), None]
    for line in lines:
        for figures, own in zip(line["samples"], sums, strict=False):
            figures["money"] = narrow.at(own, line["number"] - 1, line["outcome"])
    for outcome, samples in totals:
        group = np.array([i for i, one in enumerate(outcomes) if outcome in (None, one)])
        for figures, own in zip(samples, sums, strict=False):
            figures["money"] = wide.cells(
                own.take(group).decided([outcomes[i] for i in group]) if own else None
            )
    unpaid = [one for one in dict.fromkeys(outcomes) if matching(one, ledger.outcomes) is None]
    return {"money": narrow, "wide_money": wide, "unpaid": ledger.outcomes and listed(unpaid)}
