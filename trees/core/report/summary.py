"""What a reader in a hurry stops at, and the doubts that go with it."""

from collections.abc import Iterator

from trees.core.base.errors import counted, paragraph
from trees.core.base.i18n import _
from trees.core.data.flags import flag_cautions
from trees.core.export.reports.document import Block, Highlights, Text
from trees.core.report import approval, stability, swap
from trees.core.report.dossier import Account, Dossier

_FEW_EVENTS = 100


def blocks(dossier: Dossier, account: Account) -> Iterator[Block]:
    yield Text(paragraph(account.opening, *flag_cautions(dossier.model.target), _rows(dossier)), "lead")
    if account.highlights:
        yield Highlights(account.highlights)
        yield Text(_("Sample: {sample}.").format(sample=_last_title(dossier)), "note")
    paragraphs = (
        paragraph(*account.findings),
        paragraph(swap.finding(dossier), stability.finding(dossier)),
        paragraph(approval.verdict(dossier.proof), approval.publication(dossier.record)),
    )
    yield from (Text(one, "lead") for one in paragraphs if one)
    yield from (
        Text(caution, "caution") for caution in [*doubts(dossier), *_few_events(dossier), *account.cautions]
    )
    if dossier.description:
        yield Text(_("Description"), "heading")
        yield from (Text(line) for line in dossier.description.splitlines() if line.strip())


def basis(dossier: Dossier) -> str:
    """Which rows the figures are of."""
    is_held_out = dossier.held_out_as and len(dossier.samples()) > 1
    how = _("The validation rows are {how}.").format(how=dossier.held_out_as) if is_held_out else ""
    return dossier.basis or paragraph(_rows(dossier), how)


def doubts(dossier: Dossier) -> list[str]:
    """Why the figures may flatter the model."""
    provenance = dossier.validated.provenance
    if not provenance.tested:
        return [_("No rows were held out, so every figure is of the training rows, and flatters the model.")]
    return [*filter(None, [provenance.warning]), *dossier.doubts]


def _last_title(dossier: Dossier) -> str:
    return dossier.validated.title if dossier.validated.provenance.tested else _("Training")


def _rows(dossier: Dossier) -> str:
    training, *others = (counted(one.counts.rows.sum(), "row") for one in dossier.samples())
    provenance = dossier.validated.provenance
    if not provenance.tested:
        return _("It was built on {rows}, and is measured on the same ones.").format(rows=training)
    if not others:
        said = _("It was built on {rows}, and its way of fitting was tested by {method}.")
        return said.format(rows=training, method=dossier.held_out_as)
    if provenance.untouched:
        said = _("It was built on {rows}, and tested on {others} that played no part in building it.")
    else:
        said = _(
            "It was built on {rows}, and measured on {others} that may have played a part in building it."
        )
    return said.format(rows=training, others=others[0])


def _few_events(dossier: Dossier) -> Iterator[str]:
    groups = dossier.groups()
    if groups.has_events and len(groups.samples) > 1:
        figures = groups.figures[-1]
        events = round(figures.events.sum() * figures.rows.sum() / figures.weight.sum())
        if events < _FEW_EVENTS and figures.rows.sum() >= dossier.least:
            said = _(
                "The figures rest on only {events}, so they are rough, and those of a single rule or bin "
                "more so."
            )
            yield said.format(events=counted(events, "event"))
