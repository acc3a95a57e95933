"""What a report holds, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from trees.core.base.i18n import _
from trees.core.data.flags import flag_cautions
from trees.core.data.population import class_text
from trees.core.data.provenance import Provenance
from trees.core.data.sample import Counts
from trees.core.derive.recipes import derived_inputs
from trees.core.models.kinds import KINDS
from trees.core.models.protocol import Model
from trees.core.models.sheets import Cover, Series, Sheet, money_columns, rate_columns, size_columns
from trees.core.stats.money import Money


@dataclass(frozen=True)
class Validated:
    counts: Sequence[Counts | None] = ()  # other rows, in each decision's groups
    provenance: Provenance = Provenance(tested=True)
    money: Sequence[Sequence[Money | None]] = ()  # in each decision's groups: of training, then of those rows
    money_notes: Sequence[str] = ()
    name: str = ""  # of those rows, where “validation” would claim too much
    note: str = ""  # what the model alone does not show

    @property
    def title(self) -> str:
        return self.name or self.provenance.title


UNTESTED = Validated()


@dataclass(frozen=True, eq=False)
class Counted:
    """One sample, in the groups of one decision."""

    title: str
    counts: Counts
    money: Money | None = None


def samples_of(model: Model, validation: Validated, position: int = 0) -> list[Counted]:
    """The training rows, and then any others."""
    others = validation.counts[position] if position < len(validation.counts) else None
    money = [*(validation.money[position] if validation.money else ()), None, None]
    training = Counted(_("Training"), model.decisions()[position].counts, money[0])
    return [training, Counted(validation.title, others, money[1])] if others else [training]


def sheets_of(model: Model, validation: Validated = UNTESTED) -> list[Sheet]:
    """One for each decision."""
    decisions, heading, sheets = model.decisions(), _("{heading} ({sample})"), []
    for decision, counts, money in islice(
        zip_longest(decisions, validation.counts, validation.money), len(decisions)
    ):
        sheet = KINDS[model.kind].sheet(model, decision)
        training, held_out = (money_columns(sums, decision) for sums in [*(money or ()), None, None][:2])
        figures = size_columns(counts) | rate_columns(counts, model.target) | held_out if counts else {}
        named = {
            heading.format(heading=name, sample=validation.provenance.sample): series
            for name, series in figures.items()
        }
        sheets.append(replace(sheet, columns=sheet.columns | training | named))
    return sheets


def cover_of(model: Model) -> Cover | None:
    return cover(model) if (cover := KINDS[model.kind].cover) else None


def card_sheet(cover: Cover, sheets: list[Sheet]) -> Sheet:
    """The bins of all terms as one table: the term, the bin, its points, the figures and the reason."""
    front, sizes = cover.tables[0], [len(sheet.columns[_("Bin")].cells) for sheet in sheets]

    def repeated(heading: str) -> Series:
        pairs = zip(front.columns[heading].cells, sizes, strict=True)
        return Series("text", [text for text, size in pairs for _row in range(size)])

    columns = {_("Term"): repeated(_("Term"))}
    styles = {heading: series.style for sheet in sheets for heading, series in sheet.columns.items()}
    for heading, style in styles.items():
        parts = (
            sheet.columns[heading].cells if heading in sheet.columns else [None] * size
            for sheet, size in zip(sheets, sizes, strict=True)
        )
        columns[heading] = Series(style, [cell for part in parts for cell in part])
    return Sheet(front.title, front.summary, columns | {_("Reason"): repeated(_("Reason"))})


def notes_of(model: Model, validation: Validated = UNTESTED) -> list[str]:
    """What a reader needs in order to understand the figures."""
    target, notes = model.target, [validation.note] if validation.note else []
    if (event := target.followed_class) is not None:
        notes.append(
            _("The event is {target} = {event}.").format(target=target.name, event=class_text(event))
        )
    notes += flag_cautions(target)
    if any(decision.ends_in_default for decision in model.decisions()):
        notes.append(_("The first rule that matches decides, and each row is counted there."))
    if warning := validation.provenance.warning:
        notes.append(warning)
    return [*notes, *validation.money_notes, *derived_inputs(model.used_features)]
