"""The guide that trees, policies and scorecards follow: a sample's outside model, or else our own."""

from dataclasses import replace

import numpy as np

from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.data.sample import Sample
from trees.core.guide.blend import Guide, guide_for
from trees.core.guide.coarse import coded
from trees.core.guide.kept import kept_with
from trees.core.guide.outside.cuts import with_steps
from trees.core.guide.rows import WITH_MADE_UP, donors_for, promising, thinned


def guide_of(sample: Sample, seed: int = 0, progress: Progress = silent) -> Guide | None:
    if sample.outside is None:
        return guide_for(sample, seed, progress)
    progress(0, _("Scoring the rows with the guide"))
    return kept_with(sample, ("outside", seed), lambda: _outside_guide(sample, seed))


def _outside_guide(sample: Sample, seed: int) -> Guide | None:
    rows, order = thinned(sample, seed)
    columns, codes = promising(rows)
    if not (columns and (outside := rows.outside)):
        return None
    columns = with_steps(columns, codes, rows)
    codes = coded(columns, rows.table)
    scores, sources = outside.scores, np.arange(len(rows))
    if outside.takes_swaps and len(rows) < WITH_MADE_UP:
        copied, donors = donors_for(len(rows), len(columns), seed)
        swaps = {one.column.name: outside.rows[own] for one, own in zip(columns, donors.T, strict=True)}
        scores = np.vstack([scores, outside.score(outside.rows[copied], swaps)])
        codes, sources = np.vstack([codes, np.take_along_axis(codes, donors, 0)]), np.append(sources, copied)
    real = replace(rows.bare, outside=None)
    return Guide(columns, codes, rows.weights[sources], real, scores, [], None, order, sources)
