"""A lineup in words and as a table, for pages, the API and the command line alike."""

from dataclasses import asdict
from typing import Any

from trees.core.base.errors import counted, titled
from trees.core.base.formatting import amount_text, fixed_text, money_text, percent_text
from trees.core.base.i18n import _
from trees.core.base.translated import joined
from trees.core.comparison.lineup import Line, Lineup, Measure
from trees.core.swap.paired import Difference

FEW = 30  # events, or rows; with fewer, the intervals are rough


def headline(lineup: Lineup) -> list[str]:
    """Which is best, and then whether that is more than chance."""
    if (best := lineup.best) is None:
        return [_("There is nothing to set “{name}” beside yet.").format(name=lineup.lines[0].entrant.name)]
    nearest, by = lineup.rivals[0], lineup.by
    name = _("The policy in force") if best.entrant.in_force else f"“{best.entrant.name}”"
    named = {"name": name, "figure": _text(by, best.estimates[by].value)}
    leads = {
        "profit": _("{name} earns the most: {figure}."),
        "caught": _("{name} catches the most: {figure} of the events in {share} of the rows."),
        "auc": _("{name} ranks the rows best, with an AUC of {figure}."),
        "r2": _("{name} comes closest, with an R² of {figure}."),
        "accuracy": _("{name} is right most often: in {figure} of the rows."),
    }
    said = [leads[by].format(**named, share=percent_text(lineup.share))]
    if best.entrant.caution:
        return [*said, _("These rows had a part in making it, so its lead is no fair test.")]
    in_force = [line for line in lineup.rivals if line.entrant.in_force]
    doubted = [line for line in lineup.rivals if line.behind and not line.behind.is_clear]
    return said + [_lead_over(line, by) for line in dict.fromkeys([*(doubted or [nearest])[:1], *in_force])]


def _lead_over(rival: Line, by: Measure) -> str:
    assert rival.behind
    if abs(rival.behind.change) < 1e-12:
        said = _("It is level with {rival}.")
    elif rival.behind.is_clear:
        said = _("Its lead of {lead} over {rival} is more than chance.")
    else:
        said = _("Its lead of {lead} over {rival} could be chance.")
    lead = _gap(by, abs(rival.behind.change))
    return said.format(
        lead=_("{change} percentage points").format(change=lead) if by in ("caught", "accuracy") else lead,
        rival=_("the policy in force") if rival.entrant.in_force else "“" + rival.entrant.name + "”",
    )


def cautions(lineup: Lineup) -> list[str]:
    """What makes the figures less than they seem."""
    said = [titled(line.entrant.name, line.entrant.caution) for line in lineup.lines if line.entrant.caution]
    events, rows = lineup.events, len(lineup.sample)
    if (rows if events is None else events) < FEW:
        few = counted(rows, "row") if events is None else counted(events, "event")
        said.append(_("With only {few}, the figures and their intervals are rough.").format(few=few))
    return said


def titles(lineup: Lineup) -> dict[str, str]:
    """Of the figures that any line has. The one that they are judged by comes first."""
    every = {
        "auc": "AUC",
        "ks": "KS",
        "r2": "R²",
        "rmse": "RMSE",
        "accuracy": _("Accuracy"),
        "flagged": _("Rows flagged"),
        "caught": _("Events caught"),
        "rest_rate": _("Event rate of the rest"),
        "amount": _("Amount flagged"),
        "event_amount": _("Amount of flagged events"),
        "profit": _("Profit"),
    }
    at_share = _("Caught in {share} of the rows").format(share=percent_text(lineup.share))
    first = {"caught_at_share": at_share} if lineup.by == "caught" else {lineup.by: every[lineup.by]}
    return first | {
        name: title for name, title in every.items() if any(name in one.figures for one in lineup.lines)
    }


def cells(lineup: Lineup, line: Line) -> dict[str, str]:
    return {name: _text(name, line.figures[name]) if name in line.figures else "–" for name in titles(lineup)}


def gap_texts(by: Measure, behind: Difference) -> tuple[str, str]:
    """How far a line is from the best, and the 95% interval of that."""
    change, low, high = (
        "–" if gap is None else ("+" if gap > 0 else "") + _gap(by, gap)
        for gap in (behind.change, behind.low, behind.high)
    )
    return change, _("{low} to {high}").format(low=low, high=high)


def to_json(lineup: Lineup) -> dict[str, Any]:
    return {
        "headline": joined(" ", headline(lineup)),
        "rows": len(lineup.sample),
        "events": lineup.events,
        "by": lineup.by,
        "share": lineup.share if lineup.events else None,
        "is_clear": lineup.is_clear,
        "models": [
            {
                "name": line.entrant.name,
                "size": line.entrant.size,
                "in_force": line.entrant.in_force,
                "is_best": line is lineup.best,
                "untouched": not line.entrant.caution,
                "figures": line.figures,
                "behind": line.behind and asdict(line.behind),
                "curve": line.curve,
            }
            for line in lineup.lines
        ],
        "warnings": cautions(lineup),
        "notes": [line.entrant.note for line in lineup.lines if line.entrant.note],
    }


def _text(name: str, value: float) -> str:
    if name in ("amount", "event_amount", "profit"):
        return money_text(value)
    if name in ("auc", "ks", "r2"):
        return fixed_text(value)
    return amount_text(value) if name == "rmse" else percent_text(value, 2 if name == "rest_rate" else 1)


def _gap(by: Measure, gap: float) -> str:
    """Shares differ by percentage points."""
    return fixed_text(100 * gap, 1) if by in ("caught", "accuracy") else _text(by, gap)
