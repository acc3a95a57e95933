"""Pruning by accuracy (or squared error) on rows that the tree was not grown on."""

from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.engine.grow import Grown
from trees.core.tree.prune.losses import bottom_up, falls, node_losses


def while_improving(grown: Grown, validation: Sample) -> Grown:
    """Pre-pruning. A split's worth depends only on its own node, so it can be judged after growing."""
    losses, noise = _losses(grown, validation)
    return grown.pruned(falls(grown.shape, losses) > noise)


def reduced_error(grown: Grown, validation: Sample, *, on_ties: bool) -> Grown:
    losses, noise = _losses(grown, validation)
    return grown.pruned(bottom_up(grown.shape, losses, noise if on_ties else -noise))


def _losses(grown: Grown, validation: Sample) -> tuple[Array, float]:
    losses = node_losses(grown, validation, "accuracy")
    return losses, 1e-12 * (losses.max() or 1.0)
