"""Which of a decision's groups a table lists, so that a report stays short however large its model is."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from trees.core.base.formatting import clipped
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.export.reports.groups import Groups
from trees.core.models.bins.model import Term, contents, shown_labels
from trees.core.report.words import LONGEST, rule_words

MOST_BARS = 30


@dataclass(frozen=True, eq=False)
class Excerpt:
    whole: Groups
    shown: Array  # ascending

    @classmethod
    def largest(cls, groups: Groups, most: int) -> "Excerpt":
        return cls(groups, np.sort(np.argsort(-groups.samples[0].counts.rows, kind="stable")[:most]))

    @property
    def left_out(self) -> int:
        return len(self.whole.samples[0].counts.rows) - len(self.shown)

    @cached_property
    def groups(self) -> Groups:
        """Those that are shown, and then all the others as one."""
        homes = np.full(len(self.shown) + self.left_out, len(self.shown))
        homes[self.shown] = np.arange(len(self.shown))
        return self.whole.pooled(homes)

    def cells(self, own: list[Any], rest: Any = "") -> list[Any]:
        return [*own, rest] if self.left_out else own

    def labels(self, own: list[str]) -> list[str]:
        return self.cells(own, _("The other {count:,}").format(count=self.left_out))


def bin_labels(term: Term, excerpt: Excerpt, identifiers: Set[str], *, in_full: bool = True) -> list[str]:
    """In full, a bin that was renamed also says what it holds."""
    if identifiers & term.by_name.keys():
        last = _("otherwise")
        said = [
            last if term.is_default(i) else rule_words(term.conditions_of(i), term.by_name, identifiers)
            for i in excerpt.shown
        ]
        return excerpt.labels(said)
    labels, holds = shown_labels(term), contents(term)
    own = (f"{labels[i]}: {holds[i]}" if in_full and holds[i] else labels[i] for i in excerpt.shown)
    return excerpt.labels([clipped(label, LONGEST) for label in own])
