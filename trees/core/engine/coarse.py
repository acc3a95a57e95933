"""Adding rows up by the byte codes of a coarse table."""

from trees.core.data.table import Array
from trees.core.engine.jit import tight_kernel


@tight_kernel
def add_up(codes: Array, values: Array, rows: Array, sums: Array) -> None:
    """Add the values of these rows, [row, figure], to zeroed sums, [column, code, figure]."""
    for row in rows:
        for column in range(codes.shape[1]):
            code = codes[row, column]
            for figure in range(values.shape[1]):
                sums[column, code, figure] += values[row, figure]
