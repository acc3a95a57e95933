"""A DataFrame as a Table. Its dtypes are taken as they are; nothing is guessed or dropped."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.formatting import number_text
from trees.core.base.threads import in_parallel
from trees.core.data.table import BLANK_CODE, Column, Feature, Kind, Notation, Table

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"datetime", "datetime64", "date"}


def table_of(frame: pd.DataFrame) -> Table:
    _check_names(frame)
    cells = len(frame) * min(10, frame.shape[1])  # numbers need no work, so a wide frame is no larger a job
    columns = in_parallel(lambda item: column_of(str(item[0]), item[1]), list(frame.items()), cells)
    return Table(tuple(columns), len(frame))


def table_like(frame: pd.DataFrame, features: Iterable[Feature]) -> Table:
    """A model's columns, found by name and read as the model's types."""
    _check_names(frame)
    labels = {str(label): label for label in frame.columns}
    features = list(features)
    if missing := [feature.name for feature in features if feature.name not in labels]:
        raise RulewoodError(f"The model needs columns that are not there: {listed(missing)}.")
    columns = (column_of(f.name, _as_fitted(frame[labels[f.name]], f), f.kind) for f in features)
    return Table(tuple(columns), len(frame))


def column_of(name: str, series: "pd.Series[Any]", kind: Kind | None = None) -> Column:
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
        values = _seconds(series, held) if kind is Kind.DATE else _numbers(series)
    except (TypeError, ValueError) as error:
        raise RulewoodError(f"“{name}” must hold {kind}s: {error}") from None
    if np.isinf(values).any():
        raise RulewoodError(f"“{name}” holds infinity. Replace it with a number or a blank.")
    return Column(name, kind, values)


def _as_fitted(series: "pd.Series[Any]", feature: Feature) -> "pd.Series[Any]":
    """Booleans come back from a database, or from beside a blank, as 0 and 1."""
    if feature.notation.literal == "boolean" and series.dropna().isin([0, 1]).all():
        return series.astype("boolean")
    return series


def _check_names(frame: pd.DataFrame) -> None:
    names = frame.columns.map(str)
    if names.has_duplicates:
        raise RulewoodError(f"Column names must differ: {listed(names[names.duplicated()].unique())}.")


def _numbers(series: "pd.Series[Any]") -> Any:
    if series.dtype.kind in "mM":
        raise TypeError("it holds dates or durations")
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiub":
        return np.asarray(series.to_numpy(), dtype=float)
    return series.to_numpy(dtype=float, na_value=np.nan)


def _seconds(series: "pd.Series[Any]", held: str) -> Any:
    """The time on the clock, to the second; a zone is dropped, not converted."""
    if held in _NUMBERS and series.notna().any():
        raise TypeError("it holds numbers")
    moments = pd.to_datetime(series, format="ISO8601").dt.tz_localize(None)
    seconds = moments.to_numpy().astype("datetime64[s]")
    return np.where(np.isnat(seconds), np.nan, seconds.astype(np.int64))


def _categories(name: str, series: "pd.Series[Any]", held: str) -> Column:
    if held == "string":
        return Column.of_text(name, pa.array(series, pa.large_string(), from_pandas=True))
    try:
        codes, distinct = pd.factorize(series)
    except TypeError:
        raise TypeError(f"Each argument must be a string, a number or a date, unlike in “{name}”.") from None
    values = list(distinct)
    held = pd.api.types.infer_dtype(values)
    notation = Notation(literal="boolean" if held == "boolean" else "number" if held in _NUMBERS else "text")
    texts = [number_text(float(v)) if isinstance(v, float | np.floating) else str(v) for v in values]
    named = Column.of_text(name, pa.array(texts, pa.large_string()), notation=notation)
    return replace(named, values=np.append(named.values, np.int32(BLANK_CODE))[codes])
