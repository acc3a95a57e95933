"""The money of a rule set's waterfall and of its outcomes."""

from typing import Any

import numpy as np

from trees.core.base.errors import listed
from trees.core.data.stakes import matching
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.written import outcome_text
from trees.services.money import Ledger
from trees.views.money.columns import MoneyColumns
from trees.views.pages import ModelPage


def add_money(
    page: ModelPage[RuleSet], lines: list[dict[str, Any]], totals: list[tuple[str | None, Any]]
) -> dict[str, Any]:
    """Puts `sums` and their cells, `money`, among each sample's figures. Gives what else the page needs."""
    if (ledger := Ledger.of_model(page.revision)) is None:
        return {}
    columns = MoneyColumns(ledger, decided=True)
    outcomes, sums = [*map(outcome_text, page.content.outcomes)], [*ledger.by_decision(page.revision), None]

    def fill(samples: list[dict[str, Any]], group: list[int]) -> None:
        for figures, own in zip(samples, sums, strict=False):
            given = [outcomes[i] for i in group]
            figures["sums"] = own.take(np.array(group)).decided(given, outcomes[-1]) if own else None
            figures["money"] = columns.cells(figures["sums"])

    for line in lines:
        fill(line["samples"], [line["number"] - 1])
    for outcome, samples in totals:
        fill(samples, [i for i, one in enumerate(outcomes) if outcome in (None, one)])
    unpaid = [one for one in dict.fromkeys(outcomes) if matching(one, ledger.outcomes) is None]
    return {
        "money": columns,
        "default_outcome": ledger.outcomes and outcomes[-1],
        "unpaid": ledger.outcomes and listed(unpaid),
    }
