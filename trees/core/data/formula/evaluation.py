"""Computing the nodes on a table. Text is an Arrow array; all else is float64, with NaN for a blank."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import DAY
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.formula.nodes import Call, Case, Constant, In, Node, Op, Ref, Type
from trees.core.data.table import BLANK_CODE, FIRST_SECOND, LAST_SECOND, Array, Column, Table

_TEXT = pa.large_string()
_KINDS = {Type.NUMBER: Kind.NUMBER, Type.DATE: Kind.DATE}


def column_of(node: Node, table: Table) -> Column:
    values = values_of(node, table)
    if node.type is Type.TEXT:
        return Column.of_text("", values)
    if node.type is Type.TRUTH:
        codes = np.nan_to_num(values, nan=BLANK_CODE).astype(np.int32)
        return Column("", Kind.CATEGORY, codes, pa.array(["no", "yes"], _TEXT))
    return Column("", _KINDS[node.type], values + 0.0)


def values_of(node: Node, table: Table) -> Any:
    match node:
        case Constant(type=Type.TEXT):
            return pa.repeat(pa.scalar(node.value, _TEXT), table.n_rows)
        case Constant():
            return np.full(table.n_rows, np.nan if node.value is None else float(node.value))
        case Ref():
            return _read(node, table[node.name])
        case In():
            return _among(values_of(node.operand, table), node.values)
        case Case():
            result = values_of(node.otherwise, table)
            for test, value in reversed(node.branches):
                result = _where(values_of(test, table) == 1, values_of(value, table), result)
            return result
    return _call(node, table)


def _read(ref: Ref, column: Column) -> Any:
    if (column.kind if column.kind.ordered else None) is not _KINDS.get(ref.type):
        if column.blank.all():
            return values_of(Constant(None, ref.type), Table.of([column]))
        raise RulewoodError(_("A formula reads “{name}”, which has another type here.").format(name=ref.name))
    if column.levels is not None:
        return column.levels.cast(_TEXT).take(pa.array(column.values, mask=column.blank))
    codes = (*ref.special, *column.special)
    return np.where(np.isin(column.values, codes), np.nan, column.values) if codes else column.values


def _call(node: Call, table: Table) -> Any:
    args = (values_of(arg, table) for arg in node.args)
    if node.op in _FOLDS:
        return reduce(_FOLDS[node.op], args)
    values = [*args]
    if node.op is Op.IS_NULL:
        return _blank(values[0]).astype(float)
    with np.errstate(all="ignore"):
        result = np.asarray(_STRICT[node.op](*values), float)
    return np.where(reduce(np.logical_or, map(_blank, values), ~np.isfinite(result)), np.nan, result)


def _blank(values: Any) -> Array:
    return np.isnan(values) if isinstance(values, np.ndarray) else _flags(values.is_null())


def _flags(flags: pa.Array) -> Array:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def _where(test: Array, yes: Any, no: Any) -> Any:
    return np.where(test, yes, no) if isinstance(yes, np.ndarray) else pc.if_else(test, yes, no)


def _among(values: Any, options: tuple[float | str, ...]) -> Array:
    if isinstance(values, np.ndarray):
        found = np.isin(values, options)
    else:
        found = _flags(pc.is_in(values, pa.array(options, _TEXT)))
    return np.where(_blank(values), np.nan, found)


def _equal(a: Any, b: Any) -> Array:
    return a == b if isinstance(a, np.ndarray) else _flags(pc.equal(a, b))


def _round(values: Array, digits: Array) -> Array:
    scale = float(10 ** int(digits.max(initial=0)))
    return np.sign(values) * np.floor(np.abs(values) * scale + 0.5) / scale


def _add_days(dates: Array, days: Array) -> Array:
    later = dates + np.floor(days * DAY + 0.5)
    return np.where((later >= FIRST_SECOND) & (later <= LAST_SECOND), later, np.nan)


def _date_part(function: Callable[[pa.Array], pa.Array], dates: Array) -> Array:
    return function(pa.array(np.nan_to_num(dates).astype("datetime64[s]"))).to_numpy()


_FOLDS: dict[Op, Callable[[Any, Any], Any]] = {
    Op.AND: lambda a, b: np.where((a == 0) | (b == 0), 0.0, np.minimum(a, b)),
    Op.OR: lambda a, b: np.where((a == 1) | (b == 1), 1.0, np.maximum(a, b)),
    Op.COALESCE: lambda a, b: _where(_blank(a), b, a),
    Op.LEAST: np.minimum,
    Op.GREATEST: np.maximum,
}
_STRICT: dict[Op, Callable[..., Array]] = {
    Op.ADD: np.add,
    Op.SUBTRACT: np.subtract,
    Op.MULTIPLY: np.multiply,
    Op.DIVIDE: np.divide,
    Op.POWER: np.power,
    Op.ROUND: _round,
    Op.ABS: np.abs,
    Op.FLOOR: np.floor,
    Op.CEIL: np.ceil,
    Op.LN: np.log,
    Op.LOG10: np.log10,
    Op.EXP: np.exp,
    Op.SQRT: np.sqrt,
    Op.EQUAL: _equal,
    Op.LESS: np.less,
    Op.AT_MOST: np.less_equal,
    Op.MORE: np.greater,
    Op.AT_LEAST: np.greater_equal,
    Op.NOT: lambda a: 1 - a,
    Op.NUMBER: lambda a: a,
    Op.YEAR: partial(_date_part, pc.year),
    Op.QUARTER: partial(_date_part, pc.quarter),
    Op.MONTH: partial(_date_part, pc.month),
    Op.DAY: partial(_date_part, pc.day),
    Op.WEEKDAY: partial(_date_part, partial(pc.day_of_week, count_from_zero=False)),
    Op.HOUR: partial(_date_part, pc.hour),
    Op.DAYS: lambda a, b: (a - b) / DAY,
    Op.ADD_DAYS: _add_days,
}
