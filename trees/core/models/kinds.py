"""The kinds of model. The core names them nowhere else."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from trees.core.base.i18n import gettext_noop
from trees.core.models.bins import file as bins_file
from trees.core.models.bins.sheet import bin_sheet
from trees.core.models.files.writing import Json
from trees.core.models.protocol import Model
from trees.core.models.rules import file as rules_file
from trees.core.models.scorecard import file as scorecard_file
from trees.core.models.scorecard.sheet import card_cover, term_sheet
from trees.core.models.sheets import Cover, Sheet, rule_sheet
from trees.core.models.tree import file as tree_file


@dataclass(frozen=True)
class ModelKind:
    title: str
    noun: str  # within a sentence
    layout: type  # of its file
    read: Callable[[Any], Model]
    write: Callable[[Any], Json]  # the parts that follow the target and the columns
    sheet: Callable[[Any, Any], Sheet]  # the figures of one of a model's decisions, for reports
    cover: Callable[[Any], Cover] | None = None


KINDS = {
    "tree": ModelKind(
        gettext_noop("Tree"),
        gettext_noop("a tree"),
        tree_file.TreeFile,
        tree_file.read,
        tree_file.write,
        rule_sheet,
    ),
    "bins": ModelKind(
        gettext_noop("Binning"),
        gettext_noop("bins"),
        bins_file.BinsFile,
        bins_file.read,
        bins_file.write,
        bin_sheet,
    ),
    "rules": ModelKind(
        gettext_noop("Rule set"),
        gettext_noop("a rule set"),
        rules_file.RulesFile,
        rules_file.read,
        rules_file.write,
        rule_sheet,
    ),
    "scorecard": ModelKind(
        gettext_noop("Scorecard"),
        gettext_noop("a scorecard"),
        scorecard_file.ScorecardFile,
        scorecard_file.read,
        scorecard_file.write,
        term_sheet,
        card_cover,
    ),
}
