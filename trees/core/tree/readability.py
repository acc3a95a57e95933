"""What readability costs: each kind of tree beside some ensembles."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.data.folds import k_folds, shuffled
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.core.evaluation.metrics import Predictions, quality
from trees.core.tree.algorithms import ALGORITHMS
from trees.core.tree.boosting import boosted
from trees.core.tree.params import TreeParams
from trees.core.tree.report import trials
from trees.core.validation import Parts, k_fold_words


def compare(parts: Parts, seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    """Each with its default settings, and all on the same rows."""
    from trees.core.guide.ensembles import booster, forest  # scikit-learn takes a second to import

    if parts.validation is None and not parts.folds:
        folds = k_folds(shuffled(parts.training, seed), 5)
        parts = replace(parts, folds=folds, description=k_fold_words(folds))
    numeric = parts.training.target.is_numeric
    # From the plainest to the most elaborate.
    names = sorted(
        ALGORITHMS, key=lambda name: (ALGORITHMS[name].pruning != "none", not ALGORITHMS[name].multiway)
    )
    algorithms = {
        name: _(ALGORITHMS[name].title) for name in names if not (numeric and ALGORITHMS[name].multiway)
    }
    ensembles: dict[str, Callable[[Sample, int, Progress], Callable[[Table], Array]]] = {}
    if not numeric:
        ensembles[_("Boosted C5.0")] = boosted
    ensembles |= {_("Random forest"): forest, _("Gradient boosting"): booster}
    step, models = 1 / (len(algorithms) + len(ensembles)), list[dict[str, Any]]()

    def next_step(title: str) -> Progress:
        words = _("Fitting {algorithm}").format(algorithm=title)
        return part(progress, len(models) * step, (len(models) + 1) * step, words)

    for algorithm, title in algorithms.items():
        params = TreeParams.of(algorithm=algorithm, random_state=seed)
        outcomes, sizes = zip(*trials(parts, params, next_step(title)), strict=True)
        leaves = round(sum(sizes) / len(sizes))
        models.append({"name": title, "leaves": leaves, "figures": quality(*outcomes).figures})
    for title, fit in ensembles.items():
        own = next_step(title)
        scored = [
            Predictions.of_rows(fit(train, seed, own)(test.table), test) for train, test in parts.trials()
        ]
        models.append({"name": title, "leaves": None, "figures": quality(*scored).figures})
    return {"validated_on": parts.description, "models": models}
