"""A comparison for a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from trees.core.base.formatting import aligned, count_text, money_text, percent_text
from trees.core.swap import wording
from trees.core.swap.retiring import Retired
from trees.core.swap.sets import Swap

_FIGURES: dict[str, Callable[[Any], str]] = {
    "rows": count_text,
    "unknown": count_text,
    "events": count_text,
    "rate": lambda rate: percent_text(rate, 2),
    "amount": money_text,
    "profit_change": money_text,
}


def report(swap: Swap, retired: Sequence[Retired] = ()) -> str:
    labels = wording.labels(swap.purpose)
    sides = {"Champion": swap.a, "Challenger": swap.b}
    readings = [
        f"{name}: {said}" for name, side in sides.items() if (said := wording.reading(side, swap.purpose))
    ]
    lines = [wording.difference_line(swap, name) for name in swap.differences]
    differences = [[str(line[part]) for part in ("label", "a", "b", "change", "interval")] for line in lines]
    blocks = [
        "\n".join([*wording.headline(swap), *readings]),
        _figures(["champion", "challenger"], [([a, b], cell) for (a, b), cell in swap.cells.items()]),
        _figures(["swap set"], [([labels[name]], cell) for name, cell in swap.sets.items()]),
        _grid(["", "champion", "challenger", "difference", "95% interval"], differences, 1),
        _figures(["retire", "outcome"], [([f"rule {line.rule}", line.outcome], line) for line in retired]),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _figures(titles: list[str], lines: Sequence[tuple[list[str], Any]]) -> str:
    """Without the figures that no line has."""
    found = [(names, asdict(tally)) for names, tally in lines]
    shown = [name for name in _FIGURES if any(figures[name] is not None for _names, figures in found)]
    rows = [
        [*names, *("-" if figures[name] is None else _FIGURES[name](figures[name]) for name in shown)]
        for names, figures in found
    ]
    return _grid([*titles, *(name.replace("_", " ") for name in shown)], rows, len(titles))


def _grid(titles: list[str], rows: list[list[str]], n_names: int) -> str:
    return aligned([titles, *rows], range(n_names)).rstrip("\n") if rows else ""
