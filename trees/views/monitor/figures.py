"""A Watch laid out for the Monitor tab's tables and charts."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.core.paginator import Paginator
from django.http import QueryDict
from django.utils.translation import gettext as _

from trees.core.data.phrases import worded
from trees.core.data.table import Array
from trees.core.models.sheets import shown
from trees.core.monitor import Watch
from trees.core.monitor.alerts import Alert
from trees.core.monitor.series import Reference, Series, Subject
from trees.core.monitor.watching import finite

RECENT = 9  # periods in a table; the charts have them all
_A_PAGE = 25
_LINES = 8  # groups in a chart of lines


def charts(watch: Watch) -> dict[str, Any]:
    periods = watch.periods
    return {
        "periods": watch.labels,
        "rows": [one.rows for one in periods],
        "outcomes": [
            (_("Answer “{name}”").format(name=name), [one.outcomes[name] for one in periods])
            for name in answers(watch)
        ],
        "rates": [(one.rate, one.low, one.high) for one in periods],
        "psi": [one.psi for one in periods],
        "base_rate": finite(watch.whole.base_rate[0]),
        "base_title": watch.title_of(watch.whole.for_rates),
        "rate_title": watch.rate_title,
        "is_numeric": watch.layout.model.target.is_numeric,
        "alerted": {
            "rate": sorted({one.period for one in watch.alerts if one.subject == "all"}),
            "psi": sorted({one.period for one in watch.alerts if one.figure == "share"}),
        },
    }


def answers(watch: Watch) -> list[str]:
    """None if every row gets the same, as from a tree of a rare event."""
    names = [*watch.periods[0].outcomes]
    return names if len(names) > 1 else []


def chosen_column(watch: Watch, asked: str | None) -> Series | None:
    """The one that is asked for, or else the first in the list."""
    ranked = _ranked(watch)
    return next((one for one in ranked if one.title == asked), ranked[0] if ranked else None)


def column_lines(watch: Watch, asked: QueryDict) -> dict[str, Any]:
    pages = _page(_ranked(watch), asked, "columns_page")
    gaps = {(one.subject, one.title): one for one in watch.having("blanks", "new")}

    def gap(subject: Subject, title: str) -> dict[str, Any] | None:
        if (one := gaps.get((subject, title))) is None:
            return None
        alerted = any(alert.period == watch.labels[-1] for alert in _alerts_of(watch, one))
        return {"before": one.base_share[0], "now": one.share[-1, 0], "alerted": alerted}

    lines = []
    for one in pages["items"]:
        alerted = {
            alert.period for alert in watch.alerts if alert.title == one.title and alert.figure == "share"
        }
        cells = _cells(watch, one.psi, alerted)
        own, shift = [gap("blanks", one.title), gap("new", one.title)], watch.points_shift(one)
        points = None if shift is None else finite(shift[-1].round(1) + 0.0)
        lines.append({"title": one.title, "psi": cells, "gaps": own, "points": points})
    return {"lines": lines, "pages": pages}


def group_table(watch: Watch, one: Series, asked: QueryDict, field: str) -> dict[str, Any]:
    """If its rules fill several pages, those with alerts and then the largest come first."""
    alerts = _alerts_of(watch, one)
    groups = np.flatnonzero(one.rows.sum(axis=0) + np.nan_to_num(one.base_share)).tolist()
    notable = sorted(groups, key=lambda i: (all(a.group != i for a in alerts), -one.rows[:, i].sum()))
    if one.subject == "rules":
        groups = [*range(len(one.labels))]
        groups = groups if len(groups) <= _A_PAGE else notable
    pages = _page(groups, asked, field)
    drawn = groups
    if one.subject == "rules":  # the default would dwarf them
        drawn = sorted([i for i in notable if not one.facet.decision.is_default(i)][:_LINES])
    has_rates = not np.isnan(one.rate).all()
    return {
        "series": one,
        "pages": pages,
        "lines": [*_lines(watch, one, pages["items"], alerts)],
        "has_rates": has_rates,
        "share_title": watch.title_of(one.for_shares),
        "rate_title": watch.title_of(one.for_rates),
        "chart": {
            "stacked": one.subject != "rules",
            "shares": _chart(watch, one, one.for_shares, one.base_share, one.share, drawn),
            "rates": _chart(watch, one, one.for_rates, one.base_rate, one.rate, drawn),
        },
    }


def _page(items: list[Any], asked: QueryDict, field: str) -> dict[str, Any]:
    """The tab has several lists, so each has its own field for the page's number."""
    page = Paginator(items, _A_PAGE).get_page(asked.get(field))
    before, after = ("?" + urlencode(asked.dict() | {field: page.number + step}) for step in (-1, 1))
    return {"items": page.object_list, "page": page, "before": before, "after": after}


def _ranked(watch: Watch) -> list[Series]:
    """Causes first, and then by the latest PSI."""
    causes = watch.causes
    return sorted(
        watch.columns,
        key=lambda one: (
            causes.index(one.title) if one.title in causes else len(causes),
            -np.nan_to_num(one.psi[-1]),
        ),
    )


def _alerts_of(watch: Watch, one: Series) -> list[Alert]:
    return [alert for alert in watch.alerts if (alert.subject, alert.title) == (one.subject, one.title)]


def _lines(watch: Watch, one: Series, groups: list[int], alerts: list[Alert]) -> Iterator[dict[str, Any]]:
    decision, runs = one.facet.decision, dict(one.runs)
    has_answers = one.subject == "rules" and len({*decision.outcomes}) > 1
    for group in groups:
        own = [a for a in alerts if (runs[a.label][group] if a.group is None else a.group == group)]
        shares = _cells(watch, one.share[:, group], {a.period for a in own if a.figure == "share"})
        rates = _cells(watch, one.rate[:, group], {a.period for a in own if a.figure == "rate"})
        line = {
            "label": one.labels[group],
            "base_share": one.base_share[group],
            "base_rate": one.base_rate[group],
            "cells": [*zip(shares, rates, strict=True)],
        }
        if one.subject == "rules":
            line["conditions"] = worded(decision.conditions_of(group), decision.by_name)
        if has_answers:
            line["outcome"] = shown(decision.outcomes[group], "amount")
        yield line


def _cells(watch: Watch, figures: Array, alerted: set[str]) -> list[dict[str, Any]]:
    recent = [*zip(watch.labels, figures.tolist(), strict=True)][-RECENT:]
    return [{"value": value, "alerted": period in alerted} for period, value in recent]


def _chart(
    watch: Watch, one: Series, reference: Reference, before: Array, figures: Array, groups: Sequence[int]
) -> dict[str, Any]:
    """The baseline stands before the first period."""
    has_base = not np.isnan(before).all()
    every = np.vstack([before, figures]) if has_base else figures
    title = _("Baseline") if reference.against == "first" else watch.title_of(reference)
    return {
        "periods": [title, *watch.labels] if has_base else watch.labels,
        "has_base": has_base,
        "are_bands": one.subject == "bands",
        "groups": [(one.labels[i], [*map(finite, every[:, i])]) for i in groups],
    }
