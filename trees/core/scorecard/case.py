"""What a scorecard says of one case, and why."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from trees.core.data.case import case_table
from trees.core.data.conditions import Value
from trees.core.models.bins.model import Term
from trees.core.models.protocol import Reason
from trees.core.models.scorecard.model import Scorecard
from trees.core.scoring import score


@dataclass(frozen=True)
class Line:
    term: Term
    bin: int
    points: int
    lost: int  # against the term's best bin


@dataclass(frozen=True)
class Answer:
    lines: list[Line]
    total: int
    chance: float  # of the event
    reasons: list[str]


def answer(card: Scorecard, case: Mapping[str, Value | None]) -> Answer:
    """It is scored as a file's row would be."""
    scored = score(card, case_table(card.used_features, case))
    lines = []
    for term, (group,) in zip(card.terms, scored.groups, strict=True):
        points = card.points[term.title]
        lines.append(Line(term, int(group), points[group], max(points) - points[group]))
    total = sum(line.points for line in lines)
    results = zip(card.outputs(), scored.results.columns, strict=True)
    reasons = [cells[0].as_py() for output, cells in results if isinstance(output, Reason)]
    return Answer(lines, total, float(card.scale.chance(np.array(total))), [*filter(None, reasons)])
