"""Adding rows up by their codes, and lining the codes up."""

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import read_only
from trees.core.engine.coarse.arrays import EXTRAS, ORDINARY, SCORES, WEIGHT, Layout, Lines
from trees.core.engine.jit import inlined, kernel, tight_kernel
from trees.core.engine.machine import add_four, lowest_bit

MOST_CUTS = 2**7 - 1
_NAME_PRICE = 0.04  # each further name in a list of categories divides its worth by so much more


def places_among(cuts: Array, values: Array) -> Array:
    """`searchsorted` in bytes, for at most MOST_CUTS, and several times as fast. NaN gets 0."""
    places = np.empty(len(values), np.uint8)
    _search(np.append(cuts, np.full(MOST_CUTS - len(cuts), np.inf)), read_only(values), places)
    return places


@tight_kernel
def _search(cuts: Array, values: Array, places: Array) -> None:
    """Always seven steps, so that there is no jump to mispredict."""
    for row in range(len(values)):
        value, place = values[row], 0
        for power in range(7):
            step = 64 >> power
            place += step * (cuts[np.uint64(place + step - 1)] < value)
        places[row] = place


@tight_kernel
def add_up(codes: Array, values: Array, rows: Array, sums: Array) -> None:
    """Add the values of these rows, [row, figure], to sums, [column, code, figure]. Figures come in fours."""
    n_columns, n_codes, n_figures = sums.shape
    for row in rows:
        own = codes[row]
        for first in range(0, n_figures, 4):
            for column in range(n_columns):
                add_four(
                    sums,
                    (column * n_codes + np.int64(own[column])) * n_figures + first,
                    values,
                    row * n_figures + first,
                )


@tight_kernel
def list_rows(bits: Array, rows: Array) -> int:
    """Gives how many there are."""
    count = 0
    for i in range(len(bits)):
        word = bits[i]
        while word:
            rows[np.uint64(count)] = 64 * i + lowest_bit(word)
            word &= word - np.uint64(1)
            count += 1
    return count


@tight_kernel
def add_total(values: Array, bits: Array, total: Array) -> None:
    """Of four figures."""
    for i in range(len(bits)):
        word = bits[i]
        while word:
            add_four(total, 0, values, 4 * (64 * i + lowest_bit(word)))
            word &= word - np.uint64(1)


@kernel
def line_up(layout: Layout, lines: Lines, n_scores: int) -> None:
    """Categories go by their mean score; among several scores, by the one that differs most."""
    means = np.empty(ORDINARY)
    for column in range(len(lines.sums)):
        sums, order, ordinary = lines.sums[column], lines.order[column], lines.ordinary[column]
        n, kept = layout.n_ordinary[column], lines.kept[column]
        for place in range(ORDINARY):
            order[place], kept[place] = place, layout.roundness[column, place] * (place < n)
        if not layout.in_order[column]:
            score = _widest(sums, n, n_scores)
            for code in range(n):
                means[code] = sums[code, score] / sums[code, WEIGHT] if sums[code, WEIGHT] > 0 else np.inf
            sort_by(means, order[:n])
        for figure in range(sums.shape[1]):
            so_far = 0.0
            for place in range(ORDINARY):
                so_far += sums[order[place], figure]
                ordinary[place, figure] = so_far
        if layout.names[column, order[0]] or layout.names[column, order[max(n, 1) - 1]]:
            _charge_for_names(layout.names[column], sums, order[:n], kept)


@inlined
def _widest(sums: Array, n_codes: int, n_scores: int) -> int:
    best, widest = -np.inf, SCORES
    for score in range(SCORES, SCORES + n_scores):
        squares = total = weight = 0.0
        for code in range(n_codes):
            if sums[code, WEIGHT] > 0:
                squares += sums[code, score] ** 2 / sums[code, WEIGHT]
                total, weight = total + sums[code, score], weight + sums[code, WEIGHT]
        if weight > 0 and squares - total**2 / weight > best:
            best, widest = squares - total**2 / weight, score
    return widest


@inlined
def sort_by(keys: Array, codes: Array) -> None:
    """Stably, by insertion: there are few, and numba takes seconds to compile `argsort`."""
    for i in range(1, len(codes)):
        code, place = codes[i], i
        while place and keys[codes[place - 1]] > keys[code]:
            codes[place] = codes[place - 1]
            place -= 1
        codes[place] = code


@inlined
def _charge_for_names(names: Array, sums: Array, order: Array, kept: Array) -> None:
    """Those of the side that has fewer."""
    total = left = 0
    for code in order:
        total += names[code] * (sums[code, WEIGHT] > 0)
    for place in range(len(order)):
        left += names[order[place]] * (sums[order[place], WEIGHT] > 0)
        kept[place] /= 1 + _NAME_PRICE * max(0, min(left, total - left) - 1)


@inlined
def add_extras(sums: Array, choice: int, extras: Array) -> bool:
    """Sum those whose bit is set, with the blank as the lowest. False if one of them has no rows."""
    for figure in range(len(extras)):
        extras[figure] = 0.0
    for i in range(EXTRAS):
        if choice >> i & 1:
            if sums[-1 - i, WEIGHT] <= 0:
                return False
            for figure in range(len(extras)):
                extras[figure] += sums[-1 - i, figure]
    return True


@inlined
def add_all(lines: Lines, total: Array) -> None:
    for figure in range(len(total)):
        total[figure] = lines.ordinary[0, -1, figure]
        for code in range(ORDINARY, ORDINARY + EXTRAS):
            total[figure] += lines.sums[0, code, figure]


@tight_kernel
def mark_left(
    layout: Layout, lines: Lines, choice: int, column: int, place: int, absent: bool, left: Array
) -> None:
    """The codes on a way's left. Extras without rows go there if `absent`.

    Categories without rows join the longer list.
    """
    sums, order, lead = lines.sums[column], lines.order[column], 0
    for i in range(ORDINARY):
        left[order[i]] = i <= place
        lead += layout.names[column, order[i]] * (sums[order[i], WEIGHT] > 0) * (1 if i <= place else -1)
    for code in range(0 if layout.in_order[column] else ORDINARY):
        if not sums[code, WEIGHT] > 0:
            left[code] = lead > 0
    for i in range(EXTRAS):
        left[-1 - i] = choice >> i & 1 if sums[-1 - i, WEIGHT] > 0 else absent
