"""One report on a model of any kind, for those who must approve it. It holds no rows."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from trees.core.base.errors import RulewoodError, paragraph
from trees.core.base.i18n import _
from trees.core.export.reports.document import Block, Document, Facts, Grid, Section, Text
from trees.core.export.reports.html import page_of
from trees.core.export.reports.xlsx.flow import workbook_of
from trees.core.models.kinds import KINDS
from trees.core.report import approval, bins, data, rules, scorecard, stability, summary, swap, tree
from trees.core.report.dossier import Account, Dossier

WRITERS: dict[str, Callable[[Document], bytes]] = {"html": page_of, "xlsx": workbook_of}
_ACCOUNTS: dict[str, Callable[[Dossier], Account]] = {
    "tree": tree.account,
    "rules": rules.account,
    "bins": bins.account,
    "scorecard": scorecard.account,
}


def check_cut_off(kind: str, cut_off: int | None) -> None:
    if cut_off is not None and kind != "scorecard":
        raise RulewoodError(_("Only a scorecard takes a cut-off."))


def document_of(dossier: Dossier, language: str = "en") -> Document:
    """In the language that is active, which `language` names."""
    account = _ACCOUNTS[dossier.model.kind](dossier)
    basis = [Text(summary.basis(dossier)), *(Text(doubt, "caution") for doubt in summary.doubts(dossier))]
    contents: dict[str, Iterable[Block]] = {
        _("Summary"): summary.blocks(dossier, account),
        _("Data"): data.blocks(dossier),
        _("The model"): [*account.model, *_settings(dossier)],
        _("Performance"): [*basis, *account.performance],
        _("Money"): [*data.money_terms(dossier), *account.money] if account.money else [],
        _("Swap sets"): swap.blocks(dossier),
        _("Stability"): stability.blocks(dossier),
        _("Verification"): approval.proof_blocks(dossier.proof),
        _("Publication"): approval.record_blocks(dossier.record) if dossier.record else [],
    }
    sections = [Section(title, [_explained(one, dossier) for one in own]) for title, own in contents.items()]
    return Document(dossier.name, _subtitle(dossier), language, [one for one in sections if one.blocks])


def _settings(dossier: Dossier) -> list[Block]:
    if dossier.settings is None:
        return []
    heading = Text(_("Settings"), "heading")
    if not dossier.settings:
        return [heading, Text(_("It was made with the default settings."))]
    return [
        heading,
        Text(_("It was made with the default settings, except for these.")),
        Facts(dossier.settings),
    ]


def _explained(block: Block, dossier: Dossier) -> Block:
    if not (isinstance(block, Grid) and block.withholds):
        return block
    note = _("* Withheld: a figure of fewer than {least} rows could tell someone’s outcome.")
    return replace(block, note=paragraph(block.note, note.format(least=dossier.least)))


def _subtitle(dossier: Dossier) -> str:
    parts = [_("Model report"), _(KINDS[dossier.model.kind].title), *filter(None, [dossier.method])]
    if dossier.record:
        parts.append(_("Revision {number}").format(number=dossier.record.edits[0].revision))
    return " · ".join([*parts, dossier.day.isoformat()])
