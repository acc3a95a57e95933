"""The same cuts, with the counts, rates, WoE and points of other rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa

from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.data.sample import Sample
from trees.core.data.table import BLANK_CODE, Column, Pools, Table
from trees.core.engine.grow import inherited
from trees.core.engine.route import ends
from trees.core.engine.tree_structure import Shape, Split, counted_up
from trees.core.models.bins.apply import recounted
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Model
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.tree.model import Tree
from trees.core.scorecard import edit
from trees.core.scorecard.points import check_target
from trees.core.scoring import new_categories
from trees.core.tree.edit import TreeEditor
from trees.core.tree.learner import Learner
from trees.core.tree.monotone import monotone


def kept_bins(bins: BinSet, sample: Sample) -> BinSet:
    """A category that the bins do not name stays in the bin for new ones, which now has its rate."""
    features = (_written_as(feature, sample.table[feature.name]) for feature in bins.features)
    return recounted(reduce(BinSet.reading, features, bins), sample)


def kept_card(card: Scorecard, sample: Sample, seed: int = 0) -> Scorecard:
    """Points that were typed stay."""
    check_target(sample)
    return edit.refit(card, kept_bins(card.bins, sample), sample, seed)


def kept_tree(tree: Tree, learner: Learner) -> TreeEditor:
    """Each node gets the rates of its new rows, and an empty one its parent's."""
    used = {feature.name: feature for feature in tree.used_features}
    features = tuple(
        _with_categories(used[column.name], column) if column.name in used else column.feature
        for column in learner.sample.table
    )
    learner, shape = knowing(learner, features), _renumbered(tree, features)
    sample, target = learner.sample, learner.sample.target
    found = ends(shape, features, sample.table)
    counts = counted_up(shape, sample.count(found, shape.n_nodes), target)
    values = inherited(shape, counts.rates(target), counts.weight)
    if learner.plan.guided:
        values = monotone(shape, features, target, values, np.maximum(counts.weight, 1e-9))
    answers = learner.leaning.answers(values)
    kept = Tree(features, target, shape, counts, values, answers, learner.plan.measure, tree.names)
    return TreeEditor(kept, learner, found)


def knowing(learner: Learner, features: Sequence[Feature]) -> Learner:
    """With categories numbered as a kept tree has them, which may name some that its rows now lack."""
    by_name, table = {feature.name: feature for feature in features}, learner.sample.table
    columns = tuple(_recoded(column, by_name[column.name]) for column in table)
    if columns == table.columns:
        return learner
    recoded = Learner(replace(learner.sample, table=Table.of(columns)), learner.params, learner.pruning_rows)
    recoded.rows, recoded.notes, recoded.winnowed = learner.rows, learner.notes, learner.winnowed
    return recoded


def strangers(model: Model, table: Table) -> list[str]:
    """Notes on the categories that its cuts know nothing of."""
    found = new_categories((feature for feature in model.used_features if feature.name in table), table)
    said = _("“{name}” has categories that are new to these cuts, in {count:,} of the training rows.")
    return [said.format(name=name, count=rows) for name, rows in found.items()]


def _written_as(feature: Feature, column: Column) -> Feature:
    """It reads files as the new table was read, and its own categories still mean themselves."""
    new = column.notation.spellings.items()
    spellings = {text: feature.meaning(meant) for text, meant in new if text not in feature.categories}
    spellings.update(feature.notation.spellings)
    notation = replace(column.notation, spellings=spellings, literal=feature.notation.literal)
    had_blanks = feature.had_blanks or bool(column.blank.any())
    whole = feature.whole and column.feature.whole
    return replace(feature, notation=notation, had_blanks=had_blanks, whole=whole)


def _with_categories(feature: Feature, column: Column) -> Feature:
    feature = _written_as(feature, column)
    met = filter(None, map(feature.meaning, column.categories))
    return replace(feature, categories=tuple(sorted({*feature.categories, *met})))


def _renumbered(tree: Tree, features: Sequence[Feature]) -> Shape:
    places = {feature.name: place for place, feature in enumerate(features)}
    codes = {f.name: {name: code for code, name in enumerate(f.categories)} for f in features}

    def moved(split: Split | None) -> Split | None:
        if split is None:
            return None
        old, routes = tree.features[split.feature], split.routes
        if not old.kind.ordered:
            routes = {codes[old.name][old.categories[int(code)]]: branch for code, branch in routes.items()}
        return replace(split, feature=places[old.name], routes=routes)

    return Shape.of([moved(tree.shape.split(node)) for node in range(tree.shape.n_nodes)])


def _recoded(column: Column, feature: Feature) -> Column:
    if column.levels is None or column.categories == feature.categories:
        return column
    each = replace(column, values=np.arange(len(column.categories))).coded_as(feature)
    codes = np.append(np.nan_to_num(each, nan=BLANK_CODE), BLANK_CODE).astype(np.int32)
    pools = None
    if column.pools:
        of_category = np.full(len(feature.categories) + 1, BLANK_CODE)
        of_category[codes[:-1]] = column.pools.of_category
        pools = Pools(of_category[:-1], column.pools.in_order)
    levels = pa.array(feature.categories, pa.large_string())
    return replace(column, values=codes[column.values], levels=levels, pools=pools)
