"""A comparison in words, for pages and the command line alike."""

from trees.core.base.errors import counted, listed
from trees.core.base.formatting import count_text, money_text, percent_text
from trees.core.base.i18n import _
from trees.core.data.population import class_text
from trees.core.swap.deciders import Verdicts
from trees.core.swap.paired import Difference
from trees.core.swap.sets import Swap
from trees.core.swap.words import Purpose, meaning_of, word_for


def labels(purpose: Purpose) -> dict[str, str]:
    """Of the swap sets and of the differences."""
    common = {
        "kept": _("Kept"),
        "swapped_in": _("Swapped in"),
        "swapped_out": _("Swapped out"),
        "profit": _("Profit"),
    }
    if purpose is Purpose.TARGETING:
        return common | {
            "neither": _("Contacted by neither"),
            "taken": _("Rows contacted"),
            "events": _("Events reached"),
            "rate": _("Event rate of those contacted"),
        }
    return common | {
        "neither": _("Accepted by neither"),
        "taken": _("Rows accepted"),
        "events": _("Events accepted"),
        "rate": _("Accepted event rate"),
    }


def figure_text(name: str, value: float) -> str:
    if name == "rate":
        return percent_text(value, 2)
    return money_text(value) if name == "profit" else count_text(round(value, 1) + 0.0)


def change_text(name: str, value: float) -> str:
    """With its sign. A rate changes by percentage points."""
    size = f"{100 * abs(value):.2f}" if name == "rate" else figure_text(name, abs(value))
    return size if not size.strip("0.") else ("+" if value > 0 else "-") + size


def interval_text(name: str, found: Difference) -> str:
    if found.low is None or found.high is None:
        return "–"
    return _("{low} to {high}").format(low=change_text(name, found.low), high=change_text(name, found.high))


def headline(swap: Swap) -> list[str]:
    """A few sentences: who moves, what that does, and what cannot be known."""
    if not swap.sets:
        return []
    into, out = swap.sets["swapped_in"], swap.sets["swapped_out"]
    if not (into.rows or out.rows):
        return [_("No row is swapped in or out.")]
    moved = _("The challenger swaps in {into} and swaps out {out}.")
    said = [moved.format(into=counted(into.rows, "row"), out=counted(out.rows, "row"))]
    said += [_verdict(swap, name) for name in ("rate", "profit") if name in swap.differences]
    if (into.unknown or out.unknown) and swap.differences:
        caution = _("Rows with no known outcome could change that: {into:,} are swapped in, and {out:,} out.")
        said.append(caution.format(into=into.unknown, out=out.unknown))
    return said


def _verdict(swap: Swap, name: str) -> str:
    found = swap.differences[name]
    clear = _("{figure} goes from {a} to {b}, which is more than chance.")
    said = clear if found.is_clear else _("{figure} goes from {a} to {b}, which could be chance.")
    return said.format(
        figure=labels(swap.purpose)[name], a=figure_text(name, found.a), b=figure_text(name, found.b)
    )


def difference_line(swap: Swap, name: str) -> dict[str, str | bool]:
    found = swap.differences[name]
    points = _("{change} percentage points") if name == "rate" else "{change}"
    return {
        "label": labels(swap.purpose)[name],
        "a": figure_text(name, found.a),
        "b": figure_text(name, found.b),
        "change": points.format(change=change_text(name, found.change)),
        "interval": interval_text(name, found),
        "is_clear": found.is_clear,
    }


def reading(side: Verdicts, purpose: Purpose) -> str:
    """How its outcomes were understood, unless their words say so themselves."""
    meanings = dict(zip(side.words, side.meanings(purpose), strict=True))
    if side.unclear(purpose) or all(meaning_of(word) is meaning for word, meaning in meanings.items()):
        return ""
    flagged = [word for word, meaning in meanings.items() if meaning is purpose.flagged]
    return _("Taken as “{flagged}”: {words}. The rest are taken as “{passed}”.").format(
        words=listed(map(class_text, flagged)),
        flagged=word_for(purpose.flagged),
        passed=word_for(purpose.passed),
    )
