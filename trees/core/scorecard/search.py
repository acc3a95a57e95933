"""Choosing a card's columns and their bins together, and the few rules that clearly add to them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.data.table import Array
from trees.core.guide.coarse import BLANK, WIDTH, CoarseColumn
from trees.core.scorecard.backfit import Backfit
from trees.core.scorecard.lesson import Lesson
from trees.core.scorecard.steps import Stepper
from trees.core.stats.evidence import deviations, slope

_SHARE_PRICE = 0.0008  # a bin must also bring this share of what the columns bring together
_LEAST_SPREAD = 0.06  # of a column's log-odds, as a standard deviation: under 2 points on the usual scale
_SWEEPS, _LAST_SWEEPS = 3, 6
_SETTLED = 0.03  # of log-odds
_MOST_RULES, _RULE_PRICE = 4, 5  # bins
_PAIRED = 8  # of the strongest columns
_LEAST_RULE_SHARE, _LEAST_RULE_ROWS = 0.01, 30


@dataclass(frozen=True, eq=False)
class Interaction:
    """A rule on two columns that is a term of the card."""

    takes: dict[int, Array]  # for each of its columns, a mask of codes
    passes: Array  # for each row, 1 or 0


class CardSearch:
    """Columns are known by their positions in the lesson."""

    def __init__(self, lesson: Lesson, usable: list[int]) -> None:
        self.lesson, self.fit, self.price = lesson, Backfit(lesson), lesson.price
        self.codes, values = {i: lesson.codes[i].astype(np.uint32) for i in usable}, deviations(lesson.rows)
        self.steppers = {
            i: Stepper(lesson.columns[i], codes, _sign(lesson.columns[i], codes, values))
            for i, codes in self.codes.items()
        }
        self.alone = {i: np.bincount(codes, values, WIDTH) for i, codes in self.codes.items()}
        self.homes, self.gains = dict[int, Array](), dict[int | Interaction, float]()

    @property
    def rules(self) -> list[Interaction]:
        return [key for key in self.gains if isinstance(key, Interaction)]

    @property
    def columns(self) -> list[int]:
        """Those on the card, the strongest first."""
        return sorted(self.homes, key=lambda i: -self.gains[i])

    def run(self, most_terms: int, with_rules: bool, progress: Progress) -> None:
        alone = {i: self._stepped(i)[0] for i in self.codes}
        line = sorted(alone, key=lambda i: -alone[i])
        for sweep in range(_SWEEPS):
            progress(sweep / (_SWEEPS + 2), _("Choosing bins and points"))
            self._sweep(line)
        self._trim(most_terms)
        while (
            with_rules and len(self.rules) < min(_MOST_RULES, most_terms // 3) and (rule := self._best_rule())
        ):
            progress(0.8, _("Searching for rules"))
            self._refit(rule)
            self._sweep([*rule.takes])
        self._trim(most_terms)
        for _sweep in range(_LAST_SWEEPS):
            if self._sweep(self.columns) < _SETTLED:
                break

    def _sweep(self, columns: list[int]) -> float:
        """Gives the most that any log-odds moved."""
        moved = 0.0
        for i in columns:
            gain, homes, values = self._stepped(i)
            if gain > 0:
                self.homes[i], self.gains[i] = homes, gain
                moved = max(moved, self.fit.put(i, self.codes[i], values))
            else:
                moved = max(moved, self._drop(i))
        for rule in self.rules:
            self._refit(rule)
        self.price = max(self.lesson.price, _SHARE_PRICE * sum(self.gains.values()))
        return moved

    def _stepped(self, i: int) -> tuple[float, Array, Array]:
        """What the column's best bins bring beyond their price, each code's bin, and each code's log-odds."""
        loss, stepper = self.fit.without(i, self.codes[i], WIDTH), self.steppers[i]
        homes = stepper.homes(loss, self.price)
        bins, n_bins = loss.pooled(homes), np.count_nonzero(np.bincount(homes, stepper.rows))
        values = bins.best[homes]
        # Validators reject a column whose points go against its own rates.
        is_sound = values @ self.alone[i] > 0
        cost = self.price * n_bins + loss.curvature.sum() * _LEAST_SPREAD**2 / 2
        return is_sound * bins.gain - cost, homes, values

    def _refit(self, rule: Interaction) -> None:
        loss = self.fit.without(rule, rule.passes, 2)
        self.gains[rule] = loss.gain
        self.fit.put(rule, rule.passes, loss.best)

    def _drop(self, key: int | Interaction) -> float:
        self.gains.pop(key, None)
        if isinstance(key, int):
            self.homes.pop(key, None)
        return self.fit.put(key, key.passes if isinstance(key, Interaction) else self.codes[key], None)

    @property
    def _n_terms(self) -> int:
        """A column that only a rule tests counts as one too."""
        return len({*self.gains, *(i for rule in self.rules for i in rule.takes)})

    def _trim(self, most_terms: int) -> None:
        """The weakest go a few at a time, as the others take over what they said."""
        while (excess := self._n_terms - most_terms) > 0:
            for key in sorted(self.gains, key=self.gains.__getitem__)[: (excess + 1) // 2]:
                self._drop(key)
            self._sweep(self.columns)

    def _best_rule(self) -> Interaction | None:
        """A side of one column's bins and a side of another's, whose effects most fail to add up."""
        # A rule could undo a direction.
        sides = {i: self._sides(i) for i in self.columns[:_PAIRED] if not self.lesson.columns[i].sign}
        bins = {i: own.astype(np.uint32)[self.codes[i]] for i, (own, _masks) in sides.items()}
        best, found = _RULE_PRICE * self.price, None
        least = max(_LEAST_RULE_SHARE * len(self.lesson.rows), _LEAST_RULE_ROWS)
        for i, j in combinations(sides, 2):
            if any(rule.takes.keys() == {i, j} for rule in self.rules):
                continue
            first, second = sides[i][1], sides[j][1]
            cells, shape = bins[i] * second.shape[2] + bins[j], (first.shape[2], second.shape[2])
            tables = self.fit.slopes(cells, shape[0] * shape[1]).T.reshape(-1, *shape)
            # Each is [side of the first, side of the second, way of the first, way of the second].
            residual, curvature, size = (
                first[:, None] @ table @ second.transpose(0, 2, 1) for table in tables
            )
            curvature = curvature.clip(1e-9)
            contrast = np.einsum("a,b,abst->st", [1, -1], [1, -1], residual / curvature)
            gains = contrast**2 / (1 / curvature).sum(axis=(0, 1)) / 2 * (size.min(axis=(0, 1)) >= least)
            if gains.max() > best:
                s, t = np.unravel_index(gains.argmax(), gains.shape)
                # Any of the four cells would do. A small one that adds risk makes a fair reason.
                raises = np.eye(2, dtype=bool) == (contrast[s, t] > 0)
                a, b = divmod(int(np.where(raises, size[:, :, s, t], np.inf).argmin()), 2)
                best, found = gains.max(), {i: first[a, s][sides[i][0]] > 0, j: second[b, t][sides[j][0]] > 0}
        if found is None:
            return None
        passes = np.logical_and(*(takes[self.codes[i]] for i, takes in found.items()))
        return Interaction(found, passes.astype(np.uint32))

    def _sides(self, i: int) -> tuple[Array, Array]:
        """Each code's bin, with the extras as one, and [side, way, bin]: each way to part those in two."""
        homes, n = self.homes[i], self.lesson.columns[i].n_ordinary
        last = homes[:n].max(initial=0) + 1
        below = np.tri(last, last + 1)
        ways = np.vstack([below, below[:-1] + np.eye(last + 1)[-1]])
        return np.minimum(homes, last), np.array([ways, 1 - ways])


def _sign(column: CoarseColumn, codes: Array, values: Array) -> int:
    """As it is marked, or else its own clear trend, which the other columns must not turn round."""
    if column.sign or not column.in_order:
        return column.sign
    rows = np.bincount(codes, minlength=WIDTH)[: column.n_ordinary]
    tenths = np.full(BLANK + 1, -1)
    tenths[: len(rows)] = 10 * (rows.cumsum() - rows / 2) // max(1, rows.sum())
    return slope(tenths[codes], values).sign
