"""A rule set as its analyst wrote it, apart from any counts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.data.conditions import Conjunction
from trees.core.data.sample import Sample, Target
from trees.core.data.stakes import outcome_key
from trees.core.models.rules.model import MOST_RULES, RuleSet

Entry = tuple[Conjunction, str]  # a rule and its outcome


@dataclass(frozen=True)
class Written:
    """Rules are numbered from 1, and each change gives a new one."""

    entries: tuple[Entry, ...]
    default: str

    @classmethod
    def of(cls, rules: RuleSet) -> "Written":
        *outcomes, default = map(outcome_text, rules.outcomes)
        return cls(tuple(zip(rules.rules, outcomes, strict=True)), default)

    @property
    def usual_outcome(self) -> str:
        """For a rule that is added."""
        if self.entries:
            return self.entries[-1][1]
        return _("contact") if outcome_key(self.default) == "skip" else _("decline")

    def entry(self, number: int) -> Entry:
        if not 1 <= number <= len(self.entries):
            raise RulewoodError(_("There is no rule {number}.").format(number=number))
        return self.entries[number - 1]

    def spliced(self, start: int, stop: int, *entries: Entry) -> Self:
        return replace(self, entries=(*self.entries[:start], *entries, *self.entries[stop:]))

    def plus(self, entries: Iterable[Entry]) -> Self:
        """At the end, passing over those that it has."""
        present = {frozenset(rule) for rule, _outcome in self.entries}
        if not (fresh := [entry for entry in entries if frozenset(entry[0]) not in present]):
            raise RulewoodError(_("The rule set already has these rules."))
        return replace(self, entries=(*self.entries, *fresh))

    def replacing(self, number: int, *entries: Entry) -> Self:
        """With these in a rule's place, which may be none."""
        self.entry(number)
        return self.spliced(number - 1, number, *entries)

    def moved(self, number: int, place: int) -> Self:
        self.entry(place)
        return self.replacing(number).spliced(place - 1, place - 1, self.entry(number))

    def with_outcome(self, number: int, outcome: str) -> Self:
        """The default has the number after the last rule's."""
        if number == len(self.entries) + 1:
            return replace(self, default=outcome)
        return self.replacing(number, (self.entry(number)[0], outcome))

    def on(self, sample: Sample) -> RuleSet:
        if len(self.entries) > MOST_RULES:
            raise RulewoodError(_("A rule set can have at most {count} rules.").format(count=MOST_RULES))
        outcomes = [*(outcome for _rule, outcome in self.entries), self.default]
        return RuleSet.of(sample, [rule for rule, _outcome in self.entries], _typed(outcomes, sample.target))


def outcome_text(outcome: str | float) -> str:
    return outcome if isinstance(outcome, str) else number_text(outcome)


def _typed(outcomes: list[str], target: Target) -> tuple[str, ...] | tuple[float, ...]:
    """For a numeric target, outcomes that are all numbers are exported as numbers."""
    try:
        numbers = tuple(map(float, outcomes))
    except ValueError:
        return tuple(outcomes)
    return (
        numbers if target.is_numeric and all(abs(number) < 1e300 for number in numbers) else tuple(outcomes)
    )
