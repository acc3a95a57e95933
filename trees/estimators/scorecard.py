"""A scorecard as a scikit-learn estimator. docs/reference/binning.md has the settings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import pandas as pd
from sklearn.base import ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from trees.core.base.errors import RulewoodError
from trees.core.data.conditions import Condition
from trees.core.data.table import Array, Table
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard import model
from trees.core.rulesets.cut_off import points_column, up_to
from trees.core.scorecard.classic import classic_card
from trees.core.scorecard.fit import find_card
from trees.core.scorecard.params import CardParams, ClassicParams
from trees.core.scorecard.points import check_target
from trees.core.scoring import score
from trees.estimators import inputs
from trees.estimators.binner import Binner
from trees.estimators.guides import Guided


class Scorecard(ClassifierMixin, Guided):
    """Whole points for each bin of a few columns. Higher is safer.

    With a `binner` it is made the classic way, by logistic regression on WoE. Fitting sets `table_`,
    `scorecard_` and `notes_`, and then also `coefficients_` and `steps_`.
    """

    _model_name = "scorecard_"

    def __init__(
        self,
        max_columns: int = 15,
        base_points: float = 600,
        base_odds: float = 50,
        pdo: float = 20,
        *,
        interactions: bool = True,
        guide: Any = None,
        binner: Binner | None = None,
        selection: str = "stepwise",
        enter: float = 0.05,
        leave: float = 0.05,
        forced: Iterable[str] = (),
        barred: Iterable[str] = (),
        event: Any = None,
        special: Mapping[str, Iterable[float]] | None = None,
        ordered: Mapping[str, Iterable[Any]] | None = None,
        direction: Mapping[str, str] | None = None,
        random_state: int = 0,
    ) -> None:
        self.max_columns = max_columns
        self.base_points = base_points
        self.base_odds = base_odds
        self.pdo = pdo
        self.interactions = interactions
        self.guide = guide
        self.binner = binner
        self.selection = selection
        self.enter = enter
        self.leave = leave
        self.forced = forced
        self.barred = barred
        self.event = event
        self.special = special
        self.ordered = ordered
        self.direction = direction
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        params = self._params()
        roles = {"event": self.event, **inputs.column_roles(self)}
        table = inputs.for_fitting(self, X)
        chosen = inputs.selection_of(table, y, sample_weight, **roles)
        check_target(chosen.sample)
        if self.binner is not None and self.guide is not None:
            raise RulewoodError("The classic way follows no guide. Give a `binner` or a `guide`, not both.")
        chosen = self._guided(chosen, table, X, y)
        if isinstance(params, ClassicParams):
            given = {name: role for name, role in roles.items() if role is not None}
            self.binner_ = clone(self.binner).set_params(**given).fit(X, y, sample_weight)
            sample = replace(chosen.sample, target=self.binner_.bins_.target)
            found = classic_card(self.binner_.bins_, sample, params)
            self.coefficients_ = _coefficients(found.card)
            steps = [(step.term, step.words, step.p_value) for step in found.steps]
            self.steps_ = pd.DataFrame(steps, columns=["column", "step", "p_value"])
        else:
            found = find_card(chosen.sample, params)
        self.scorecard_, self.notes_ = found.card, [*chosen.notes, *found.notes]
        self.classes_, self.table_ = inputs.classes_of(y, chosen), _table(found.card)
        return self

    def points(self, X: Any) -> Array:
        """Each row's total."""
        rows = self._rows(X)
        return self.scorecard_.totals(rows)

    def predict_proba(self, X: Any) -> Array:
        points = self.points(X)
        return self.scorecard_.probabilities(points)

    def predict(self, X: Any) -> Array:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def reasons(self, X: Any) -> pd.DataFrame:
        """The three terms on which each row lost most points. A row that lost on fewer has blanks."""
        rows = self._rows(X)
        reasons = score(self.scorecard_, rows).results.to_pandas().iloc[:, -model.REASONS :]
        return reasons.set_axis(X.index) if isinstance(X, pd.DataFrame) else reasons

    def rule_set(
        self,
        X: Any,
        y: Any,
        cut_off: float,
        rules: Iterable[Iterable[Condition]] = (),
        sample_weight: Any = None,
    ) -> RuleSet:
        """Declines by the `rules`, such as a policy's, and then if the points are at most `cut_off`.

        It is counted on these rows. The rules may test the points too, as the column "points".
        """
        check_is_fitted(self, "scorecard_")
        table = inputs.for_fitting(clone(self), X)
        points = points_column(self.scorecard_, table)
        roles = {"event": self.event, **inputs.column_roles(self)}
        sample = inputs.selection_of(Table.of([points, *table]), y, sample_weight, **roles).sample
        declining = [*rules, [up_to(points.name, cut_off)]]
        return RuleSet.of(sample, declining, (*["decline"] * len(declining), "accept"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _params(self) -> CardParams | ClassicParams:
        """A setting of the other way is refused, as it would change nothing."""
        automatic, classic = (
            kind.of(**{name: getattr(self, name) for name in kind.model_fields})
            for kind in (CardParams, ClassicParams)
        )
        own, other = (automatic, classic) if self.binner is None else (classic, automatic)
        # Tools such as a grid search set `random_state` on whatever has one.
        unused = other.model_dump(exclude_defaults=True, exclude={*type(own).model_fields, "random_state"})
        if unused:
            way = (
                "classic way: give a `binner` too"
                if self.binner is None
                else "automatic way: give no `binner`"
            )
            raise RulewoodError(f"`{next(iter(unused))}` belongs to the {way}.")
        return own

    def _rows(self, X: Any) -> Table:
        check_is_fitted(self, "scorecard_")
        return inputs.for_predicting(self, X, self.scorecard_.used_features)


def _table(card: model.Scorecard) -> pd.DataFrame:
    def of_term(term: model.Term) -> dict[str, Any]:
        counts, head = (
            term.counts,
            {"column": term.title, "bin": term.labels, "points": card.points[term.title]},
        )
        return head | {"rows": counts.rows, "rate": counts.rate(card.target), "woe": term.woe}

    return pd.concat([pd.DataFrame(of_term(term)) for term in card.terms], ignore_index=True)


def _coefficients(card: model.Scorecard) -> pd.DataFrame:
    assert card.regression is not None
    named = [("intercept", card.regression.intercept), *card.regression.coefficients.items()]
    figures = pd.DataFrame(
        [(one.value, one.error, one.p_value, one.vif) for _name, one in named],
        index=[name for name, _one in named],
        columns=["coefficient", "std_error", "p_value", "vif"],
    )
    return figures.assign(wrong_sign=[False, *map(card.has_wrong_sign, card.terms)])
