"""A tree with the evidence of how good it is, as the app and the commands report it."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.data.provenance import Act, Provenance
from trees.core.data.sample import Counts, Sample
from trees.core.engine.tree_structure import counted_up
from trees.core.evaluation.metrics import Predictions, Quality, quality
from trees.core.models.tree.model import Tree
from trees.core.tree.edit import TreeEditor
from trees.core.tree.fit import learn
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams
from trees.core.tree.prune.crossval import PruningCurve
from trees.core.validation import Parts


@dataclass(frozen=True, eq=False)
class TreeReport:
    tree: Tree
    training: Quality
    validation: Quality | None
    validation_counts: Counts | None  # at each node; k-fold validation has none
    validated_on: str
    provenance: Provenance
    curve: PruningCurve | None
    notes: list[str]

    def report(self) -> dict[str, Any]:
        """All but the tree, as JSON."""
        counts = self.validation_counts
        plain = {name: getattr(self, name) for name in ("validated_on", "notes")}
        nested = {"training": self.training, "validation": self.validation, "curve": self.curve}
        plain["validation_counts"] = counts and counts.to_json()
        return plain | {name: value and asdict(value) for name, value in nested.items()}


def fit_and_report(parts: Parts, params: TreeParams, progress: Progress = silent) -> TreeReport:
    pruning_rows, step = _pruning_rows(parts, params), 1 / (1 + len(parts.folds))
    learned = learn(parts.training, params, pruning_rows=pruning_rows, progress=part(progress, 0, step))
    notes = [*parts.notes, *learned.notes]
    grown_on = parts.training if learned.rows is None else parts.training.take(learned.rows)
    found = _measured(learned.tree, Predictions.of_tree(learned.tree, grown_on), parts, notes)
    if parts.folds:
        tested = [outcome for outcome, _leaves in trials(parts, params, part(progress, step, 1))]
        found = replace(found, validation=quality(*tested))
    provenance = found.provenance.plus(("pruning", "training" if pruning_rows is None else "validation"))
    return replace(found, provenance=provenance, curve=learned.curve)


def learner_of(parts: Parts, params: TreeParams) -> Learner:
    """The learner that `fit_and_report` used."""
    return Learner.prepare(parts.training, params, _pruning_rows(parts, params))


def report_on_edit(
    editor: TreeEditor, parts: Parts, before: Provenance, act: Act | None = "editing"
) -> TreeReport:
    """Without an `act`, the edit looked at no answers."""
    tree, notes = editor.tree, list(parts.notes)
    if parts.folds:
        notes.append(
            _("Edited by hand. Cross-validation tests a way of fitting, so it cannot test this tree.")
        )
    found = _measured(
        tree, Predictions(tree.values, tree.answers, editor.ends, editor.learner.sample), parts, notes
    )
    after = replace(before, tested=parts.validation is not None)
    return replace(found, provenance=after.by_hand(act) if act else after)


def _pruning_rows(parts: Parts, params: TreeParams) -> Sample | None:
    if not (parts.named and params.needs_pruning_rows):
        return None
    # If the named rows are gone, no training rows may be held back in their place.
    return parts.validation or parts.training.take(parts.training_rows[:0])


def _measured(tree: Tree, training: Predictions, parts: Parts, notes: list[str]) -> TreeReport:
    tested = parts.validation and Predictions.of_tree(tree, parts.validation)
    return TreeReport(
        tree,
        training=quality(training),
        validation=quality(tested) if tested else None,
        validation_counts=counted_up(tree.shape, tested.counts, tree.target) if tested else None,
        validated_on=parts.description,
        provenance=parts.provenance,
        curve=None,
        notes=notes,
    )


def trials(parts: Parts, params: TreeParams, progress: Progress) -> list[tuple[Predictions, int]]:
    """Each trial's predictions on its test rows, with its number of leaves. Pruning is redone in each."""
    found: list[tuple[Predictions, int]] = []
    count = len(parts.folds) or 1
    for i, (train, test) in enumerate(parts.trials()):
        own = part(
            progress,
            i / count,
            (i + 1) / count,
            _("Validating, fold {number} of {count}").format(number=i + 1, count=count),
        )
        tree = learn(train, params, progress=own).tree
        found.append((Predictions.of_tree(tree, test), tree.n_leaves))
    return found
