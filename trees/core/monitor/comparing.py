"""From counts by period to Series: which groups are shown together, and what each is compared with."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import inf

import numpy as np

from trees.core.base.i18n import _
from trees.core.data.conditions import Condition
from trees.core.data.features import Feature
from trees.core.data.phrases import conjunction
from trees.core.data.table import Array
from trees.core.evaluation.score_bands import band_label
from trees.core.monitor import maturity
from trees.core.monitor.baseline import Baseline
from trees.core.monitor.layout import Facet, Layout
from trees.core.monitor.series import Reference, Series, Subject
from trees.core.monitor.tally import KNOWN, ROWS

FIRST_ROWS = 2_000  # the earliest periods that stand in for a baseline hold this many, or are half of all
_BANDS = 10
_LISTED = 5  # categories in a label


@dataclass(frozen=True, eq=False)
class Comparison:
    layout: Layout
    baseline: Baseline
    counts: Array  # [period, cell, sum]

    @cached_property
    def totals(self) -> Array:
        """[period, sum]."""
        return self.counts[:, self.layout.facets[0].cells].sum(axis=1)

    @cached_property
    def observed(self) -> Array:
        first = self.layout.facets[0]
        return (
            maturity.observed(self.counts[:, first.cells]) if self.layout.score else np.ones(first.size, bool)
        )

    @cached_property
    def settled(self) -> Array:
        """The periods that show a rate."""
        return maturity.settled(self._observable, self._usual)

    @cached_property
    def n_first(self) -> int:
        enough = int(np.searchsorted(self.totals[:, ROWS].cumsum(), FIRST_ROWS)) + 1
        return min(enough, len(self.totals) // 2)

    def series(self) -> Iterator[Series]:
        """The whole comes first, and then the score if there is one."""
        yield self._whole()
        for facet in self.layout.facets:
            if facet.role == "bands":
                yield self._bands(facet)
            elif facet.role == "gaps":
                yield from self._gaps(facet)
            elif facet.role == "rules":
                yield from self._rules(facet)
            else:
                one = self._series(facet.role, facet, _labels(facet))
                yield replace(one, runs=tuple(_runs(facet)))

    @cached_property
    def _observable(self) -> Array:
        return self.counts[:, self.layout.facets[0].cells][:, self.observed].sum(axis=1)

    @cached_property
    def _usual(self) -> float:
        return maturity.usual_share(self._observable, self.baseline.usually_known)

    @cached_property
    def _shown(self) -> Array:
        """The counts, without the outcomes that would mislead."""
        keep = np.repeat(self.settled[:, None], self.layout.size, axis=1)
        first = self.layout.facets[0].cells
        keep[:, first] &= self.observed
        keep[:, first.stop :] &= self.observed.all()  # or their rows are not the baseline's kind
        shown = self.counts.copy()
        shown[~keep, KNOWN:] = 0
        return shown

    def _series(
        self, subject: Subject, facet: Facet, labels: list[str], homes: Array | None = None
    ) -> Series:
        """`homes` has the label of each of the facet's groups."""

        def own(sums: Array) -> Array:
            sums = sums[..., facet.cells, :]
            return sums if homes is None else np.eye(len(labels))[homes].T @ sums

        sums, baseline = own(self._shown), self.baseline
        others = tuple(own(one) for one in self._references[1:] if own(one).any())
        given = Reference(own(self._references[0]), "held_out" if baseline.held_out else "training", others)
        first = Reference(sums[: self.n_first].sum(axis=0), "first", after=self.n_first)
        # Training rates flatter every group, but not the whole, unless that is how often the model is right.
        fair = baseline.held_out or (
            subject == "all" and self.layout.followed is not None and self.observed.all()
        )
        return Series(
            subject,
            "" if facet is self.layout.score or subject == "all" else facet.decision.title,
            labels,
            facet,
            sums,
            given if given.sums[:, ROWS].any() else first,
            given if fair and given.sums[:, KNOWN].any() else first,
            slack=0.0 if baseline.held_out or subject == "blanks" else self._slack(facet),
        )

    @cached_property
    def _references(self) -> list[Array]:
        """Without the outcomes of groups that have none now, so that like is compared with like."""
        found = [one.copy() for one in (self.baseline.sums, *self.baseline.others)]
        for one in found:
            one[np.flatnonzero(~self.observed), KNOWN:] = 0
        return found

    def _whole(self) -> Series:
        facet = self.layout.facets[0]
        whole = self._series("all", facet, [_("All rows")], np.zeros(facet.size, np.intp))
        if facet.role == "bands" and whole.for_shares.against == "first" and self.observed.all():
            term = self._series(
                "all", self.layout.facets[1], whole.labels, np.zeros(self.layout.facets[1].size, np.intp)
            )
            return replace(whole, for_shares=term.for_shares, for_rates=term.for_rates)
        return whole

    def _rules(self, facet: Facet) -> Iterator[Series]:
        decision = facet.decision
        names = decision.group_names or [""] * facet.size
        labels = [
            name or (_("Otherwise") if decision.is_default(i) else _("Rule {number}").format(number=i + 1))
            for i, name in enumerate(names)
        ]
        yield self._series("rules", facet, labels)
        if isinstance(decision.outcomes[0], str):
            outcomes, homes = np.unique(decision.outcomes, return_inverse=True)
            yield self._series("outcomes", facet, outcomes.tolist(), homes)

    def _bands(self, facet: Facet) -> Series:
        """Narrow bands are joined into about tenths of the baseline."""
        sources = self.baseline.sums, self.counts[: self.n_first].sum(axis=0), self.counts.sum(axis=0)
        rows = next((own for one in sources if (own := one[facet.cells, ROWS]).any()), np.ones(facet.size))
        below = rows.cumsum()[:-1] / rows.sum()
        inner = np.flatnonzero((below > 0) & (below < 1))
        tenths = np.arange(1, _BANDS)[:, None] / _BANDS
        last = np.unique(inner[np.abs(below[inner] - tenths).argmin(axis=1)]) if len(inner) else inner
        edges = [self.layout.edges[i] for i in last]
        labels = [band_label(*ends) for ends in pairwise([None, *edges, None])]
        one = self._series("bands", facet, labels, np.searchsorted(last, np.arange(facet.size)))
        runs = ((band_label(None, edge), np.arange(len(labels)) <= i) for i, edge in enumerate(edges) if i)
        return replace(one, runs=tuple(runs))

    def _gaps(self, facet: Facet) -> Iterator[Series]:
        groups, (feature,) = np.arange(facet.size), facet.decision.used_features
        yield self._series("blanks", facet, [_("Blanks"), _("Others")], (groups != 0).astype(np.intp))
        if not feature.kind.ordered:
            new = self._series(
                "new", facet, [_("New categories"), _("Others")], (groups != 2).astype(np.intp)
            )
            if not self.baseline.held_out:
                none = np.zeros_like(new.sums[0]) if len(new.sums) else new.for_shares.sums * 0
                none[1, ROWS] = self._n_training
                new = replace(new, for_shares=Reference(none, "training"), slack=self._most_new(feature))
            yield new

    @cached_property
    def _n_training(self) -> int:
        return int(self.layout.model.decisions()[0].counts.rows.sum())

    def _most_new(self, feature: Feature) -> float:
        """By Good and Turing, about as many rows are new as training had categories with one row."""
        return min(1.0, len(feature.categories) / max(1, self._n_training))

    @cached_property
    def _strays(self) -> dict[str, float]:
        rows = max(1, self.totals[:, ROWS].sum())
        return {
            one.decision.title: min(
                self._most_new(one.decision.used_features[0]),
                self.counts[:, one.cells.stop - 1, ROWS].sum() / rows,
            )
            for one in self.layout.facets
            if one.role == "gaps" and one.size == 3
        }

    def _slack(self, facet: Facet) -> float:
        """Training has no new categories, so its shares are off by as many rows as usually have one."""
        names = self._strays if facet.role == "bands" else facet.decision.by_name
        return float(sum(self._strays.get(name, 0) for name in names))


def _labels(facet: Facet) -> list[str]:
    decision = facet.decision
    return [
        conjunction(rule, decision.by_name, _LISTED) if rule else _("otherwise")
        for rule in decision.conjunctions
    ]


def _runs(facet: Facet) -> Iterator[tuple[str, Array]]:
    """All the groups up to each cut, which show a drift along the column sooner than any one of them."""
    decision = facet.decision
    if facet.role == "cross" or not decision.used_features[0].kind.ordered:
        return
    conditions = [condition for (condition,) in decision.conjunctions]
    highs = np.array([one.span[1] if one.span else inf for one in conditions])
    for cut in np.unique(highs[highs < inf])[1:].tolist():
        own = [one for one, high in zip(conditions, highs, strict=True) if high <= cut]
        include = {value for one in own for value in one.include}
        exclude = {value for one in own for value in one.exclude} - include
        run = Condition.of(
            decision.title, (-inf, cut), include=include, exclude=exclude, blank=any(one.blank for one in own)
        )
        yield conjunction((run,), decision.by_name), highs <= cut
