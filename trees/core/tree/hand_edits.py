"""Edits of a tree that need none of its rows."""

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.models.tree.model import Tree

_NAME_LENGTH = 80


def all_but(tree: Tree, node: int) -> Array:
    """The splits that are kept when a node becomes a leaf."""
    if tree.shape.is_leaf[node]:
        raise RulewoodError(_("This node is a leaf already."))
    return np.arange(tree.shape.n_nodes) != node


def named(tree: Tree, leaf: int, name: str) -> Tree:
    if len(name) > _NAME_LENGTH or not name.isprintable():
        raise RulewoodError(_("A name is one line of at most {most} characters.").format(most=_NAME_LENGTH))
    if not tree.shape.is_leaf[leaf]:
        raise RulewoodError(_("Only a leaf can have a name."))
    return tree.named(leaf, name)
