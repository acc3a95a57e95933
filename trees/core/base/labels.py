"""How the values of settings are shown to people."""

from trees.core.base.i18n import _

LABELS = {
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
    "ordered": "Ordered",
    "mdl": "MDL",
    "chimerge": "ChiMerge",
    "judge": "Test against chance",
    "non_events": "Non-events",
    "woe": "WoE",
    "auto_turn": "Automatic, may turn",
}


def label(value: str) -> str:
    return _(LABELS.get(value, value.replace("_", " ").capitalize()))
