"""Where rules can be picked from: a revision of a tree, or a mining run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.provenance import Provenance, Use
from trees.core.models.rules.model import RuleSet
from trees.core.models.tree.model import Tree
from trees.core.rulesets.listing import Listing
from trees.core.rulesets.waterfall import tallies_from_json
from trees.core.rulesets.written import Entry, outcome_text
from trees.core.stats.groups import united
from trees.models import Job, Revision, SavedModel, Team, User
from trees.services.library.provenance import borrowed
from trees.services.library.source import Source
from trees.services.money import Ledger, Sums, padded
from trees.services.rules import rule_sets, set_edits, set_rows
from trees.services.rules.rule_sets import Policy
from trees.services.tree.fitting import validation_counts

_BYTES_A_RULE = 1_000


@dataclass(frozen=True)
class Origin:
    row: Revision | Job

    @classmethod
    def referred_to(cls, reference: dict[str, Any]) -> "Origin":
        among = Job.objects.all() if reference["mined"] else Revision.objects.all()
        if (row := among.filter(pk=reference["id"]).first()) is None:
            raise RulewoodError(_("The rules were deleted before this could start."))
        return cls(row)

    @property
    def reference(self) -> dict[str, Any]:
        return {"mined": isinstance(self.row, Job), "id": str(self.row.pk)}

    @property
    def team(self) -> Team:
        return self.row.team if isinstance(self.row, Job) else self.row.model.team

    @property
    def name(self) -> str:
        if not isinstance(self.row, Job):
            return self.row.model.name
        return _("the guide’s paths") if self.row.arguments.get("guide") else _("the mined rules")

    @property
    def url(self) -> str:
        if isinstance(self.row, Job):
            return self.row.result_url
        return f"{reverse('tree_rules', args=[self.row.model_id])}?rev={self.row.number}"

    @property
    def has_rows(self) -> bool:
        return isinstance(self.row, Job) or self.row.snapshot_id is not None

    @property
    def source(self) -> Source:
        row = self.row
        return Source.from_arguments(row.arguments) if isinstance(row, Job) else Source.of(row)

    @property
    def provenance(self) -> Provenance:
        row = self.row
        return Provenance.from_json(row.result["provenance"]) if isinstance(row, Job) else row.provenance

    @property
    def listing(self) -> Listing:
        return storage.kept(
            ("rules", self.row.file.name), self._listed, lambda made: _BYTES_A_RULE * len(made.keys)
        )

    @property
    def titles(self) -> dict[str, str]:
        """Of the listing's samples."""
        return {"training": _("Training")} | (
            {"validation": self.provenance.title} if self.listing.validation else {}
        )

    @property
    def ledger(self) -> Ledger | None:
        return Ledger.of(self.source) if self.has_rows else None

    def money(self, ledger: Ledger) -> Sums:
        """In the listing's order, for each of its samples."""
        found = ledger.by_mined_rule(self.row) if isinstance(self.row, Job) else ledger.by_node(self.row)
        return [sums and sums.take(self.listing.keys) for sums in padded(found, len(self.listing.counted))]

    def _listed(self) -> Listing:
        if isinstance(self.row, Job):
            tallies = [*map(tallies_from_json, self.row.result["tallies"])]
            return Listing.of_mined(storage.content_of(self.row, RuleSet), tallies)
        return Listing.of_tree(storage.content_of(self.row, Tree), validation_counts(self.row.report))


@dataclass(frozen=True)
class Picked:
    """Some of a listing's rules. Without an `outcome`, each gets the one that suits its rate."""

    origin: Origin
    positions: list[int]
    outcome: str = ""

    @property
    def listing(self) -> Listing:
        return self.origin.listing

    def start(self, source: Source, *, user: User) -> SavedModel:
        policy = Policy(self._entries(source), self._default(), self._uses(source), by_hand="choosing")
        summary = _("Picked from {name}").format(name=self.origin.name)
        return rule_sets.create(policy, source, user=user, summary=summary)

    def add_to(self, model: SavedModel, *, user: User) -> SavedModel:
        assert model.current
        source = Source.of(model.current)
        entries, into = self._entries(source), storage.content_of(model.current, RuleSet)
        if not self.outcome and _has_own_words(into):
            words = (self._word_for(i, into) for i in self.positions)
            entries = tuple((rule, word) for (rule, _own), word in zip(entries, words, strict=True))
        set_edits.add(model.current, entries, user=user, uses=self._uses(source))
        return model

    def _word_for(self, position: int, into: RuleSet) -> str:
        """A rule that is riskier than all rows gets the set's riskiest outcome, and any other its safest."""
        listing, target = self.listing, into.target
        if (listing.target.name, listing.target.classes) != (target.name, target.classes):
            raise RulewoodError(_("That rule set has another target. Type the outcome that these rules get."))
        followed = int(listing.answers[position]) if target.followed is None else target.followed
        focus = 0 if target.is_numeric else followed
        own, overall = (counts.rates(target)[:, focus] for counts in listing.counted[0])
        is_riskier, ranked = own[position] > overall[0], _by_rate(into, focus)
        if is_riskier and len(ranked) == 1:  # as when a first rule is written by hand
            return _("decline")
        return ranked[-1] if is_riskier else ranked[0]

    def _uses(self, source: Source) -> frozenset[Use]:
        origin = self.origin
        return frozenset(borrowed(origin.provenance, origin.source if origin.has_rows else None, source))

    def _entries(self, source: Source) -> tuple[Entry, ...]:
        listing = self.listing
        set_rows.check_applies((listing.rules[i] for i in self.positions), listing.features, source)
        return tuple(
            (listing.rules[i], self.outcome or outcome_text(listing.outcome(i))) for i in self.positions
        )

    def _default(self) -> str:
        """After words, "accept"; after classes, the commonest other one; after numbers, the overall mean."""
        target, overall = self.listing.target, self.listing.counted[0][1]
        if self.outcome and self.outcome not in target.classes:
            return _("accept")
        if target.is_numeric:
            return outcome_text(float(f"{overall.rates(target)[0, 0]:.6g}"))
        given = {self.outcome or self.listing.outcome(i) for i in self.positions}
        ranked = zip(overall.sums[0], target.classes, strict=True)
        return max((name not in given, weight, name) for weight, name in ranked)[2]


def _has_own_words(rules: RuleSet) -> bool:
    """Such as decline and accept, rather than the target's classes or numbers."""
    return any(isinstance(outcome, str) and outcome not in rules.target.classes for outcome in rules.outcomes)


def _by_rate(rules: RuleSet, focus: int) -> list[str]:
    """The outcomes that some rows get, from the lowest rate to the highest."""
    outcomes, rates = np.array([*map(outcome_text, rules.outcomes)]), {}
    for outcome in dict.fromkeys(outcomes[rules.counts.rows > 0].tolist()):
        counts = united(rules.counts.take(np.flatnonzero(outcomes == outcome)), rules.target)
        rates[outcome] = counts.rates(rules.target)[0, focus]
    return sorted(rates, key=rates.__getitem__)
