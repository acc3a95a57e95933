"""A binning: its columns from the strongest down, and the bins of the first few."""

from collections import Counter

from trees.core.base.errors import counted, listed, paragraph
from trees.core.base.i18n import _
from trees.core.binning.judged import Judged
from trees.core.export.reports.document import Block, Chart, Field, Grid, Text
from trees.core.export.reports.groups import withheld
from trees.core.export.reports.outcomes import money_grids
from trees.core.models.bins.figures import bin_table, woe_formula
from trees.core.models.bins.model import BinSet
from trees.core.report.dossier import Account, Dossier
from trees.core.report.excerpt import MOST_BARS, Excerpt, bin_labels
from trees.core.report.words import aim_words, highlight

_MOST_RANKED, _MOST_CHARTED, _MOST_DETAILED, _MOST_WITH_MONEY = 100, 15, 12, 3


def account(dossier: Dossier) -> Account:
    bins = dossier.model
    assert isinstance(bins, BinSet)
    judged = [_judged(dossier, bins, position) for position in range(len(bins.decisions()))]
    order = sorted(range(len(judged)), key=lambda position: -judged[position].training.strength[1])
    ranked = [judged[position] for position in order]
    excerpts = [Excerpt.largest(dossier.groups(position), MOST_BARS) for position in order[:_MOST_DETAILED]]
    detailed = [*zip(ranked, excerpts, strict=False)]
    model: list[Block] = [Text(_about(ranked))]
    model += [block for column, excerpt in detailed for block in _bins(dossier, column, excerpt)]
    money = [
        grid for column, excerpt in detailed[:_MOST_WITH_MONEY] for grid in _money(dossier, column, excerpt)
    ]
    opening = _("This binning divides {columns} into bins, for {aim}.")
    opening = opening.format(columns=counted(len(ranked), "column"), aim=aim_words(bins.target))
    reversed_ = [column.name for column in ranked if column.verdict == "reversed"]
    caution = _("The pattern of {columns} is reversed outside the training rows.").format(
        columns=listed(reversed_)
    )
    return Account(
        opening,
        _findings(ranked),
        _highlights(ranked),
        model,
        _ranking(ranked),
        [*money],
        [caution] if reversed_ else [],
    )


def _judged(dossier: Dossier, bins: BinSet, position: int) -> Judged:
    term, (_training, *others) = bins.decisions()[position], dossier.samples(position)
    tested = bin_table(term, bins.target, others[0].counts) if others else None
    return Judged(
        bin_table(term, bins.target), tested, dossier.validated.title, dossier.floors.get(term.title)
    )


def _about(ranked: list[Judged]) -> str:
    first = ranked[0].binning
    cut = _("These are the bins of the {count} strongest columns. The Excel export has them all.")
    return paragraph(
        cut.format(count=_MOST_DETAILED)
        if len(ranked) > _MOST_DETAILED
        else _("The strongest column comes first."),
        ""
        if first.woe is None
        else _("The weight of evidence (WoE) is {formula}, in the training rows.").format(
            formula=woe_formula(first)
        ),
    )


def _bins(dossier: Dossier, column: Judged, excerpt: Excerpt) -> list[Block]:
    term, groups, target, shown = column.binning, excerpt.groups, dossier.model.target, excerpt.shown
    fields = [Field(_("Bin"), "text", bin_labels(term, excerpt, dossier.identifiers), _("Total"))]
    if target.followed is None:
        classes = withheld(
            (target.classes[k] for k in term.classes(target)[shown]), term.counts.rows[shown], dossier.least
        )
        fields.append(Field(_("Commonest class"), "text", excerpt.cells(classes)))
    if term.woe is not None:
        fields.append(
            Field(
                "WoE",
                "score",
                excerpt.cells(withheld(term.woe[shown].tolist(), term.counts.rows[shown], dossier.least)),
            )
        )
    along = Field("", "text", bin_labels(term, excerpt, dossier.identifiers, in_full=False))
    return [Grid(column.name, [*fields, *groups.compared()]), groups.chart("", along, short=True)]


def _money(dossier: Dossier, column: Judged, excerpt: Excerpt) -> list[Grid]:
    label = Field(_("Bin"), "text", bin_labels(column.binning, excerpt, dossier.identifiers), _("Total"))
    return money_grids(column.name, excerpt.groups, label)[:1]


def _ranking(ranked: list[Judged]) -> list[Block]:
    shown, figure = ranked[:_MOST_RANKED], _(ranked[0].training.strength[0])
    strengths, figures = [], []
    for side, title in [("training", _("Training")), ("validation", shown[0].title)][: len(shown[0].samples)]:
        tables = [getattr(column, side) for column in shown]
        strengths.append(
            Field(figure, "score", [table and table.strength[1] for table in tables], group=title)
        )
        ks = [Field("KS", "score", [table and table.ks for table in tables], group=title)]
        figures += [strengths[-1], *(ks if shown[0].binning.woe is not None else ())]
    verdicts = {
        "noise": _("Within chance"),
        "reversed": _("Reversed"),
        "faded": _("Much weaker"),
        "holds": _("Holds up"),
    }
    trends = [_(trend) if (trend := column.training.trend) else "" for column in shown]
    said = [verdicts.get(column.verdict or "", "") for column in shown]
    fields = [
        Field(_("Column"), "text", [column.name for column in shown]),
        Field(_("Bins"), "count", [len(column.binning.labels) for column in shown]),
        *figures,
        *(
            Field(heading, "text", cells)
            for heading, cells in ((_("Trend"), trends), (_("Verdict"), said))
            if any(cells)
        ),
    ]
    note = _("Other rows are judged by what training learned, so a pattern that they reverse counts below 0.")
    cut = (
        _("These are the {count} strongest columns.").format(count=len(shown))
        if len(shown) < len(ranked)
        else ""
    )
    bars = [Field(one.group, "score", one.cells[:_MOST_CHARTED]) for one in strengths]
    names = Field("", "text", fields[0].cells[:_MOST_CHARTED])
    return [
        Chart(_("{figure} of the strongest columns").format(figure=figure), names, bars, lying=True),
        Grid(_("The columns"), fields, paragraph(note if len(strengths) > 1 else "", cut)),
    ]


def _findings(ranked: list[Judged]) -> list[str]:
    best, verdicts = ranked[0], Counter(column.verdict for column in ranked)
    figure, value = best.samples[-1][1].strength
    said = _("The strongest column in training is “{name}”, whose {figure} on those rows is {value:.3f}.")
    found = [said.format(name=best.name, figure=_(figure), value=value)]
    if best.validation:
        said = _(
            "Columns that hold up: {holds:,}. Much weaker or reversed: {weak:,}. No better than chance: "
            "{noise:,}."
        )
        found.append(
            said.format(
                holds=verdicts["holds"],
                weak=verdicts["faded"] + verdicts["reversed"],
                noise=verdicts["noise"],
            )
        )
    return found


def _highlights(ranked: list[Judged]) -> list[Field]:
    figure, value = ranked[0].samples[-1][1].strength
    holding = sum(column.verdict == "holds" for column in ranked) if ranked[0].validation else None
    return [
        *highlight(_("Columns"), "count", len(ranked)),
        *highlight(_("Columns that hold up"), "count", holding),
        *highlight(_("{figure} of “{name}”").format(figure=_(figure), name=ranked[0].name), "score", value),
    ]
