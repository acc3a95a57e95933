"""A scorecard: its points, its bands and its cut-offs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from trees.core.base.errors import counted, listed
from trees.core.base.i18n import _
from trees.core.evaluation.metrics import Quality
from trees.core.evaluation.score_bands import band_label
from trees.core.export.palette import EVENT
from trees.core.export.reports.document import Block, Chart, Field, Grid, Text
from trees.core.export.reports.groups import Groups
from trees.core.export.reports.outcomes import money_grids
from trees.core.export.reports.sheets import Counted
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.scorecard.sheet import card_cover
from trees.core.models.sheets import Sheet
from trees.core.report import cut_offs, quality
from trees.core.report.dossier import Account, Dossier, Scored
from trees.core.report.excerpt import Excerpt, bin_labels
from trees.core.report.words import aim_words

_MOST_BINS, _MOST_CHARTED = 50, 15


def account(dossier: Dossier) -> Account:
    card = dossier.model
    assert isinstance(card, Scorecard)
    opening = _(
        "This scorecard rates the risk of {aim} with {terms}. Totals run from {low:,} to {high:,} points, "
        "and higher is safer."
    )
    opening = opening.format(
        aim=aim_words(card.target),
        terms=counted(len(card.terms), "term"),
        low=card.span[0],
        high=card.span[1],
    )
    model, cautions = [*_card(dossier, card)], [*_cautions(card)]
    if not (scored := dossier.scored):
        absent = Text(_("How well its totals rank cannot be worked out without rows."))
        return Account(opening, [], [], model, [absent], cautions=cautions)
    samples = [(one.title, _quality(one)) for one in scored]
    bands, along = _bands(dossier)
    edges = cut_offs.offered(dossier)
    return Account(
        opening,
        quality.findings(samples, card.target) + cut_offs.findings(dossier),
        quality.highlights(samples[-1][1], card.target),
        model,
        [
            *quality.blocks(samples, card.target, dossier.least),
            *_calibration(dossier, bands, along),
            *cut_offs.grids(dossier, edges),
        ],
        [*money_grids(_("By band"), bands, along)[:1], *cut_offs.money(dossier, edges)],
        quality.cautions(samples, card.target) + cautions,
    )


def _quality(scored: Scored) -> Quality:
    totals = scored.totals
    return Quality(
        int(totals.counts.rows.sum()), totals.counts.weight.sum(), totals.figures, curve=totals.curve
    )


def _cautions(card: Scorecard) -> Iterator[str]:
    if wrong := [term.title for term in card.terms if card.has_wrong_sign(term)]:
        yield _(
            "The riskier bins of {terms} get more points, because the regression reverses their sign."
        ).format(terms=listed(wrong))
    if card.typed:
        yield _("The points of {terms} were typed in by hand.").format(terms=listed(sorted(card.typed)))


def _card(dossier: Dossier, card: Scorecard) -> Iterator[Block]:
    terms, *regression = card_cover(card).tables
    yield Text(terms.summary)
    widest = sorted(card.points, key=lambda title: -np.ptp(card.points[title]))[:_MOST_CHARTED]
    spans = Field(_("Range of points"), "count", [int(np.ptp(card.points[title])) for title in widest])
    yield Chart(_("How far each term can move the total"), Field("", "text", widest), [spans], lying=True)
    if card.reasons:
        yield Grid(
            _("Reasons"),
            [Field(name, "text", terms.columns[name].cells) for name in (_("Term"), _("Reason"))],
        )
    yield from map(_grid, regression)
    parts = [_term(dossier, card, position) for position in range(len(card.terms))]
    fields = [
        replace(same[0], cells=[cell for one in same for cell in one.cells], total=None)
        for same in zip(*parts, strict=True)
    ]
    opens = frozenset(accumulate((len(part[0].cells) for part in parts[:-1]), initial=0))
    yield Grid(_("The points"), fields, opens=opens)


def _grid(sheet: Sheet) -> Grid:
    return Grid(
        sheet.title, [Field(name, one.style, one.cells) for name, one in sheet.columns.items()], sheet.summary
    )


def _term(dossier: Dossier, card: Scorecard, position: int) -> list[Field]:
    term, excerpt = card.terms[position], Excerpt.largest(dossier.groups(position), _MOST_BINS)
    labels = bin_labels(term, excerpt, dossier.identifiers)
    return [
        Field(_("Term"), "text", [term.title, *[""] * (len(labels) - 1)]),
        Field(_("Bin"), "text", labels),
        Field(_("Points"), "count", excerpt.cells([card.points[term.title][i] for i in excerpt.shown])),
        *excerpt.groups.compared(),
    ]


def _bands(dossier: Dossier) -> tuple[Groups, Field]:
    """Tenths of the first sample, since equal steps of points would leave the outer bands nearly empty."""
    edges = dossier.scored[0].totals.calibration().edges
    samples = [
        Counted(one.title, one.totals.bands(edges).counts, one.money.bands(edges) if one.money else None)
        for one in dossier.scored
    ]
    labels = [band_label(*ends) for ends in pairwise([None, *edges, None])]
    along = Field(_("Points"), "text", labels, _("Total"))
    return Groups(samples, dossier.model.target, dossier.least), along


def _calibration(dossier: Dossier, bands: Groups, along: Field) -> list[Block]:
    last = dossier.scored[-1]
    own = last.totals.bands(dossier.scored[0].totals.calibration().edges)
    overall = own.expected.sum() / own.counts.weight.sum()
    expected = Field(
        _("Expected rate"), "percent", [row["expected"] for row in own.rows()], overall, last.title
    )
    bars = [expected, bands.rates()[-1]]
    chart = Chart(_("Event rate by points"), along, bars, axes=[_("Event rate")], colour=EVENT)
    return [
        chart,
        Grid("", [along, *bands.compared(), expected], _("The expected rate is what the points foretell.")),
    ]
