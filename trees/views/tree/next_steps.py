"""What to try when a tree has no split."""

from collections.abc import Iterator
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from trees.core.models.tree.model import Tree
from trees.core.tree.algorithms import ALGORITHMS
from trees.core.tree.params import TreeParams
from trees.services.tree.fitting import recommended
from trees.views.pages import ModelPage

_LIMITS = ("min_samples_leaf", "min_samples_split", "min_gain", "ccp_alpha", "validate_splits")


def next_steps(page: ModelPage[Tree]) -> Iterator[tuple[str, str, str]]:
    """Each a link, its words, and what it may bring."""
    model, tree = page.model, page.content
    if tree.shape.n_nodes > 1 or page.revision.snapshot is None:
        return
    table, here = page.revision.snapshot.dataset_id, model.get_absolute_url()
    if tree.impurity[0] == 0:
        if page.may_edit:
            why = _("A tree needs rows whose answers differ.")
            yield reverse("roles", args=[table]), _("Choose another target"), why
        return
    if page.may_edit and not page.revision.report.get("edited"):
        for settings, words, why in _other_fits(page):
            yield reverse("fit", args=[table], query={"model": model.pk, **settings}), words, why
    if page.may_edit and page.is_latest:
        yield f"{here}?panel=edit", _("Split it by hand"), _("Start from any column’s best split.")
    why = _("One that matters may be left out, or not derived yet.")
    yield reverse("table", args=[table]), _("Screen the columns"), why


def _other_fits(page: ModelPage[Tree]) -> Iterator[tuple[dict[str, Any], str, str]]:
    assert page.revision.snapshot
    params, usual = TreeParams.of(**page.revision.setup["params"]), recommended(page.revision.snapshot)
    if any(getattr(params, name) for name in _LIMITS):
        why = _("They may have allowed no split.")
        yield {"algorithm": params.algorithm}, _("Fit again without your limits"), why
    for name in dict.fromkeys([params.method.instead, usual.algorithm]):
        if name and name != params.algorithm:
            words = _("Try {algorithm}").format(algorithm=_(ALGORITHMS[name].title))
            yield {"algorithm": name}, words, _(ALGORITHMS[name].about)
    if params.pruning != "none":
        shallow = {"algorithm": "cart", "prune": "none", "max_depth": 2, "min_samples_leaf": "5%"}
        why = _("The best splits there are. Believe only those that the validation rows repeat.")
        yield shallow, _("Grow two levels without pruning"), why
