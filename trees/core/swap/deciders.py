"""Whatever gives each row an outcome: a model, a formula, or a column of past decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from trees.core.base.errors import RulewoodError, counted, listed, unknown
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data.features import Kind
from trees.core.data.formula import Type, parse
from trees.core.data.sample import Target
from trees.core.data.stakes import matching
from trees.core.data.table import Array, Column, Table
from trees.core.derive import with_derived
from trees.core.models.protocol import Model
from trees.core.models.scorecard.model import Scorecard
from trees.core.scoring import check_columns
from trees.core.swap.words import Meaning, Purpose, meaning_of, purpose_of, word_for

MOST_OUTCOMES = 50
UNDECIDED = ""  # the word for a blank in a column of decisions


class Decider(Settings):
    """A formula or a column; or, with neither, how to read a model."""

    formula: str = Field(
        "", pattern=r"^[^\x00]*$", description="True for the rows that are declined, or contacted."
    )
    column: str = Field("", description="A column of past decisions.")
    cut_off: int | None = Field(
        None, ge=-(10**9), le=10**9, description="A scorecard declines the rows with up to this many points."
    )
    declines: tuple[str, ...] = Field(
        (),
        max_length=MOST_OUTCOMES,
        description="The outcomes or values that mean decline, or contact. Any other means accept, or skip.",
    )


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Each row's outcome, in its decider's own words."""

    words: tuple[str, ...]
    codes: Array  # positions in `words`
    flagged: frozenset[str] | None = None  # those that mean decline or contact, unless the words must tell
    nameless: bool = False  # it only picks rows out, so it borrows its words from the purpose
    notes: tuple[str, ...] = ()
    by_event_of: Target | None = None  # nobody said what is flagged, so it is this target's event

    @classmethod
    def of_flags(cls, flags: Array, *notes: str) -> "Verdicts":
        return cls(("0", "1"), flags.astype(np.intp), frozenset({"1"}), True, notes)

    def take(self, rows: Array) -> "Verdicts":
        return replace(self, codes=self.codes[rows])

    def judged_by(self, target: Target) -> "Verdicts":
        """A model of another target or event may well predict the rows to accept, so that has to be asked."""
        own = self.by_event_of
        if own is None or (own.name, own.followed_class) == (target.name, target.followed_class):
            return self
        return replace(self, flagged=None)

    def worded(self, purpose: Purpose) -> "Verdicts":
        if not self.nameless:
            return self
        words = word_for(purpose.passed), word_for(purpose.flagged)
        return replace(self, words=words, flagged=frozenset(words[1:]), nameless=False)

    def meanings(self, purpose: Purpose) -> list[Meaning | None]:
        """Of each word. None where nobody has said, and for a blank."""
        if self.flagged is None:
            return [meaning if purpose.knows(meaning := meaning_of(word)) else None for word in self.words]
        return [
            None if word == UNDECIDED else purpose.flagged if word in self.flagged else purpose.passed
            for word in self.words
        ]

    def unclear(self, purpose: Purpose) -> list[str]:
        meanings = zip(self.words, self.meanings(purpose), strict=True)
        return [word for word, meaning in meanings if meaning is None and word != UNDECIDED]

    @property
    def is_unclear(self) -> bool:
        return bool(self.unclear(purpose_of(self.words)))

    def singled_out(self, purpose: Purpose) -> Array:
        """The rows that are declined, contacted or sent to review."""
        return self.means(purpose.flagged, purpose) | self.means(Meaning.REVIEW, purpose)

    def means(self, meaning: Meaning, purpose: Purpose) -> Array:
        """For each row, whether its outcome has this meaning."""
        return np.array([own is meaning for own in self.meanings(purpose)])[self.codes]

    def picked(self) -> Array:
        """The rows that are declined, or contacted."""
        self.check(purpose := purpose_of(self.words))
        return self.means(purpose.flagged, purpose)

    def let_through(self) -> Array:
        """The rows that further rules could still pick out: those decided, and not declined or contacted."""
        self.check(purpose := purpose_of(self.words))
        return self.means(purpose.passed, purpose) | self.means(Meaning.REVIEW, purpose)

    def check(self, purpose: Purpose) -> None:
        if self.unclear(purpose):
            raise Unclear([*filter(None, self.words)], purpose)

    def on_top_of(self, base: "Verdicts") -> "Verdicts":
        """Both together. These rules can be stricter than the base, and never undo it."""
        purpose = purpose_of(self.words, base.words)
        own = self.worded(purpose)
        base.check(purpose)
        own.check(purpose)
        words, meanings, codes = [*own.words], own.meanings(purpose), own.codes
        overruled = {
            Meaning.REVIEW: base.means(Meaning.REVIEW, purpose) & own.means(purpose.passed, purpose),
            purpose.flagged: base.means(purpose.flagged, purpose),
        }
        for meaning, rows in overruled.items():
            if rows.any() and meaning not in meanings:
                words.append(word_for(meaning))
                meanings.append(meaning)
            codes = np.where(rows, meanings.index(meaning), codes) if rows.any() else codes
        flagged = frozenset(
            w for w, meaning in zip(words, meanings, strict=True) if meaning is purpose.flagged
        )
        return Verdicts(tuple(words), codes, own.flagged and flagged, notes=own.notes)


class Unclear(RulewoodError):
    def __init__(self, words: Sequence[str], purpose: Purpose) -> None:
        declining = _("Say which of {words} mean decline.")
        message = declining if purpose is Purpose.DECLINING else _("Say which of {words} mean contact.")
        super().__init__(message.format(words=listed(words, 12)))
        self.words, self.purpose = [*words], purpose


def decide(how: Decider, table: Table, model: Model | None = None) -> Verdicts:
    if [bool(how.formula), bool(how.column), model is not None].count(True) != 1:
        raise RulewoodError(_("Choose one of a model, a formula and a column."))
    if how.cut_off is not None and not isinstance(model, Scorecard):
        raise RulewoodError(_("Only a scorecard takes a cut-off."))
    if how.declines and (how.formula or isinstance(model, Scorecard)):
        raise RulewoodError(_("A formula or a cut-off has no outcomes to choose among."))
    if model is None and how.formula:
        return _of_formula(how.formula, table)
    if model is None:
        return _of_column(table[how.column], how.declines)
    table = with_derived(table, model.used_features)
    check_columns(model.used_features, table)
    if not isinstance(model, Scorecard):
        return _of_model(model, table, how.declines)
    if how.cut_off is None:
        raise RulewoodError(_("A scorecard decides only with a cut-off. Give one."))
    return Verdicts.of_flags(model.totals(table) <= how.cut_off)


def outcomes_of(model: Model) -> list[str]:
    """Of each of a tree's leaves, or of a set's rules."""
    has_words = any(output.purpose == "prediction" for output in model.outputs())
    outcomes = model.decisions()[0].outcomes if has_words else ()
    if not outcomes or not all(isinstance(outcome, str) for outcome in outcomes):
        raise RulewoodError(
            _("Only rule sets with words as outcomes, classification trees and scorecards make decisions.")
        )
    return [*map(str, outcomes)]


def _of_formula(text: str, table: Table) -> Verdicts:
    formula = parse(text, table, Type.TRUTH)
    note = _("The formula is blank in {rows} of the table, where it counts as false.")
    blanks = np.count_nonzero(formula.evaluate(table).blank)
    notes = [note.format(rows=counted(blanks, "row"))] if blanks else []
    return Verdicts.of_flags(formula.holds(table), *notes)


def _of_model(model: Model, table: Table, declines: Sequence[str]) -> Verdicts:
    outcomes, target = outcomes_of(model), model.target
    are_classes = {*outcomes} <= {*target.classes}
    words = target.classes if are_classes else tuple(dict.fromkeys(reversed(outcomes)))
    _check_few(len(words))
    codes = np.array([*map(words.index, outcomes)])[model.decisions()[0].assign(table)]
    event = target.followed_class
    if declines or not are_classes or event is None or any(map(meaning_of, words)):
        return Verdicts(words, codes, _named(declines, words))
    return Verdicts(words, codes, frozenset({event}), by_event_of=target)


def _of_column(column: Column, declines: Sequence[str]) -> Verdicts:
    if column.kind is Kind.DATE:
        raise RulewoodError(_("“{column}” holds dates, not decisions.").format(column=column.name))
    blank = column.blank
    values, found = np.unique(column.values[~blank], return_inverse=True)
    _check_few(len(values))
    words = tuple(number_text(v) if column.kind.ordered else column.categories[v] for v in values)
    codes = np.full(len(column), len(words))
    codes[~blank] = found
    flagged = _named([*map(column.feature.meaning, declines)], words)
    return Verdicts((*words, UNDECIDED) if blank.any() else words, codes, flagged)


def _named(declines: Sequence[str], words: Sequence[str]) -> frozenset[str] | None:
    """A slip must not pass for a policy that declines nobody."""
    found = set[str]()
    for typed in declines:
        alike = [typed] if typed in words else [word for word in words if matching(typed, [word])]
        if not alike:
            raise unknown("outcome", typed, words)
        found.update(alike)
    return frozenset(found) or None


def _check_few(count: int) -> None:
    if count > MOST_OUTCOMES:
        message = _("A side of a comparison can have at most {most} outcomes, and this one has {count:,}.")
        raise RulewoodError(message.format(most=MOST_OUTCOMES, count=count))
