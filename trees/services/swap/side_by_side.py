"""Models of one table side by side, on the rows that none of them learned from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from trees import access, storage
from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _
from trees.core.comparison import wording
from trees.core.comparison.entrants import Entrant, is_comparable, predicts
from trees.core.comparison.lineup import MOST_MODELS, Lineup, Terms
from trees.core.data.provenance import Provenance, Use
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.models.scorecard.model import Scorecard
from trees.models import Dataset, Revision, SavedModel
from trees.services.library.champions import Champion
from trees.services.library.provenance import borrowed, learned_by
from trees.services.library.source import Source
from trees.services.money import Ledger
from trees.services.scorecard.cut_offs import usual_cut_off
from trees.services.swap.trials import Trial

_USUAL = 5  # models, beside one that is opened with none named


@dataclass(frozen=True)
class SideBySide:
    """The first revision gives the table, the target and the held-out rows. The others narrow those rows."""

    revisions: Sequence[Revision]
    terms: Terms
    with_in_force: bool = True

    def __post_init__(self) -> None:
        check_count(len(self.revisions))

    @cached_property
    def lineup(self) -> Lineup:
        return Lineup.of(self._sample, [*self.entrants], self.terms)

    @cached_property
    def entrants(self) -> dict[Entrant, Revision | None]:
        """Each with its revision. The policy in force may have none."""
        table, target = self._trial.table.take(self._positions), self._sample.target
        found: dict[Entrant, Revision | None] = {}
        for revision in self.revisions:
            base, content = self._under(revision), storage.content_of(revision)
            under = self._trial.verdicts(base).take(self._positions) if base else None
            entrant = Entrant.of_model(self._name(revision), content, table, target, on_top_of=under)
            cut_off = usual_cut_off(revision) if isinstance(content, Scorecard) else None
            found[replace(entrant, caution=self._caution(revision), cut_off=cut_off)] = revision
        return self._with_policy(found) if self._policy and target.followed_class else found

    @property
    def dataset(self) -> Dataset:
        return self._source.snapshot.dataset

    @property
    def rows_text(self) -> str:
        """Which rows were counted."""
        rows = counted(len(self._sample), "row")
        if not self._trial.has_held_out:
            return _("Counted on all {rows}, because none were held out.").format(rows=rows)
        if any(entrant.caution for entrant in self.entrants):
            return _("Counted on the same {rows}, held out from “{name}”.").format(
                rows=rows, name=self._name(self.revisions[0])
            )
        return _("Counted on the same {rows}, which had no part in making any of them.").format(rows=rows)

    @property
    def notes(self) -> list[str]:
        notes = [entrant.note for entrant in self.entrants if entrant.note]
        if lost := np.count_nonzero(~self._kept):
            note = _("Left out, because another of these models learned from them: {rows}.")
            notes.append(note.format(rows=counted(lost, "row")))
        return notes

    def to_json(self) -> dict[str, Any]:
        described = wording.to_json(self.lineup)
        for line, entry in zip(self.lineup.lines, described["models"], strict=True):
            revision = self.entrants[line.entrant]
            entry |= {"model": revision and str(revision.model_id), "revision": revision and revision.number}
        return described | {"sample": self.rows_text, "notes": self.notes}

    @cached_property
    def _source(self) -> Source:
        return Source.of(self.revisions[0]).whole.without_folds()

    @cached_property
    def _trial(self) -> Trial:
        return Trial(self._source)

    @cached_property
    def _policy(self) -> Champion | None:
        policy = Champion.in_force(self.dataset) if self.with_in_force else None
        return policy if policy and policy.exists(self.dataset) else None

    @cached_property
    def _kept(self) -> Array:
        """Of the first's held-out rows. A model that would leave none takes none away, and is marked."""
        parts = self._source.parts()
        if parts.validation is None:
            return np.ones(len(parts.training), bool)
        kept = np.ones(len(parts.validation), bool)
        in_force = self._policy.revision_in(self.dataset) if self._policy else None
        for revision in filter(None, [*self.revisions, in_force]):
            if (left := kept & ~self._learned(revision)).any():
                kept = left
        return kept

    @cached_property
    def _sample(self) -> Sample:
        parts = ledger.parts if (ledger := Ledger.of(self._source)) else self._source.parts()
        return (parts.validation or parts.training).take(np.flatnonzero(self._kept))

    @cached_property
    def _positions(self) -> Array:
        parts = self._source.parts()
        return (parts.tested_rows if parts.validation else parts.training_rows)[self._kept]

    def _with_policy(self, found: dict[Entrant, Revision | None]) -> dict[Entrant, Revision | None]:
        """A model that decides just as it is in force is marked so, and not counted twice."""
        assert self._policy
        policy, revision = self._policy, self._policy.revision_in(self.dataset)
        same = next((one for one, own in found.items() if own == revision and one.verdicts), None)
        if same and not policy.declines:
            return {replace(one, in_force=True) if one is same else one: own for one, own in found.items()}
        verdicts = self._trial.verdicts(policy).take(self._positions)
        entrant = Entrant.of_policy(policy.title(self.dataset), verdicts)
        return found | {replace(entrant, caution=self._caution(revision) if revision else ""): revision}

    def _name(self, revision: Revision) -> str:
        name = revision.model.name
        if revision.pk == revision.model.current_id:
            return name
        return _("{name}, revision {number}").format(name=name, number=revision.number)

    def _learned(self, revision: Revision) -> Array:
        """Which of the first's held-out rows it was fitted to."""
        origins = (Source.of(one).whole for one in self._stack(revision) if one.snapshot_id)
        none = np.zeros(len(self._source.parts().tested_rows), bool)
        return np.logical_or.reduce([none, *(learned_by(origin, self._source) for origin in origins)])

    def _caution(self, revision: Revision) -> str:
        if not self._trial.has_held_out or (self._learned(revision) & self._kept).any():
            return _("It may have learned from these very rows, which flatter it.")
        seen = Provenance(tested=True)
        for one in self._stack(revision):
            seen = seen.plus(*self._touches(one))
        return seen.warning

    def _touches(self, revision: Revision) -> frozenset[Use]:
        """Whatever else shaped it, and may have reached these rows."""
        if revision.snapshot_id is None:
            return frozenset({("fitting", "unknown")})
        own = revision.provenance
        return own.uses.intersection(borrowed(own, Source.of(revision), self._source))

    def _under(self, revision: Revision) -> Champion | None:
        base = Champion.under(revision.model)
        return base if base and base.exists(self.dataset) else None

    def _stack(self, revision: Revision) -> Iterator[Revision]:
        """It, and the models that it goes on top of."""
        yield revision
        if (base := self._under(revision)) and (under := base.revision_in(self.dataset)):
            yield from self._stack(under)


def check_count(models: int) -> None:
    if models > MOST_MODELS:
        raise RulewoodError(_("At most {most} models can be set side by side.").format(most=MOST_MODELS))


def companions(revision: Revision) -> list[SavedModel]:
    """The other models of its table and target, the latest first."""
    source = Source.of(revision)
    others = access.models(revision.model.team).filter(snapshot__dataset=source.snapshot.dataset)
    alike = others.filter(setup__roles__target=source.roles.target).exclude(pk=revision.model_id)
    return [*alike[: MOST_MODELS - 1]]


def usual_among(offered: Sequence[SavedModel], revision: Revision) -> list[SavedModel]:
    """The latest few that have its event, and answer for a row as bins do not."""
    target = storage.content_of(revision).target

    def is_usual(model: SavedModel) -> bool:
        content = storage.content_of(model.latest)
        return is_comparable(content.target, target) and predicts(content)

    return [*islice(filter(is_usual, offered), _USUAL)]
