"""A DataFrame as a Table. Its dtypes are taken as they are; nothing is guessed or dropped."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.formatting import number_text
from trees.core.base.threads import in_parallel
from trees.core.data import aliases
from trees.core.data.features import Feature, Kind, Notation
from trees.core.data.floats import as_meant, unwidened
from trees.core.data.table import Array, Column, Table

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"datetime", "datetime64", "date"}
_BOOLEANS = (bool, np.bool_)


def table_of(frame: pd.DataFrame) -> Table:
    _check_names(frame)
    cells = len(frame) * min(10, frame.shape[1])  # numbers need no work, so a wide frame is no larger a job
    columns = in_parallel(lambda item: column_of(str(item[0]), item[1]), list(frame.items()), cells)
    return Table(tuple(map(_one_yes_one_no, columns)), len(frame))


def table_like(frame: pd.DataFrame, features: Iterable[Feature]) -> Table:
    """A model's columns, found by name and read as the model's types."""
    _check_names(frame)
    labels = {str(label): label for label in frame.columns}
    features = list(features)
    if missing := [feature.name for feature in features if feature.name not in labels]:
        raise RulewoodError(f"The model needs columns that are not there: {listed(missing)}.")
    columns = (_as_fitted(frame[labels[f.name]], f) for f in features)
    return Table(tuple(columns), len(frame))


def column_of(
    name: str, series: "pd.Series[Any]", kind: Kind | None = None, zone: str | None = None
) -> Column:
    """Times with a zone are moved to `zone`, and else keep their own."""
    series = unmixed(series)
    held = pd.api.types.infer_dtype(series)
    if held == "complex":
        raise RulewoodError(f"Complex data not supported, in “{name}”.")
    if held.startswith("timedelta"):
        raise RulewoodError(f"“{name}” holds durations. Give them as numbers, such as days.")
    kind = kind or (Kind.NUMBER if held in _NUMBERS else Kind.DATE if held in _DATES else Kind.CATEGORY)
    if not kind.ordered:
        column = _categories(name, series, held)
        if isinstance(series.dtype, pd.CategoricalDtype) and series.dtype.ordered:
            order = column_of(name, pd.Series(series.dtype.categories), kind).texts()
            return replace(column, notation=replace(column.notation, order=tuple(order)))
        return column
    try:
        values = _seconds(series, held, zone) if kind is Kind.DATE else _numbers(series)
    except (TypeError, ValueError) as error:
        raise RulewoodError(f"“{name}” must hold {kind}s: {error}") from None
    if np.isinf(values).any():
        raise RulewoodError(f"“{name}” holds infinity. Replace it with a number or a blank.")
    notation = (
        Notation(percent=False, narrow=_is_narrow(series))
        if kind is Kind.NUMBER
        else Notation(zone=_zone_of(series))
    )
    return Column(name, kind, values, notation=notation)


def unmixed(series: "pd.Series[Any]") -> "pd.Series[Any]":
    """Of one type, if it holds only booleans or only numbers. `fillna(0)` puts an int among either."""
    if series.dtype != object or not pd.api.types.infer_dtype(series).startswith("mixed"):
        return series
    known = series.dropna()
    types = {*map(type, known)}
    if not all(issubclass(kind, (Real, Decimal, *_BOOLEANS)) for kind in types):
        return series
    if any(issubclass(kind, _BOOLEANS) for kind in types) and all(value in (0, 1) for value in known):
        return series.map(bool, na_action="ignore").astype("boolean")
    return series.map(_float, na_action="ignore").astype(float)


def category_name(value: Any) -> str:
    """A value as a category or a class."""
    if isinstance(value, bytes):  # as from pandas.read_sas
        return value.decode()
    return number_text(_float(value)) if isinstance(value, float | np.floating) else str(value)


def _float(value: Any) -> float:
    return float(str(value) if isinstance(value, np.float32) else value)


def _as_fitted(series: "pd.Series[Any]", feature: Feature) -> Column:
    column = column_of(feature.name, series, feature.kind, feature.notation.zone)
    if feature.kind.ordered:
        was_widened = feature.notation.narrow and not column.notation.narrow
        return replace(column, values=unwidened(column.values)) if was_widened else column
    if feature.notation.literal == "number":
        return _renamed(column, [*map(_as_code, column.categories)])
    if column.notation.literal != "text" and (lost := feature.doubtful.intersection(column.categories)):
        raise RulewoodError(
            f"“{feature.name}” must hold text, as {listed(sorted(lost))} may stand for another category. "
            "Load it with dtype=str."
        )
    return column


def _as_code(text: str) -> str | None:
    """1, 1.0 and "1.0" are one category where the categories were numbers."""
    if not (text := text.strip()):
        return None
    try:
        return str(int(text)) if text.lstrip("-").isdigit() else number_text(float(text))
    except ValueError:
        return text


def _one_yes_one_no(column: Column) -> Column:
    """Yes, yes and TRUE become the commonest of them."""
    if column.levels is None or not 1 < len(column.levels) <= 20:
        return column
    if not (answers := aliases.yes_or_no(column.categories)):
        return column
    rarest_first = [column.categories[code] for code in column.commonest()[0][::-1]]
    chosen = {answers[word]: word for word in rarest_first}
    return _renamed(column, [chosen[answers[word]] for word in column.categories])


def _renamed(column: Column, names: Sequence[str | None]) -> Column:
    """With another name for each category, which may make some equal."""
    return _coded(column.name, names, column.values, column.notation)


def _coded(name: str, texts: Sequence[str | None], codes: Array, notation: Notation) -> Column:
    return Column.of_codes(name, pa.array(texts, pa.large_string()), codes, notation=notation)


def _check_names(frame: pd.DataFrame) -> None:
    if twice := [name for name, count in Counter(map(str, frame.columns.tolist())).items() if count > 1]:
        raise RulewoodError(f"Column names must differ: {listed(twice)}.")


def _is_narrow(series: "pd.Series[Any]") -> bool:
    return series.dtype.kind == "f" and getattr(series.dtype, "itemsize", 8) == 4


def _numbers(series: "pd.Series[Any]") -> Any:
    if series.dtype.kind in "mM":
        raise TypeError("it holds dates or durations")
    if _is_narrow(series):
        return as_meant(series.to_numpy(dtype=np.float32, na_value=np.nan))
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiub":
        return np.asarray(series.to_numpy(), dtype=float)
    return series.to_numpy(dtype=float, na_value=np.nan)


def _zone_of(series: "pd.Series[Any]") -> str | None:
    return getattr(pa.array(series[:0]).type, "tz", None)


def _seconds(series: "pd.Series[Any]", held: str, zone: str | None) -> Any:
    """The time on the clock, to the second."""
    if held in _NUMBERS and series.notna().any():
        raise TypeError("it holds numbers")
    moments = pd.to_datetime(series, format="ISO8601")
    if zone and moments.dt.tz:
        moments = moments.dt.tz_convert(zone)
    seconds = moments.dt.tz_localize(None).to_numpy().astype("datetime64[s]")
    return np.where(np.isnat(seconds), np.nan, seconds.astype(np.int64))


def _categories(name: str, series: "pd.Series[Any]", held: str) -> Column:
    if held == "string":
        return Column.of_text(name, pa.array(series, pa.large_string(), from_pandas=True))
    try:
        codes, distinct = pd.factorize(series)
    except TypeError:
        raise TypeError(f"Each argument must be a string, a number or a date, unlike in “{name}”.") from None
    narrow = getattr(getattr(distinct, "categories", distinct), "dtype", None) == np.float32
    values = list(np.asarray(distinct, np.float32) if narrow else distinct)
    held = pd.api.types.infer_dtype(values)
    notation = Notation(literal="boolean" if held == "boolean" else "number" if held in _NUMBERS else "text")
    try:
        return _coded(name, [*map(category_name, values)], codes, notation)
    except UnicodeDecodeError:
        raise RulewoodError(f"“{name}” holds bytes that are not UTF-8. Decode them first.") from None
