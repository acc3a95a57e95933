"""Alerts in plain words. Those that tell one story, over several periods, make one finding."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from trees.core.base.errors import paragraph
from trees.core.base.formatting import amount_text, percent_text
from trees.core.base.i18n import _
from trees.core.monitor.alerts import Alert
from trees.core.monitor.layout import Layout
from trees.core.monitor.series import Series
from trees.core.monitor.suspects import suspect


@dataclass(frozen=True)
class Finding:
    opening: str  # what changed, and when
    detail: str  # the figures
    column: str  # the one that it is traced to, if any
    periods: tuple[str, ...]
    lead: Alert  # whose figures the detail starts with

    @property
    def text(self) -> str:
        return paragraph(self.opening, self.detail)


def findings_of(
    alerts: Sequence[Alert], layout: Layout, periods: Sequence[str], series: Sequence[Series]
) -> list[Finding]:
    """Those that last to the latest period come first, and of those the clearest."""
    stories: dict[tuple[str, str], list[Alert]] = defaultdict(list)
    for alert in alerts:
        origin = alert.cause or alert
        stories[("column", origin.title) if origin.is_of_column else (alert.figure, "")].append(alert)
    found = [_finding(own, layout, periods, series) for own in stories.values()]
    return sorted(found, key=lambda one: (one.periods[-1], bool(one.column), one.lead.distance), reverse=True)


def sentence(alert: Alert, layout: Layout) -> str:
    shown = partial(rate_text, layout=layout) if alert.figure == "rate" else percent_text
    said = _share_words(alert) if alert.figure == "share" else _rate_words(alert)
    return said.format(
        label=alert.label,
        column=alert.title,
        before=shown(alert.before),
        now=shown(alert.now),
        rate=rate_name(layout),
    )


def rate_name(layout: Layout) -> str:
    """Within a sentence."""
    target = layout.model.target
    if target.is_numeric:
        return _("mean of “{name}”").format(name=target.name)
    if layout.followed is None:
        return _("share of right answers")
    if target.followed is None:
        return _("share of “{name}”").format(name=target.classes[layout.followed])
    return _("event rate")


def rate_text(rate: float, layout: Layout) -> str:
    return amount_text(rate) if layout.model.target.is_numeric else percent_text(rate)


def _finding(
    alerts: list[Alert], layout: Layout, periods: Sequence[str], series: Sequence[Series]
) -> Finding:
    own = tuple(dict.fromkeys(one.period for one in alerts))
    latest = [one for one in alerts if one.period == own[-1]]
    moved = [one.cause or one for one in latest if (one.cause or one).is_of_column]
    # What the business sees first: the answers, then the whole rate, then single rules and bands.
    effects = sorted(
        (one for one in latest if not one.is_of_column),
        key=lambda one: (one.subject != "outcomes", one.subject != "all", bool(one.title), -one.distance),
    )
    when = _when(own, periods)
    dated = _("These are the figures of {period}.").format(period=own[-1]) if len(own) > 1 else ""
    if moved:
        lead = max(moved, key=lambda one: one.distance + 1e-3 * (one.subject in ("blanks", "new")))
        opening = _("“{column}” shifted {when}.").format(column=lead.title, when=when)
        said = [sentence(one, layout) for one in (lead, *effects[:1])]
        return Finding(opening, paragraph(*said, dated), lead.title, own, lead)
    lead, said = effects[0], [sentence(one, layout) for one in effects[:2]]
    if lead.figure == "rate":
        return Finding(
            _("Outcomes changed {when}.").format(when=when), paragraph(*said, dated), "", own, lead
        )
    column, closing = _untraced(series, periods.index(own[-1]))
    opening = _("The mix of rows changed {when}.").format(when=when)
    return Finding(opening, paragraph(*said, dated, closing), column, own, lead)


def _untraced(series: Sequence[Series], period: int) -> tuple[str, str]:
    """For a change in the score with none in a column. Columns without a baseline may have moved before."""
    columns = [one for one in series if one.subject == "column" and one.for_shares.against == "first"]
    rules = next((one for one in series if one.subject == "rules"), None)
    if not columns or rules is None:
        return "", _("No single column explains it.")
    if column := suspect(rules, columns, period):
        return column, _("The rules that moved point to “{column}”.").format(column=column)
    return "", _("The training counts do not tell which column moved.")


def _when(own: Sequence[str], periods: Sequence[str]) -> str:
    if len(own) == 1:
        return _("in {period}").format(period=own[0])
    if periods.index(own[-1]) - periods.index(own[0]) < len(own):
        return _("in {period}").format(period=f"{own[0]} – {own[-1]}")
    return _("in {count} periods between {first} and {last}").format(
        count=len(own), first=own[0], last=own[-1]
    )


def _share_words(alert: Alert) -> str:
    return {
        "outcomes": _("The answer “{label}” went from {before} to {now} of rows."),
        "rules": _("The hit rate of “{label}” went from {before} to {now}."),
        "bands": _("Rows with points {label} went from {before} to {now}."),
        "blanks": _("Blanks in “{column}” went from {before} to {now} of rows."),
        "new": _("New categories in “{column}” went from {before} to {now} of rows."),
    }.get(alert.subject, _("Rows where {label} went from {before} to {now}."))


def _rate_words(alert: Alert) -> str:
    return {
        "all": _("The {rate} went from {before} to {now}."),
        "rules": _("In “{label}” the {rate} went from {before} to {now}."),
        "bands": _("With points {label} the {rate} went from {before} to {now}."),
    }.get(alert.subject, _("Where {label} the {rate} went from {before} to {now}."))
