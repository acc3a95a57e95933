"""What the app needs of each kind of model, beyond the core's protocol."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from trees import storage
from trees.core.data.sample import Counts
from trees.services.bins import bin_reports
from trees.services.library import revisions
from trees.services.rules import rule_sets
from trees.services.scorecard import card_reports
from trees.services.tree import fitting


@dataclass(frozen=True)
class AppKind:
    plural: Promise | str
    imported: Callable[[storage.Batch, Any], revisions.Draft]  # the revision of a model without rows
    validation: Callable[
        [Any, dict[str, Any]], Sequence[Counts | None]
    ]  # each decision's counts, from a revision's report


APP_KINDS = {
    "tree": AppKind(_("Trees"), fitting.imported, fitting.validation_at_leaves),
    "rules": AppKind(_("Rule sets"), rule_sets.imported, rule_sets.validation_of),
    "bins": AppKind(_("Binnings"), bin_reports.BinReport().draft, bin_reports.validation_of),
    "scorecard": AppKind(_("Scorecards"), card_reports.imported, card_reports.validation_of),
}
