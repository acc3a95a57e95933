"""The section on swap sets."""

from collections.abc import Iterator
from typing import Any

from trees.core.base.errors import paragraph
from trees.core.base.i18n import _
from trees.core.export.reports.document import WITHHELD, Block, Facts, Field, Grid, Style, Text
from trees.core.report.dossier import Compared, Dossier
from trees.core.swap import wording
from trees.core.swap.sets import Cell, Swap
from trees.core.swap.words import Purpose


def finding(dossier: Dossier) -> str:
    if not isinstance(compared := dossier.compared, Compared) or not compared.swap.sets:
        return ""
    said = _(
        "Compared with the champion ({champion}), it swaps in {into:,} of the rows and swaps out {out:,}."
    )
    into, out = (compared.swap.sets[name].rows for name in ("swapped_in", "swapped_out"))
    effects = [] if _is_tiny(compared.swap, dossier.least) else wording.headline(compared.swap)[1:]
    return paragraph(said.format(champion=compared.champion, into=into, out=out), *effects)


def _is_tiny(swap: Swap, least: int) -> bool:
    """If only a few rows move, the differences would tell what became of them."""
    return 0 < swap.sets["swapped_in"].rows + swap.sets["swapped_out"].rows < least


def blocks(dossier: Dossier) -> Iterator[Block]:
    if not isinstance(compared := dossier.compared, Compared):
        yield from [Text(compared)] if compared else ()
        return
    swap = compared.swap
    if swap.questions:
        yield Text(
            paragraph(
                _("There are no swap sets, because the outcomes’ meanings are not known."),
                *swap.questions.values(),
            )
        )
        return
    is_tiny = _is_tiny(swap, dossier.least)
    yield Text(paragraph(*wording.headline(swap)[: 1 if is_tiny else None]))
    sides = (_("Champion"), compared.champion, swap.a), (_("Challenger"), dossier.name, swap.b)
    named = [
        (role, " · ".join(filter(None, [name, wording.reading(side, swap.purpose)])))
        for role, name, side in sides
    ]
    yield Facts([*named, (_("Sample"), dossier.samples()[-1].title)])
    yield from (Text(warning, "caution") for warning in compared.warnings)
    yield _sets(swap, dossier.least)
    if swap.differences and not is_tiny:
        yield _differences(swap)
    yield from (Text(note, "note") for note in swap.notes)


def _sets(swap: Swap, least: int) -> Grid:
    labels, cells = wording.labels(swap.purpose), [*swap.sets.values()]
    figures: list[tuple[str, str, Style]] = [
        ("rows", _("Rows"), "count"),
        ("share", _("Share"), "share"),
        ("unknown", _("Outcome unknown"), "count"),
        ("events", _("Events"), "count"),
        ("rate", _("Event rate"), "percent"),
        ("amount", _("Amount"), "money"),
        ("profit_change", _("Change in profit"), "money"),
    ]
    fields = [Field(_("Swap set"), "text", [labels[name] for name in swap.sets], _("Total"))]
    for name, heading, style in figures:
        values: list[Any] = [getattr(cell, name) for cell in cells]
        if not any(values) and (name == "unknown" or {*values} == {None}):
            continue
        total = None if name == "rate" or None in values else sum(values)
        if name not in ("rows", "share", "unknown"):
            values = [_outcome_figure(cell, name, least) for cell in cells]
        fields.append(Field(heading, style, values, None if WITHHELD in values else total))
    declining = _("Swapped in: only the challenger accepts them. Swapped out: only the champion does.")
    targeting = _("Swapped in: only the challenger contacts them. Swapped out: only the champion does.")
    return Grid(_("Who moves"), fields, targeting if swap.purpose is Purpose.TARGETING else declining)


def _outcome_figure(cell: Cell, name: str, least: int) -> Any:
    if cell.is_blind and name != "amount":
        return None
    return WITHHELD if 0 < cell.rows - cell.unknown < least else getattr(cell, name)


def _differences(swap: Swap) -> Grid:
    labels, found = wording.labels(swap.purpose), swap.differences
    styles: dict[str, Style] = {"events": "count", "rate": "percent", "profit": "money"}
    own = [styles[name] for name in found]
    sides = {
        "a": _("Champion"),
        "b": _("Challenger"),
        "change": _("Difference"),
        "low": _("95% from"),
        "high": _("95% to"),
    }
    fields = [
        Field("", "text", [labels[name] for name in found]),
        *(
            Field(heading, "count", [getattr(one, side) for one in found.values()], styles=own)
            for side, heading in sides.items()
        ),
    ]
    note = _(
        "The intervals are paired: both policies decide the same rows. One that holds 0 could be chance."
    )
    return Grid(_("What changes"), fields, note)
