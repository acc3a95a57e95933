"""The settings of a tree, shared by the form, the commands and the estimators."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.settings import Settings

Algorithm = Literal["cart", "c45", "id3", "guided"]
Criterion = Literal["gini", "entropy", "gain_ratio", "error"]
Pruning = Literal["auto", "none", "cost_complexity", "pessimistic", "reduced_error", "depth_cv"]
Scoring = Literal["accuracy", "brier", "log_loss", "squared_error"]

# How the values of settings are shown to people.
LABELS = {
    "cart": "CART",
    "c45": "C4.5",
    "id3": "ID3",
    "guided": "Guided",
    "gini": "Gini",
    "auto": "Automatic",
    "cost_complexity": "Cost-complexity",
    "reduced_error": "Reduced-error",
    "depth_cv": "Depth by cross-validation",
    "error": "Classification error",
    "brier": "Brier score",
    "one_se": "Smallest within one standard error",
    "native": "Let the tree place them",
    "drop": "Leave the row out",
    "commonest": "Use the commonest value",
    "classification": "Classes",
    "regression": "A number",
    "kfold": "K-fold cross-validation",
    "column": "By the date or sample column",
    "table": "A second table",
    "mdl": "MDL",
}


def label(value: str) -> str:
    return _(LABELS.get(value, value.replace("_", " ").capitalize()))


class TreeParams(Settings):
    algorithm: Algorithm = Field("cart", title="Algorithm", description="How the tree is grown.")
    prune: Pruning = Field(
        "auto",
        title="Pruning",
        description="Automatic is cross-validated cost-complexity for CART and guided, pessimistic for C4.5, "
        "and none for ID3.",
    )
    criterion: Criterion | None = Field(
        None,
        title="Criterion",
        description="What a split is judged by. CART uses Gini, ID3 entropy, and C4.5 gain ratio.",
    )
    max_depth: int | None = Field(
        None, ge=1, title="Maximum depth", description="The most splits on any path."
    )
    max_leaf_nodes: int | None = Field(
        None, ge=2, title="Maximum leaves", description="The best splits are made first."
    )
    min_samples_leaf: float | None = Field(
        None, gt=0, title="Minimum rows in a leaf", description="A count, or below 1 a share of all rows."
    )
    min_samples_split: float | None = Field(
        None, gt=0, title="Minimum rows to split", description="A count, or below 1 a share of all rows."
    )
    min_gain: float = Field(
        0, ge=0, title="Minimum gain", description="A split must lower its node's impurity by this much."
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
    class_weight: Literal["balanced"] | dict[str, PositiveFloat] | None = Field(
        None,
        title="Class weights",
        description="“balanced”, or pairs such as bad=5. They steer splits and answers, but change no rate.",
    )
    ccp_alpha: float | None = Field(
        None, ge=0, title="Alpha", description="The price of a leaf. By default cross-validation chooses it."
    )
    cv: int = Field(5, ge=2, le=100, title="Pruning folds", description="Folds for choosing alpha or depth.")
    cv_rule: Literal["best", "one_se"] = Field(
        "best", title="Size to choose", description="The best-scoring size, or the smallest nearly as good."
    )
    scoring: Scoring | None = Field(
        None,
        title="Pruning score",
        description="What cross-validation judges: log loss for alpha and accuracy for depth, by default.",
    )
    confidence: float = Field(
        0.25, gt=0, le=0.5, title="Confidence", description="For pessimistic pruning. Lower prunes more."
    )
    subtree_raising: bool = Field(
        True, title="Subtree raising", description="Let C4.5 replace a node with its heaviest branch."
    )
    prune_ties: bool = Field(
        False, title="Prune on ties", description="Reduced-error pruning also cuts when accuracy stays level."
    )
    pruning_share: float = Field(
        0.3,
        gt=0,
        lt=1,
        title="Share held back to prune",
        description="Of the training rows, when pruning needs validation rows and none are named.",
    )
    random_state: int = Field(0, ge=0, lt=2**32, title="Seed", description="For folds and random cuts.")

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
    def pruning(self) -> Pruning:
        """The pruning that `prune` stands for."""
        if self.prune != "auto":
            return self.prune
        if self.ccp_alpha is not None or self.algorithm in ("cart", "guided"):
            return "cost_complexity"
        return "pessimistic" if self.algorithm == "c45" else "none"

    @property
    def needs_pruning_rows(self) -> bool:
        return self.validate_splits or self.prune == "reduced_error"


class Validation(Settings):
    validation: Literal["auto", "none", "holdout", "kfold", "column", "table"] = Field(
        "auto",
        title="Validation",
        description="Which rows test the model. Automatic uses the date or sample column if there is one, "
        "else a stratified holdout; tiny tables use all their rows.",
    )
    holdout: float = Field(
        0.3, gt=0, lt=1, title="Share to validate on", description="For a holdout, or the latest dates."
    )
    folds: int = Field(5, ge=2, le=100, title="Validation folds", description="For k-fold validation.")
    training_label: str | None = Field(
        None,
        title="Training label",
        description="The sample column's value for training rows. “train” and the like are recognised.",
    )
    split_seed: int = Field(
        0, ge=0, lt=2**32, title="Split seed", description="For the holdout or the folds."
    )
