"""From outcomes at a tree's leaves to the few rules that give every possible row the same."""

from collections import Counter
from collections.abc import Mapping, Sequence

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.conditions import Conjunction
from trees.core.data.stakes import matching, outcome_key
from trees.core.models.tree.model import Leaves, Tree


def with_given(outcomes: Sequence[str], given: Mapping[int, str]) -> list[str]:
    """The outcomes of the leaves, of which `given` replaces some by their rule numbers."""
    if strangers := [number for number in given if not 1 <= number <= len(outcomes)]:
        raise RulewoodError(_("There is no rule {number}.").format(number=strangers[0]))
    found = [given.get(number, outcome).strip() for number, outcome in enumerate(outcomes, 1)]
    if "" in found:
        raise RulewoodError(_("Rule {number} has no outcome.").format(number=found.index("") + 1))
    return found


def rules_for(
    tree: Tree, outcomes: Sequence[str], usual: str = "accept"
) -> tuple[list[tuple[Conjunction, str]], str]:
    """Rules with their outcomes, and the default: `usual` if a leaf has it, else the outcome of most rows.

    A node whose leaves all agree is one rule. Words that mean the same are spelled as the first of them.
    """
    spelled = {outcome_key(outcome): outcome for outcome in reversed(outcomes)}
    outcomes, leaves = [spelled[outcome_key(outcome)] for outcome in outcomes], Leaves(tree)
    rows = Counter[str]()
    for outcome, count in zip(outcomes, leaves.counts.rows.tolist(), strict=True):
        rows[outcome] += count
    default = matching(usual, rows) or rows.most_common(1)[0][0]
    agreed: dict[int, str | None] = dict(zip(leaves.nodes.tolist(), outcomes, strict=True))
    for node in reversed(range(tree.shape.n_nodes)):
        if below := {agreed[child] for child in tree.shape.children(node)}:
            agreed[node] = below.pop() if len(below) == 1 else None
    parents = tree.shape.parents
    tops = ((path, agreed[node]) for node, path in tree.paths() if node and agreed[parents[node]] is None)
    return [(path, outcome) for path, outcome in tops if outcome not in (None, default)], default
