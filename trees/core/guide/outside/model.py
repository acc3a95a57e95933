"""An outside model beside a table's rows, and giving its scores to the samples that learn and validate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.outside import Outside, Scorer
from trees.core.data.provenance import Use
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Column, Table
from trees.core.derive import recipe_of
from trees.core.guide.outside.ensemble import Ensemble
from trees.core.guide.outside.inputs import Match, check_match, scorer_of
from trees.core.guide.outside.rates import Rates, check_outputs, of_probabilities, of_scores
from trees.core.guide.rows import thinned


@dataclass(frozen=True, eq=False)
class OutsideModel:
    name: str
    scorer: Callable[[Table], Scorer]  # of its own output, on a table's rows
    n_outputs: int = 1
    gives_probabilities: bool = False
    classes: Sequence[str] = ()  # of its outputs; by default the training rows decide
    takes_swaps: bool = False
    column: str | None = None  # that holds its scores
    reads: Sequence[str] = ()  # the columns that it needs
    unseen: bool = False  # the analyst knows that it did not learn from the validation rows

    @classmethod
    def of_column(cls, name: str, *, unseen: bool = False) -> "OutsideModel":
        def scorer(table: Table) -> Scorer:
            if table[name].kind is not Kind.NUMBER:
                raise RulewoodError(_("The score column “{column}” must hold numbers.").format(column=name))
            return Outside.of(table[name].amounts).score

        return cls(name, scorer, column=name, reads=[name], unseen=unseen)

    @classmethod
    def of_ensemble(
        cls,
        name: str,
        ensemble: Ensemble,
        matches: Mapping[str, Match],
        classes: Sequence[str] = (),
        *,
        unseen: bool = False,
    ) -> "OutsideModel":
        def scorer(table: Table) -> Scorer:
            for feature, match in matches.items():
                check_match(feature, match, table)
            return scorer_of(ensemble, matches, table)

        n_outputs = len(ensemble.header.base)
        reads = [match.column for match in matches.values() if match.column]
        return cls(
            name,
            scorer,
            n_outputs,
            ensemble.gives_probabilities,
            classes,
            takes_swaps=True,
            reads=reads,
            unseen=unseen,
        )

    @property
    def uses(self) -> frozenset[Use]:
        """Nothing in a model or a score says which rows it learned from."""
        return frozenset({("guiding", "training" if self.unseen else "unknown")})

    def rates(self, training: Sample, raw: Outside) -> Rates:
        rows = thinned(replace(training, outside=raw), 0)[0]
        if self.gives_probabilities and training.target.classes:
            return of_probabilities(rows.guide_scores, rows, self.classes)
        return of_scores(rows.guide_scores, rows)

    def guided(self, *samples: tuple[Sample, Table, Array]) -> list[Sample]:
        """Each comes with its table and its rows there. The first is the training sample."""
        training = samples[0][0]
        if self.column == training.target.name:
            raise RulewoodError(_("The target cannot be its own guide."))
        check_outputs(self.n_outputs, training.target, self.classes)
        raws = [Outside(self.scorer(table), rows, self.takes_swaps) for _sample, table, rows in samples]
        # Without its columns, as what is kept for as long as they live must not hold them.
        bare = training.bare
        rates = cache(lambda: self.rates(bare, raws[0]))

        def guided(sample: Sample, raw: Outside) -> Sample:
            outside = replace(
                raw, score=lambda rows, swaps: rates().of(raw.score(rows, swaps)), notes=lambda: rates().notes
            )
            return replace(sample, table=self._predictors(sample.table), outside=outside)

        return [guided(sample, raw) for (sample, _table, _rows), raw in zip(samples, raws, strict=True)]

    def _predictors(self, table: Table) -> Table:
        """A rule that tested the score, or a column made from it, would explain nothing."""

        def tells(column: Column) -> bool:
            recipe = recipe_of(column)
            return column.name == self.column or bool(recipe and self.column and recipe.reads(self.column))

        if not (kept := [column.name for column in table if not tells(column)]):
            raise RulewoodError(_("No column is left to learn from, besides the guide’s scores."))
        return table if kept == table.names else table.select(kept)
