"""A tree's soft cuts, worked out from its rows when they are asked for. They are never stored."""

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.models.tree.model import Tree
from trees.core.tree.soft_cuts import SoftCuts
from trees.models import Revision
from trees.services.library.source import Source
from trees.services.tree.editing import editor_of

_BYTES_A_NODE = 200  # with the tree that it keeps alive


def can_soften(revision: Revision) -> bool:
    """Whether it has rows, and a cut on a number or a date."""
    if revision.model.kind != Tree.kind or revision.snapshot_id is None:
        return False
    return any(feature.kind.ordered for feature in storage.content_of(revision, Tree).used_features)


def soft_cuts(revision: Revision) -> SoftCuts:
    if revision.model.kind != Tree.kind:
        raise RulewoodError(_("Only a tree has soft cuts."))

    def make() -> SoftCuts:
        editor = editor_of(revision)
        return SoftCuts.of(editor.tree, editor.learner.sample)

    key = "soft cuts", revision.file.name, Source.of(revision).key
    return storage.kept(key, make, lambda soft: _BYTES_A_NODE * soft.tree.shape.n_nodes)


def borderline(revision: Revision) -> Array:
    """Each node's share of training rows that lie in a band."""
    return storage.kept(
        ("borderline", revision.file.name, Source.of(revision).key),
        lambda: soft_cuts(revision).borderline(editor_of(revision).learner.sample.table),
        lambda shares: shares.nbytes,
    )
