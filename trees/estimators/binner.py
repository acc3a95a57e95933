"""Binning as a scikit-learn transformer. docs/reference/binning.md has the settings."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, TransformerTags
from sklearn.utils.validation import check_is_fitted

from trees.core.base.errors import RulewoodError, unknown
from trees.core.binning import (
    BinParams,
    ChoiceParams,
    CrossParams,
    bin_table,
    choose_columns,
    count_bins,
    cuts_of,
    search_bins,
    transform,
)
from trees.core.data.features import Kind
from trees.core.data.table import Column
from trees.core.models.bins.apply import check_output
from trees.core.models.bins.model import Binning, Term
from trees.estimators import inputs
from trees.estimators.base import Exportable

_FIGURES = ("share", "events", "rate", "lift", "woe", "iv")


class Binner(OneToOneFeatureMixin, TransformerMixin, Exportable):
    """Bins every column against the target, and each pair in `crosses` together.

    Fitting sets `bins_` (the BinSet), `cuts_` (of numbers and dates), `iv_` (for two classes) and
    `scores_` (the IV, the gain or the variance explained, whichever the target has).
    """

    _model_name = "bins_"

    def __init__(
        self,
        method: str = "tree",
        *,
        criterion: str = "gini",
        max_bins: int = 6,
        min_share: float = 0.05,
        min_events: int = 0,
        enough_events: bool = False,
        monotonic: str = "none",
        significance: float | None = None,
        many_values: str = "judge",
        min_category_rows: int | None = None,
        cuts: Mapping[str, Iterable[Any]] | None = None,
        special: Mapping[str, Iterable[float]] | None = None,
        ordered: Mapping[str, Iterable[Any]] | None = None,
        direction: Mapping[str, str] | None = None,
        woe_sign: str = "events",
        event: Any = None,
        task: str = "auto",
        output: str = "woe",
        crosses: Iterable[tuple[str, str]] | None = None,
        max_cross_bins: int = 6,
    ) -> None:
        self.method = method
        self.criterion = criterion
        self.max_bins = max_bins
        self.min_share = min_share
        self.min_events = min_events
        self.enough_events = enough_events
        self.monotonic = monotonic
        self.significance = significance
        self.many_values = many_values
        self.min_category_rows = min_category_rows
        self.cuts = cuts
        self.special = special
        self.ordered = ordered
        self.direction = direction
        self.woe_sign = woe_sign
        self.event = event
        self.task = task
        self.output = output
        self.crosses = crosses
        self.max_cross_bins = max_cross_bins

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_output(self.output)
        values = {name: getattr(self, name) for name in BinParams.model_fields}
        params, table = BinParams.of(**values | {"cuts": self.cuts or {}}), inputs.for_fitting(self, X)
        chosen = inputs.selection_of(
            table, y, sample_weight, task=self.task, event=self.event, **inputs.column_roles(self)
        )
        self._searched = search_bins(chosen.sample, params).crossed(chosen.sample, self._pairs())
        self.bins_, self.notes_ = self._searched.bins, [*chosen.notes, *self._searched.notes]
        binnings, target = self._binnings(), self.bins_.target
        self.cuts_ = {b.title: _native_cuts(b) for b in self.bins_.binnings if b.feature.kind.ordered}
        self.scores_ = {name: bin_table(b, target).strength[1] for name, b in binnings.items()}
        self.iv_ = {name: self.scores_[name] for name, b in binnings.items() if b.woe is not None}
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Labels are categoricals whose categories are in the order of the bins."""
        binnings = self._binnings()
        table = inputs.for_predicting(self, X, self.bins_.used_features)
        binned = transform(self.bins_, table, "woe" if check_output(self.output) == "woe" else "index")
        columns = {column.name: self._native(column, binnings[column.name]) for column in binned}
        if not isinstance(X, pd.DataFrame):
            return pd.DataFrame(columns, copy=False)
        frame = pd.DataFrame(columns, index=X.index, copy=False)
        if hasattr(self, "feature_names_in_"):
            return frame
        return frame.set_axis([*inputs.labels_in(self, X), *self._cross_names()], axis=1)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The columns' own names, and then the crosses'."""
        return np.array([*super().get_feature_names_out(input_features), *self._cross_names()], object)

    def table(self, column: str, X: Any = None, y: Any = None, sample_weight: Any = None) -> pd.DataFrame:
        """One column's bin table, of the training rows or of those given."""
        binnings = self._binnings()
        if column not in binnings:
            raise unknown("column", str(column), binnings)
        binning, target = binnings[column], self.bins_.target
        counts = binning.counts
        if X is not None:
            rows = inputs.for_predicting(self, X, binning.used_features)
            counts = count_bins(binning, inputs.selection_of(rows, y, sample_weight, like=target).sample)
        elif y is not None:
            raise RulewoodError("Give X as well as y.")
        table = bin_table(binning, target, counts)
        figures = {name: values for name in _FIGURES if (values := getattr(table, name)) is not None}
        if target.is_numeric:
            figures["mean"] = figures.pop("rate")
        elif binning.woe is None:
            figures |= {
                f"share of {c}": s for c, s in zip(target.classes, counts.rates(target).T, strict=True)
            }
        return pd.DataFrame({"rows": counts.rows, **figures}, index=pd.Index(binning.labels, name=column))

    def noise_floors(self) -> dict[str, float]:
        """For each column, the score that this search gives about one column of pure noise in 1,000."""
        check_is_fitted(self, "bins_")
        return self._searched.floors

    def choose(self, X: Any, X_later: Any = None, **limits: Any) -> pd.DataFrame:
        """Which columns to keep, and why not the others. `X` has the training rows; PSI needs `X_later`."""
        floors, features = self.noise_floors(), self.bins_.used_features
        training = inputs.for_predicting(self, X, features)
        later = None if X_later is None else inputs.for_predicting(self, X_later, features)
        drops = choose_columns(self.bins_, floors, ChoiceParams.of(**limits), training, later)
        reasons = {drop.column: drop.words for drop in drops}
        rows = [(score, floors[n], n not in reasons, reasons.get(n, "")) for n, score in self.scores_.items()]
        frame = pd.DataFrame(rows, index=[*self.scores_], columns=["score", "floor", "chosen", "reason"])
        return frame.sort_values("score", ascending=False, kind="stable")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags = TransformerTags(preserves_dtype=[])  # `output` decides the type
        return tags

    def _binnings(self) -> dict[str, Term]:
        check_is_fitted(self, "bins_")
        return {one.title: one for one in self.bins_.decisions()}

    def _cross_names(self) -> list[str]:
        return [cross.title for cross in self.bins_.crosses]

    def _pairs(self) -> list[tuple[str, str, CrossParams]]:
        pairs, params = [*(self.crosses or ())], CrossParams.of(max_bins=self.max_cross_bins)
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise RulewoodError('crosses must be a list of pairs of columns, such as [("age", "income")].')
        return [(str(first), str(second), params) for first, second in pairs]

    def _native(self, column: Column, binning: Term) -> Any:
        if self.output == "woe":
            return column.values
        bins = column.values.astype(np.int64)
        return bins if self.output == "index" else pd.Categorical.from_codes(bins, pd.Index(binning.labels))


def _native_cuts(binning: Binning) -> list[Any]:
    cuts = cuts_of(binning)
    return [pd.Timestamp(int(cut), unit="s") for cut in cuts] if binning.feature.kind is Kind.DATE else cuts
