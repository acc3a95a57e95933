"""Loans whose risk is known, and ways to look at a card of them."""

import numpy as np
import pandas as pd
from django.urls import reverse
from sklearn.metrics import roc_auc_score

from trees import storage
from trees.services.library.source import Source


def _loans(count=2000):
    rng = np.random.default_rng(1)
    debt, years = rng.uniform(0, 60, count).round(3), rng.uniform(0, 30, count).round(3)
    job = rng.choice(["clerk", "<b>sales</b>", "farmer"], count)
    odds = -2 + 0.06 * debt - 0.09 * years + 1.3 * (job == "<b>sales</b>")
    bad = (rng.random(count) < 1 / (1 + np.exp(-odds))).astype(int)
    debt[rng.random(count) < 0.05], years[rng.random(count) < 0.05] = -999, np.nan
    return pd.DataFrame(
        {"noise": rng.integers(0, 9, count), "years": years, "debt": debt, "job": job, "bad": bad}
    )


LOANS = _loans()


def stored(model):
    """Its latest card, read from the file rather than from memory."""
    model.refresh_from_db()
    with model.current.file.open("rb") as file:
        return storage.load_model(file.read())


def points_of(card, case):
    """By term, from the bins' conditions alone."""

    def passes(rule):
        return all(test.holds(None if pd.isna(case[test.column]) else case[test.column]) for test in rule)

    bins = {term.title: [*map(passes, term.conjunctions)].index(True) for term in card.terms}
    return {title: card.points[title][position] for title, position in bins.items()}


def held_out(model):
    """The validation rows, each with its total."""
    card, rows = stored(model), LOANS.iloc[Source.of(model).parts().validation_rows]
    return rows.assign(points=[sum(points_of(card, case).values()) for case in rows.to_dict("records")])


def held_out_auc(model):
    rows = held_out(model)
    return roc_auc_score(rows.bad, -rows.points)


def change(person, model, action, column=None, **fields):
    """An edit on the card's page or, given a column, in the workbench."""
    model.refresh_from_db()
    url = reverse("bin_edit" if column else "card_edit", args=[model.pk, action])
    answer = person.post(
        f"{url}?column={column or ''}",
        {"rev": model.current.number} | fields,
        headers={"Accept": "application/json"},
    )
    model.refresh_from_db()
    return answer.json()["error"] if answer.status_code != 302 else None
