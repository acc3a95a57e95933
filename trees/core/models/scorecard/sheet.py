"""A scorecard as tables in a report."""

from trees.core.base.formatting import amount_text
from trees.core.base.i18n import _
from trees.core.models.bins.model import Term, contents, shown_labels
from trees.core.models.scorecard.model import Regression, Scale, Scorecard
from trees.core.models.sheets import Cover, Series, Sheet, rate_columns, series_of, size_columns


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
    return Sheet(
        term.title,
        _("Points lost here give the reason “{reason}”.").format(reason=card.reason(term.title)),
        columns,
    )


def card_cover(card: Scorecard) -> Cover:
    settings = {
        _(field.title or name): getattr(card.scale, name) for name, field in Scale.model_fields.items()
    }
    return Cover(settings, [_terms(card), *([_regression(card, card.regression)] if card.regression else [])])


def _terms(card: Scorecard) -> Sheet:
    titles = [term.title for term in card.terms]
    columns = {
        _("Term"): Series("text", titles),
        _("Minimum points"): Series("count", [min(card.points[title]) for title in titles]),
        _("Maximum points"): Series("count", [max(card.points[title]) for title in titles]),
        _("Reason"): Series("text", [*map(card.reason, titles)]),
    }
    scale = _(
        "A row’s total is the sum of one bin from each term, and higher is safer. At {base_points} points "
        "there are {base_odds} non-events for each event, and every {pdo} points double that."
    ).format(**{name: amount_text(value, 8) for name, value in card.scale})
    return Sheet(_("Scorecard for {target}").format(target=card.target.name), scale, columns)


def _regression(card: Scorecard, regression: Regression) -> Sheet:
    own = [regression.intercept, *(regression.coefficients[term.title] for term in card.terms)]
    signs = [_("Wrong sign") if card.has_wrong_sign(term) else _("As expected") for term in card.terms]
    columns = {
        _("Term"): Series("text", [_("Intercept"), *(term.title for term in card.terms)]),
        _("Coefficient"): Series("figure", [one.value for one in own]),
        _("Standard error"): Series("figure", [one.error for one in own]),
        _("p-value"): Series("figure", [one.p_value for one in own]),
        "VIF": Series("figure", [one.vif for one in own]),
        _("Sign"): Series("text", ["", *signs]),
    }
    said = [_("The log-odds of the event on each term’s WoE, in the training rows.")]
    if card.typed:
        said.append(_("Typed points do not follow it."))
    if regression.penalised:
        said.append(
            _("Some bins separate the classes, so a ridge penalty was added to keep the points finite.")
        )
    return Sheet(_("The regression"), " ".join(said), columns)
