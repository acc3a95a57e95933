"""The classic way: logistic regression on a binning's WoE, with stepwise selection as SAS does it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import scipy

from trees.core.base.errors import NothingFound, RulewoodError, unknown
from trees.core.base.i18n import _, gettext_noop
from trees.core.base.progress import Progress, silent
from trees.core.base.threads import one_blas_thread
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.models.bins.model import BinSet
from trees.core.models.scorecard.model import MOST_TERMS, Regression, Scorecard
from trees.core.scorecard.params import ClassicParams
from trees.core.scorecard.points import LogOdds, check_target, leak_notes
from trees.core.scorecard.regression import Logit, is_spanned

Action = Literal["forced", "entered", "left", "sign", "barred", "flat", "same", "weak", "full"]

_WORDS: dict[Action, str] = {
    "forced": gettext_noop("Forced in."),
    "entered": gettext_noop("Entered."),
    "left": gettext_noop("Removed: it is not significant beside the others."),
    "sign": gettext_noop("Removed: its sign is wrong beside the others."),
    "barred": gettext_noop("Barred."),
    "flat": gettext_noop("Left out: all its rows have the same WoE."),
    "same": gettext_noop("Left out: it repeats columns that are on the card."),
    "weak": gettext_noop("Left out: it would add too little."),
    "full": gettext_noop("Left out: the card has its maximum of columns."),
}
_BLOCK_CELLS = 8_000_000  # of the candidates' WoE that are held at once


@dataclass(frozen=True)
class Step:
    term: str
    action: Action
    p_value: float | None = None

    @property
    def words(self) -> str:
        return _(_WORDS[self.action])


@dataclass(frozen=True, eq=False)
class FoundCard:
    card: Scorecard
    notes: list[str]
    steps: list[Step] = field(default_factory=list)


@one_blas_thread()
def classic_card(
    bins: BinSet, sample: Sample, params: ClassicParams, progress: Progress = silent
) -> FoundCard:
    """`sample` has the rows that the bins were counted on."""
    check_target(sample)
    titles = [term.title for term in bins.decisions()]
    for name in (*params.forced, *params.barred):
        if name not in titles:
            raise unknown("column", name, titles)
    selection = _Selection(bins, sample)
    selection.choose(params, progress)
    if not selection.chosen:
        raise NothingFound(
            _("No column is significant enough for a scorecard. Allow a higher p-value, or force one.")
        )
    kept, (odds, regression) = bins.only(selection.chosen), selection.result()
    card = Scorecard(kept, odds.points(kept, params.scale, {}), params.scale, regression=regression)
    note = _("Some bins separate the classes, so a ridge penalty was added to keep the points finite.")
    return FoundCard(card, [*leak_notes(kept), *([note] if regression.penalised else [])], selection.steps)


@one_blas_thread()
def regressed(bins: BinSet, sample: Sample) -> tuple[LogOdds, Regression]:
    """On all the terms."""
    selection = _Selection(bins, sample)
    for title in selection.terms:
        if selection.is_idle(title):
            message = _(
                "“{column}” would have one WoE for all rows, or repeat other columns. Drop it instead."
            )
            raise RulewoodError(message.format(column=title))
        selection.chosen.append(title)
    return selection.result()


class _Selection:
    def __init__(self, bins: BinSet, sample: Sample) -> None:
        self.terms = {term.title: term for term in bins.decisions()}
        self.woe = {title: np.asarray(term.woe) for title, term in self.terms.items()}
        self.groups = {
            title: term.assign(sample.table).astype(np.uint16) for title, term in self.terms.items()
        }
        self.y, weight = 1.0 * (sample.y == sample.target.followed), sample.weights
        self.weight = weight * weight.sum() / (weight @ weight)  # they add up to the effective rows
        self.chosen, self.steps = list[str](), list[Step]()

    def choose(self, params: ClassicParams, progress: Progress) -> None:
        self.steps += [Step(title, "barred") for title in dict.fromkeys(params.barred)]
        free = [title for title in self.terms if title not in (*params.forced, *params.barred)]
        for title in dict.fromkeys(params.forced):
            self._admit(Step(title, "forced"))
        if params.selection == "stepwise":
            self._stepwise(free, params, progress)
        else:
            for title in free:
                progress(len(self.chosen) / len(self.terms), _("Fitting the regression"))
                self._admit(Step(title, "entered"))

    def result(self) -> tuple[LogOdds, Regression]:
        """With the terms in the binning's order."""
        self.chosen = [title for title in self.terms if title in self.chosen]
        fit = self._fit()
        intercept, *others = fit.coefficients
        named = dict(zip(self.chosen, others, strict=True))
        odds = LogOdds(intercept.value, [one.value * self.woe[title] for title, one in named.items()])
        return odds, Regression(intercept, named, fit.penalised)

    def is_idle(self, title: str) -> bool:
        return is_spanned(self._values(title), [*map(self._values, self.chosen)])

    def _values(self, title: str) -> Array:
        return self.woe[title][self.groups[title]]

    def _fit(self) -> Logit:
        return Logit.of([*map(self._values, self.chosen)], self.y, self.weight)

    def _admit(self, step: Step) -> None:
        if self.is_idle(step.term):
            self.steps.append(self._idle(step.term))
            return
        if len(self.chosen) == MOST_TERMS:
            raise RulewoodError(_("A scorecard can have at most {most} terms.").format(most=MOST_TERMS))
        self.chosen.append(step.term)
        self.steps.append(step)

    def _idle(self, title: str) -> Step:
        return Step(title, "same" if np.ptp(self._values(title)) else "flat")

    def _stepwise(self, free: list[str], params: ClassicParams, progress: Progress) -> None:
        """A column that has been removed does not come back, so the search ends."""
        fit = self._fit()
        while free:
            progress(min(1, len(self.chosen) / params.max_columns), _("Choosing columns"))
            scores = self._scores(fit, free)
            p_values, best = scipy.special.chdtrc(1, scores).tolist(), int(scores.argmax())
            if p_values[best] > params.enter or len(self.chosen) >= params.max_columns:
                for title, p_value in sorted(zip(free, p_values, strict=True), key=lambda pair: pair[1]):
                    step = Step(title, "weak" if p_value > params.enter else "full", p_value)
                    self.steps.append(self._idle(title) if p_value > 0.999 and self.is_idle(title) else step)
                return
            self._admit(Step(free.pop(best), "entered", p_values[best]))
            while removal := self._removal(fit := self._fit(), params):
                self.chosen.remove(removal.term)
                self.steps.append(removal)

    def _scores(self, fit: Logit, titles: list[str]) -> Array:
        size = max(1, _BLOCK_CELLS // len(self.y))
        blocks = (titles[start : start + size] for start in range(0, len(titles), size))
        return np.concatenate([fit.scores(np.array([*map(self._values, block)])) for block in blocks])

    def _removal(self, fit: Logit, params: ClassicParams) -> Step | None:
        faults = []
        for title, own in zip(self.chosen, fit.coefficients[1:], strict=True) if self.chosen else ():
            is_wrong = own.value * self.terms[title].woe_sign < 0
            if title not in params.forced and (is_wrong or own.p_value > params.leave):
                faults.append(Step(title, "left" if own.p_value > params.leave else "sign", own.p_value))
        return max(faults, key=lambda step: step.p_value or 0, default=None)
