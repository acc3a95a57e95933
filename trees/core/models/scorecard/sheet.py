"""One term of a scorecard as a table in a report."""

from trees.core.base.i18n import _
from trees.core.models.bins.model import contents, shown_labels
from trees.core.models.scorecard.model import Scorecard, Term
from trees.core.models.sheets import Series, Sheet, rate_columns, series_of, size_columns


def term_sheet(card: Scorecard, term: Term) -> Sheet:
    columns = {
        _("Bin"): Series("text", shown_labels(term)),
        _("Points"): Series("count", [*card.points[term.title]]),
        **size_columns(term.counts),
        **rate_columns(term.counts, card.target),
        "WoE": series_of("figure", [] if term.woe is None else term.woe),
    }
    if any(holds := contents(term, in_full=True)):
        columns[_("Holds")] = Series("text", holds)
    return Sheet(term.title, _("Reason: {reason}.").format(reason=card.reason(term.title)), columns)
