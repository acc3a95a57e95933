"""The settings of a tree, shared by the form, the commands and the estimators."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.settings import ROWS_OR_SHARE, SHARE, Settings
from trees.core.tree.algorithms import ALGORITHMS, Algorithm, Criterion, Pruning

Scoring = Literal["accuracy", "brier", "log_loss", "squared_error"]
_OF_ONE_ALGORITHM = dict.fromkeys(("alpha_split", "alpha_merge", "bonferroni", "intervals"), "chaid")
_OF_ONE_ALGORITHM |= dict.fromkeys(("winnow", "global_pruning"), "c50")


class TreeParams(Settings):
    choice_titles = {name: algorithm.title for name, algorithm in ALGORITHMS.items()}

    algorithm: Literal[*ALGORITHMS] = Field(  # type: ignore[valid-type]
        "cart", title="Algorithm", description="How the tree is grown."
    )
    prune: Pruning = Field(
        "auto",
        title="Pruning",
        description="Automatic is cross-validated cost-complexity for CART, pessimistic for C4.5 and C5.0, "
        "and none for the others.",
    )
    criterion: Criterion | None = Field(
        None,
        title="Criterion",
        description="What a split is judged by. CART uses Gini, ID3 entropy, and C4.5 gain ratio.",
    )
    max_depth: int | None = Field(
        None,
        ge=1,
        title="Maximum depth",
        description="The number of splits on the longest path. For CHAID it is 3 unless set.",
    )
    max_leaf_nodes: int | None = Field(
        None, ge=2, title="Maximum leaves", description="The best splits are made first."
    )
    min_samples_leaf: Annotated[float | None, ROWS_OR_SHARE] = Field(
        None,
        gt=0,
        title="Minimum rows in a leaf",
        description="A count, or a share of all rows. For CHAID it is 50, or 5% of a small table.",
    )
    min_samples_split: Annotated[float | None, ROWS_OR_SHARE] = Field(
        None, gt=0, title="Minimum rows to split", description="A count, or a share of all rows."
    )
    min_gain: float = Field(
        0, ge=0, title="Minimum gain", description="A split must lower its node's impurity by this much."
    )
    alpha_split: float = Field(
        0.05,
        gt=0,
        le=1,
        title="Significance level for splitting",
        description="CHAID splits a node if its best column’s adjusted p-value is at most this.",
    )
    alpha_merge: float = Field(
        0.05,
        gt=0,
        le=1,
        title="Significance level for merging",
        description="CHAID merges two categories if the p-value of their difference is above this.",
    )
    bonferroni: bool = Field(
        True,
        title="Bonferroni adjustment",
        description="Multiply a column’s p-value by the ways in which its categories could have been merged.",
    )
    intervals: int = Field(
        10,
        ge=2,
        le=64,
        title="Intervals for numeric columns",
        description="CHAID first cuts each number or date into this many, with about as many rows in each.",
    )
    winnow: bool = Field(
        False,
        title="Winnow the columns",
        description="C5.0 first leaves out those that a trial tree on half the rows has no use for.",
    )
    validate_splits: bool = Field(
        False,
        title="Split only if validation accuracy rises",
        description="Pre-pruning: each split must improve the answers for rows it was not grown on.",
    )
    splitter: Literal["best", "random"] = Field(
        "best", title="Splitter", description="Random tries one seeded cut in each column instead of all."
    )
    missing: Literal["native", "drop", "commonest"] = Field(
        "native", title="Blanks", description="What to do with a training row that has a blank."
    )
    many_values: Literal["auto", "judge", "keep"] = Field(
        "auto",
        title="Columns with many values",
        description="A tested column is left out unless it says more than chance would. Automatic tests for "
        "guided trees and for CART with its own pruning.",
    )
    class_weight: Literal["balanced"] | dict[str, PositiveFloat] | None = Field(
        None,
        title="Class weights",
        description="“balanced”, or pairs such as bad=5. They steer splits and answers, but change no rate.",
    )
    costs: dict[str, PositiveFloat] | None = Field(
        None,
        title="Misclassification costs",
        description="Such as bad:good=5, where calling a bad row good costs 5. Other mistakes cost 1.",
    )
    ccp_alpha: float | None = Field(
        None,
        ge=0,
        title="Cost-complexity alpha",
        description="The price of a leaf. By default cross-validation chooses it.",
    )
    cv: int = Field(5, ge=2, le=100, title="Pruning folds", description="Folds for choosing alpha or depth.")
    cv_rule: Literal["best", "one_se"] = Field(
        "best",
        title="Subtree selection",
        description="The best-scoring size, or the smallest nearly as good.",
    )
    scoring: Scoring | None = Field(
        None,
        title="Pruning score",
        description="What cross-validation judges: log loss for alpha and accuracy for depth, by default.",
    )
    confidence: Annotated[float, SHARE] = Field(
        0.25,
        gt=0,
        le=0.5,
        title="Confidence factor",
        description="For pessimistic pruning. Lower prunes more.",
    )
    subtree_raising: bool = Field(
        True, title="Subtree raising", description="Let pruning replace a node with its heaviest branch."
    )
    global_pruning: bool = Field(
        True,
        title="Global pruning",
        description="C5.0 then cuts further, while the training error stays within one standard error.",
    )
    prune_ties: bool = Field(
        False, title="Prune on ties", description="Reduced-error pruning also cuts when accuracy stays level."
    )
    pruning_share: Annotated[float, SHARE] = Field(
        0.3,
        gt=0,
        lt=1,
        title="Pruning share",
        description="Of the training rows, when pruning needs validation rows and none are named.",
    )
    random_state: int = Field(
        0, ge=0, lt=2**32, title="Random seed", description="For folds and random cuts."
    )

    @field_validator("min_samples_leaf", "min_samples_split")
    @classmethod
    def _count_or_share(cls, size: float | None) -> float | None:
        if size is not None and size > 1 and size != int(size):
            raise ValueError(_("Give a whole number of rows, or a share below 1"))
        return size

    @model_validator(mode="after")
    def _alpha_needs_its_pruning(self) -> Self:
        if self.ccp_alpha and self.prune not in ("auto", "cost_complexity"):
            raise RulewoodError(
                _("Alpha applies only to cost-complexity pruning. Choose that, or clear alpha.")
            )
        return self

    @property
    def method(self) -> Algorithm:
        return ALGORITHMS[self.algorithm]

    @property
    def pruning(self) -> Pruning:
        """The pruning that `prune` stands for."""
        if self.prune != "auto":
            return self.prune
        return self.method.pruning if self.ccp_alpha is None else "cost_complexity"

    @property
    def needs_pruning_rows(self) -> bool:
        return self.validate_splits or self.prune == "reduced_error"

    @property
    def unused(self) -> list[str]:
        """The settings that have no effect with this algorithm and this pruning."""
        method, pruning = self.method, self.pruning
        applies = {
            "criterion min_gain splitter": not method.by_tests,
            "alpha_split alpha_merge bonferroni intervals": method.by_tests,
            "winnow": method.grouping,
            "ccp_alpha": pruning == "cost_complexity",
            "pruning_share": self.needs_pruning_rows,
            "cv cv_rule scoring": pruning in ("cost_complexity", "depth_cv"),
            "confidence": pruning == "pessimistic",
            "subtree_raising": pruning == "pessimistic" and method.quinlan,
            "global_pruning": pruning == "pessimistic" and method.grouping,
            "prune_ties": pruning == "reduced_error",
        }
        return [name for names, used in applies.items() if not used for name in names.split()]

    def check_used(self) -> None:
        """Refuse a setting of another algorithm. Unused ones of a pruning are let be, as grids mix them."""
        for name, algorithm in _OF_ONE_ALGORITHM.items():
            if self.algorithm != algorithm and getattr(self, name) != type(self).model_fields[name].default:
                message = _("{name} is a setting of the algorithm {algorithm}, and does nothing for {other}.")
                raise RulewoodError(message.format(name=name, algorithm=algorithm, other=self.algorithm))

    def without_unused(self) -> Self:
        return self.replace(**{name: type(self).model_fields[name].default for name in self.unused})
