"""The section on stability: the monitor's history if there is one, and else the two samples."""

from collections.abc import Iterator, Sequence

import numpy as np

from trees.core.base.errors import counted, listed, paragraph
from trees.core.base.formatting import clipped
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.export.palette import NON_EVENT, rate_colour
from trees.core.export.reports.document import Block, Chart, Field, Grid, Style, Text
from trees.core.export.reports.groups import withheld
from trees.core.monitor import Watch
from trees.core.monitor.findings import Finding, rate_text
from trees.core.monitor.series import Series
from trees.core.monitor.tally import KNOWN
from trees.core.monitor.watching import span_text
from trees.core.report.dossier import Dossier
from trees.core.report.words import LONGEST
from trees.core.stats.psi import psi_parts

_MOST_PERIODS, _SIDE_BY_SIDE, _MOST_LINES, _MOST_FINDINGS = 24, 6, 20, 5


def _watched(dossier: Dossier) -> Watch | None:
    return dossier.watch if dossier.watch and dossier.watch.labels else None


def finding(dossier: Dossier) -> str:
    if not (watch := _watched(dossier)):
        return ""
    if watch.causes:
        said = _("Monitoring ({periods}) shows a change, which is traced to {columns}.")
    elif watch.findings:
        said = _("Monitoring ({periods}) shows a change that no single column explains.")
    else:
        said = _("Monitoring ({periods}) shows no sign of change.")
    return said.format(periods=span_text(watch.labels), columns=listed(watch.causes, 3))


def blocks(dossier: Dossier) -> Iterator[Block]:
    if not (watch := _watched(dossier)):
        unwatched = _("No later rows have been monitored, so nothing is known yet of how it holds over time.")
        yield Text(paragraph(*dossier.watch_notes) or unwatched)
        yield from _between_samples(dossier)
        return
    yield Text(
        paragraph(finding(dossier), watch.basis, _base_rate(watch, dossier.least), *dossier.watch_notes)
    )
    yield from (Text(_told(one, dossier), "caution") for one in watch.findings[:_MOST_FINDINGS])
    yield from _periods(watch, dossier.least)
    if watch.score:
        yield _shares(watch, watch.score)
    yield from _columns(watch)
    yield from (Text(note, "note") for note in watch.notes)


def _base_rate(watch: Watch, least: int) -> str:
    """What the periods' rates are to be read against."""
    reference, rate = watch.whole.for_rates, float(watch.whole.base_rate[0])
    if reference.against == "first" or np.isnan(rate) or reference.sums[0, KNOWN] < least:
        return ""
    return _("Its {rate} is {figure}.").format(rate=watch.rate_name, figure=rate_text(rate, watch.layout))


def _told(found: Finding, dossier: Dossier) -> str:
    """A finding quotes conditions, and so would quote identifiers."""
    if any(
        name in found.text for name in dossier.identifiers & {one.name for one in dossier.model.used_features}
    ):
        return _("A column of identifiers shifted in {periods}.").format(periods=listed(found.periods))
    return clipped(found.text, LONGEST)


def _psi_note() -> str:
    return _(
        "The population stability index (PSI) says how far shares have moved. Under 0.1 is usually read as "
        "stable, and over 0.25 as a large shift."
    )


def _between_samples(dossier: Dossier) -> Iterator[Block]:
    lines = []
    if len(dossier.scored) > 1:
        lines.append((_("Total points"), dossier.scored[0].totals.psi(dossier.scored[1].totals)))
    for position, decision in enumerate(dossier.model.decisions()):
        training, *others = (one.counts.rows for one in dossier.samples(position))
        lines += [
            (decision.title or _("The rules"), float(psi_parts(training, rows).sum())) for rows in others
        ]
    if len(lines) < 2:
        said = _("Between the training rows and the others, the PSI is {psi:.3f}.")
        yield from (Text(paragraph(said.format(psi=psi), _psi_note())) for _name, psi in lines)
        return
    whole = int(len(dossier.scored) > 1)
    names, values = zip(
        *lines[:whole], *sorted(lines[whole:], key=lambda line: -line[1])[: _MOST_LINES // 2], strict=True
    )
    cut = (
        _("These are the {count} that moved most.").format(count=len(names) - whole)
        if len(names) < len(lines)
        else ""
    )
    title = _("Shift from the training rows")
    yield Grid(title, [Field("", "text", names), Field("PSI", "score", values)], paragraph(_psi_note(), cut))


def _periods(watch: Watch, least: int) -> Iterator[Block]:
    periods, target = watch.periods[-_MOST_PERIODS:], watch.layout.model.target
    known, rate = [one.known for one in periods], watch.rate_title
    style: Style = "amount" if target.is_numeric else "percent"
    along = Field(_("Period"), "text", [one.period for one in periods], _("Total"))
    rows = [one.rows for one in periods]
    volume = Field(_("Rows"), "count", rows, sum(rows))
    rates = [
        Field(heading, style, withheld((getattr(one, name) for one in periods), known, least))
        for name, heading in (("rate", rate), ("low", _("95% from")), ("high", _("95% to")))
        if any(one.rate is not None for one in periods)
    ]
    if len(periods) > 1:
        axes, colour = ([_("Rows"), rate], rate_colour(target)) if rates else ([_("Rows")], NON_EVENT)
        yield Chart(_("Period by period"), along, [volume], rates[:1], axes, colour=colour)
    fields = [
        along,
        volume,
        Field(_("Outcomes known"), "count", known, sum(known)),
        *rates,
        Field("PSI", "score", [one.psi for one in periods]),
        Field(_("Alerts"), "count", alerts := [one.alerts for one in periods], sum(alerts)),
    ]
    cut = (
        _("Only the latest {count} periods are shown.").format(count=len(periods))
        if len(periods) < len(watch.labels)
        else ""
    )
    yield Grid("", fields, paragraph(_psi_note(), cut))


def _by_period(watch: Watch, style: Style, figures: Array, group: str) -> list[Field]:
    """`figures` is [period, line]."""
    latest = zip(watch.labels[-_SIDE_BY_SIDE:], figures[-_SIDE_BY_SIDE:].tolist(), strict=True)
    return [Field(label, style, cells, group=group) for label, cells in latest]


def _shares(watch: Watch, score: Series) -> Grid:
    shown = np.sort(np.argsort(-score.rows.sum(axis=0), kind="stable")[:_MOST_LINES])
    is_bands = score.subject == "bands"
    fields = [
        Field(_("Points") if is_bands else _("Rule"), "text", [score.labels[i] for i in shown]),
        Field(_("Baseline"), "share", score.base_share[shown].tolist()),
        *_by_period(watch, "share", score.share[:, shown], ""),
    ]
    cut = _("These are the {shown} largest of {rules}.").format(
        shown=len(shown), rules=counted(len(score.labels), "rule")
    )
    title = _("Share of rows in each band") if is_bands else _("Share of rows under each rule")
    return Grid(title, fields, cut if len(shown) < len(score.labels) else "")


def _columns(watch: Watch) -> Iterator[Grid]:
    columns = sorted(watch.columns, key=lambda one: -np.nan_to_num(one.psi[-1]))[:_MOST_LINES]
    if not columns:
        return
    fields = [
        Field(_("Column"), "text", [one.title for one in columns]),
        *_by_period(watch, "score", np.column_stack([one.psi for one in columns]), "PSI"),
        *_gaps(watch, columns),
        *_points(watch, columns),
    ]
    cut = _("These are the {count} that moved most.").format(count=len(columns))
    yield Grid(_("Column by column"), fields, cut if len(columns) < len(watch.columns) else "")


def _gaps(watch: Watch, columns: Sequence[Series]) -> Iterator[Field]:
    """Their shares of the latest period."""
    for heading, several in (
        (_("Blanks"), watch.having("blanks")),
        (_("New categories"), watch.having("new")),
    ):
        shares = {one.title: float(one.share[-1, 0]) for one in several}
        if any(cells := [shares.get(one.title) for one in columns]):
            yield Field(heading, "share", cells, group=watch.labels[-1])


def _points(watch: Watch, columns: Sequence[Series]) -> Iterator[Field]:
    if watch.layout.total:
        shifts = [
            None if one is None else round(float(one[-1]), 1) + 0.0
            for one in map(watch.points_shift, columns)
        ]
        yield Field(_("Shift in points"), "amount", shifts, group=watch.labels[-1])
