"""What the explorer's views share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from trees.core.data.conditions import Condition
from trees.core.data.features import Feature
from trees.core.data.phrases import phrase, unsaid
from trees.core.data.sample import Counts
from trees.core.engine.tree_structure import Split
from trees.core.models.tree.model import Tree, conditions_of
from trees.core.tree.edit import TreeEditor
from trees.http import Request
from trees.models import Role
from trees.services.tree import editing
from trees.services.tree.fitting import validation_counts
from trees.views.pages import ModelPage

_LONGEST_CONDITION = 300  # characters


@dataclass
class NodePage:
    """One node of a tree's revision."""

    page: ModelPage[Tree]
    node: int

    @classmethod
    def of(cls, request: Request, pk: UUID, node: int, need: Role = Role.VIEWER) -> "NodePage":
        page = ModelPage.of(request, pk, Tree, need)
        if node >= page.content.shape.n_nodes:
            raise Http404
        return cls(page, node)

    @property
    def tree(self) -> Tree:
        return self.page.content

    @property
    def has_rows(self) -> bool:
        return self.page.revision.snapshot is not None

    @cached_property
    def samples(self) -> dict[str, Counts]:
        """The training rows and any validation rows, at every node, under their titles."""
        counted = {
            _("Training"): self.tree.counts,
            self.page.revision.provenance.title: validation_counts(self.page.revision.report),
        }
        return {title: counts for title, counts in counted.items() if counts}

    @cached_property
    def editor(self) -> TreeEditor:
        return editing.editor_of(self.page.revision)

    def render(self, template: str, **context: Any) -> HttpResponse:
        page, tree = self.page, self.tree
        common = {
            "page": page,
            "model": page.model,
            "revision": page.revision,
            "node": self.node,
            "target": tree.target,
            "is_leaf": tree.shape.is_leaf[self.node],
            "has_rows": self.has_rows,
            "may_edit": page.may_edit,
            "editable": page.may_edit and page.is_latest,
        }
        return render(page.request, f"tree/{template}.html", common | context)


def said(
    edge: Condition, feature: Feature, *, named: bool = False, most: int | None = None
) -> dict[str, str]:
    """A condition, and apart from it what else it takes that training never saw."""
    words = phrase(edge, feature, named=named, most=most)
    extra = unsaid(edge, feature)
    return {
        "text": words if len(words) <= _LONGEST_CONDITION else f"{words[:_LONGEST_CONDITION]}…",
        "also": extra and f"+ {extra}",
    }


def split_words(split: Split | None, feature: Feature) -> str:
    """A two-way split's first condition, or else how many branches there are."""
    if split and len(split.highs) > 2:
        return _("{count} branches").format(count=len(split.highs))
    return said(conditions_of(split, feature)[0], feature)["text"] if split else ""


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 10 else default
