"""The guide's rows as a search sees them: each with what it is expected to be worth."""

from dataclasses import dataclass, replace

import numpy as np

from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.guide.blend import Guide
from trees.core.guide.coarse import CoarseColumn, coarse_columns, coded
from trees.core.guide.rows import MOST_COLUMNS, in_tenths, strengths
from trees.core.rulesets.search import Search
from trees.core.rulesets.worth import Worth

_SURE = 300  # with fewer events, a condition is dearer
_PROVEN = 2.0  # standard errors
_TELLS = 0.02  # the share of the money's variance that a column must explain, beyond chance


@dataclass(frozen=True, eq=False)
class Prospects:
    guide: Guide
    tells: Array  # marks the columns that tell of the money in a row

    @classmethod
    def of(cls, guide: Guide, sample: Sample, worth: Worth) -> "Prospects":
        """A made-up row has its source's money, so it is kept only if it agrees with it in those columns."""
        own = (array[guide.rows] for array in (worth.on_event, worth.on_other, worth.size))
        money = [array for array in own if np.ptp(array)]
        if not money:
            return cls(guide, np.zeros(len(guide.columns), bool))
        guide, n_real = _widened(guide, sample, money), len(guide.real)
        tells = _telling(guide.columns, guide.codes[:n_real], money)
        kept = (guide.codes[:, tells] == guide.codes[:, tells][guide.sources]).all(axis=1)
        rows = {name: getattr(guide, name)[kept] for name in ("codes", "weight", "scores", "sources")}
        trials = [(unseen, scores[kept]) for unseen, scores in guide.trials]
        return cls(replace(guide, trials=trials, **rows), tells)

    def search(self, worth: Worth, trial: int | None = None) -> Search:
        """By all that the guide knows, or by one fold's guide and without the rows that it did not see."""
        guide, own = self.guide, worth.take(self.guide.rows[self.guide.sources])
        unseen, scores = (np.empty(0, np.intp), guide.scores) if trial is None else guide.trials[trial]
        real = np.append(guide.real.weights, np.zeros(len(guide.weight) - len(guide.real)))
        real[unseen] = 0
        seen, divisor = np.flatnonzero(real), own.divisor
        rows = guide.real.take(seen)
        proven = strengths(guide.columns, guide.codes.take(seen, axis=0), rows) > _PROVEN
        return Search(
            guide.columns,
            guide.codes,
            guide.weight * divisor,
            np.array([real * divisor / (real * divisor).sum(), real / real.sum()]),
            own.expected(scores[:, guide.real.target.followed].astype(float)) / divisor,
            proven | self.tells,
            _doubt(rows),
            worth.floor,
        )


def _doubt(rows: Sample) -> float:
    is_event = rows.y == rows.target.followed
    rarer = np.bincount(is_event, minlength=2).min() if rows.target.classes else len(rows)
    return max(1.0, _SURE / max(rarer, _SURE / 3))


def _widened(guide: Guide, sample: Sample, money: list[Array]) -> Guide:
    """With the columns of a wide table that tell of the money, though the guide had no room for them."""
    if len(sample.table.columns) <= MOST_COLUMNS:
        return guide
    known = {column.column.name for column in guide.columns}
    table = sample.table.select([name for name in sample.table.names if name not in known]).take(guide.rows)
    columns = [replace(one, sign=one.column.sign) for one in coarse_columns(table.columns)]
    columns = [column for column in columns if not column.is_a_day]
    codes = coded(columns, table)
    added = np.flatnonzero(_telling(columns, codes, money))
    return replace(
        guide,
        columns=[*guide.columns, *(columns[i] for i in added)],
        codes=np.hstack([guide.codes, codes[:, added][guide.sources]]),
    )


def _telling(columns: list[CoarseColumn], codes: Array, money: list[Array]) -> Array:
    """A few huge sums are cut down, or any column that happened to part them would seem to explain them."""
    tamed = [array.clip(*np.quantile(array, [0.005, 0.995])) for array in money]
    centred = [array - array.mean() for array in tamed if np.ptp(array)]

    def tells(groups: Array) -> bool:
        rows = np.bincount(groups)
        least = _TELLS + min(0.5, 3 * np.count_nonzero(rows) / len(groups))
        return any(
            (np.bincount(groups, array) ** 2 / rows.clip(1)).sum() > least * (array @ array)
            for array in centred
        )

    return np.array(
        [tells(in_tenths(column)[own]) for column, own in zip(columns, codes.T, strict=True)], bool
    )
