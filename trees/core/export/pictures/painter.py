"""What a picture's nodes and its legend say, and their colours."""

import numpy as np

from trees.core.base.errors import counted
from trees.core.base.formatting import amount_text, percent_text
from trees.core.base.i18n import _, gettext_noop
from trees.core.data.population import class_text
from trees.core.export.emphasis import Emphasis
from trees.core.export.palette import EVENT, PALETTE, class_colours, rate_colour, tint
from trees.core.export.pictures.markup import escaped, large, lines, swatch, table
from trees.core.models.sheets import shown
from trees.core.models.tree.model import Tree

_MEASURES = {
    "gini": gettext_noop("Gini"),
    "entropy": gettext_noop("entropy"),
    "error": gettext_noop("error"),
    "variance": gettext_noop("variance"),
}
_LISTED_CLASSES = 4
_RAMP = 6  # steps
_PALEST, _DEEPEST, _DEEPEST_EVENT = 0.04, 0.6, 0.8  # dark text stays legible on any of these tints


class Painter:
    def __init__(self, tree: Tree, counts: bool | None) -> None:
        """`counts` asks for class counts and impurity, which otherwise only a textbook's table gets."""
        self.tree, self.classes, self.emphasis = tree, [*map(class_text, tree.target.classes)], Emphasis(tree)
        self.counts = self.emphasis.teaches if counts is None else counts
        self.is_leaf, self.colours = tree.shape.is_leaf, class_colours(tree.target)
        self.leaves_below = tree.shape.rolled_up(self.is_leaf.astype(int))
        self.rate = self.emphasis.rate if self.emphasis.leads_with_rate else None
        self.strength = (self.emphasis.purity if self.rate is None else self.emphasis.heat)(tree.counts)

    def look(self, node: int) -> dict[str, str]:
        by_class = self.rate is None
        colour = self.colours[int(self.tree.answers[node])] if by_class else rate_colour(self.tree.target)
        return {
            "fillcolor": self._tint(colour, self.strength[node]),
            "color": tint(colour, 1 if self.is_leaf[node] else 0.5),
            "penwidth": "1.4" if self.is_leaf[node] else "0.8",
            "tooltip": _("node {node}").format(node=node),
        }

    def _tint(self, colour: str, strength: float) -> str:
        deepest = _DEEPEST_EVENT if colour == EVENT and self.rate is not None else _DEEPEST
        return tint(colour, _PALEST + (deepest - _PALEST) * strength)

    def label(self, node: int, *, folded: bool) -> str:
        """A rate leads, and the column that is tested follows. Without one, it leads, or the class does."""
        tree, is_end = self.tree, self.is_leaf[node] or folded
        column = "" if is_end else escaped(tree.features[tree.shape.feature[node]].name, 26, 4)
        name = f"<i>{escaped(tree.names[node], 26, 12)}</i>" if node in tree.names else ""
        figures = self._figures(node)
        if self.rate is None:
            said = [large(column or self._answer(node), 16), name, *figures]
        else:
            said = [name, large(self._written(self.rate[node]), 18), *figures, column and large(column, 12)]
        if folded and not self.is_leaf[node]:
            hidden = _("+ {leaves} folded").format(leaves=counted(self.leaves_below[node], "leaf", "leaves"))
            said.append(f"<i>{hidden}</i>")
        return lines(said)

    def _written(self, rate: float) -> str:
        return percent_text(rate) if self.classes else amount_text(rate)

    def _answer(self, node: int) -> str:
        answer = int(self.tree.answers[node])
        name = "→ " + escaped(self.classes[answer], 22, 6)
        share = self.tree.counts.take(np.array([node])).rates(self.tree.target)[0, answer]
        return name if self.counts else f"{name} · {percent_text(share, 0)}"

    def _figures(self, node: int) -> list[str]:
        tree = self.tree
        rows = counted(tree.counts.rows[node], "row")
        if not self.counts:
            rule = _("rule {number}").format(number=tree.rule_ids[node])
            return [f"{rows} · {rule}" if self.is_leaf[node] else rows]
        impurity = f"{tree.impurity[node]:.3f}" if self.classes else shown(tree.impurity[node], "amount")
        return [f"{rows} · {_(_MEASURES[tree.measure])} {impurity}", self._class_counts(node)]

    def _class_counts(self, node: int) -> str:
        sums = self.tree.counts.sums[node, : len(self.classes)]
        listed, rest = np.arange(len(sums)), 0
        if len(sums) > _LISTED_CLASSES:
            listed = np.argsort(-sums, kind="stable")[: min(_LISTED_CLASSES - 1, np.count_nonzero(sums))]
            rest = int(np.count_nonzero(sums)) - len(listed)
        pairs = [(escaped(self.classes[i], 18, 1), shown(sums[i], "amount")) for i in listed]
        if rest:
            others = shown(np.delete(sums, listed).sum(), "amount")
            pairs.append((_("{rest:,} more").format(rest=rest), others))
        return (" · " if len(pairs) <= 2 else "<br/>").join(f"{name}: {count}" for name, count in pairs)

    def legend(self, notes: list[str]) -> str:
        key, meaning = self._class_key() if self.rate is None else (self._rate_key(), "")
        if self.classes and self.tree.counts.is_weighted:
            meaning += " " + (_("Class counts are weighted.") if self.counts else _("Rates are weighted."))
        quiet = (f'<font color="#4B5563">{note}</font>' for note in [meaning.strip(), *notes] if note)
        return lines([" ", table(["".join(key)], spacing=4), *quiet])

    def _rate_key(self) -> list[str]:
        colour, (low, high) = rate_colour(self.tree.target), map(self._written, self.emphasis.scale)
        ramp = "".join(swatch(self._tint(colour, step), 14, 11) for step in np.linspace(0, 1, _RAMP))
        title = _("{figure}, in training").format(figure=escaped(self.emphasis.rate_title, 80, 1))
        return [f"<td>{cell}</td>" for cell in (large(title, 12), f"  {low}", table([ramp]), high)]

    def _class_key(self) -> tuple[list[str], str]:
        cells = [f"<td>{large(escaped(self.tree.target.name, 40, 1), 12)}</td>"]
        for name, colour in zip(self.classes[: len(PALETTE)], self.colours, strict=False):
            cells += [swatch(colour, 11, 11), f"<td>{escaped(name, 24, 1)}</td>"]
        meaning = _("Deeper colour: a purer node.")
        if len(self.classes) > len(PALETTE):
            meaning += " " + _("Colours repeat among the {count:,} classes.").format(count=len(self.classes))
        return cells, meaning
