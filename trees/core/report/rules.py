"""A list of rules: a tree's leaves, or a rule set."""

import numpy as np

from trees.core.base.errors import and_more, counted, listed
from trees.core.base.formatting import amount_text, money_text
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.evaluation.metrics import quality_of_counts
from trees.core.export.disclosure import TINY
from trees.core.export.reports.document import Block, Field, Grid, Text, is_number
from trees.core.export.reports.groups import Groups, withheld
from trees.core.export.reports.outcomes import (
    by_outcome,
    money_grids,
    outcome_grid,
    policy_words,
    rule_chart,
    waterfall_grid,
)
from trees.core.models.rules.model import RuleSet
from trees.core.report import quality
from trees.core.report.dossier import Account, Dossier
from trees.core.report.excerpt import MOST_BARS, Excerpt
from trees.core.report.words import aim_words, highlight, rule_words, share_text

_MOST_RULES = 100


def account(dossier: Dossier) -> Account:
    """Of a rule set."""
    rules, groups = dossier.model, dossier.groups()
    assert isinstance(rules, RuleSet)
    count = len(rules.rules)
    excerpt = Excerpt(groups, np.append(np.arange(min(count, _MOST_RULES)), count))
    model: list[Block] = [Text(_("The first rule that matches decides, and each row is counted there."))]
    model.append(
        rule_grid(
            dossier,
            excerpt,
            _("The first {count} rules and the default are listed. The Excel export has them all."),
        )
    )
    if words := policy_words(rules):
        return _of_policy(dossier, excerpt, words, model)
    opening = _("This rule set has {rules} for {aim}.").format(
        rules=counted(count, "rule"), aim=aim_words(rules.target)
    )
    scores = rules.values if isinstance(rules.outcomes[0], str) else np.array(rules.outcomes)[:, None]
    return of_predictor(dossier, excerpt, scores, opening, model)


def of_predictor(
    dossier: Dossier, excerpt: Excerpt, scores: Array, opening: str, model: list[Block]
) -> Account:
    """Of rules that each give a class or a number."""
    target, titles = dossier.model.target, (_("Training"), dossier.validated.title)
    classes = dossier.model.decisions()[0].classes(target)
    qualities = dossier.qualities or [
        quality_of_counts(scores, classes, one.counts, target) for one in dossier.samples()
    ]
    samples = [*zip(titles, qualities, strict=False)]
    return Account(
        opening,
        quality.findings(samples, target),
        quality.highlights(qualities[-1], target),
        model,
        [
            *quality.blocks(samples, target, dossier.least),
            *(_chart(dossier, excerpt) or _tenths(excerpt.whole)),
        ],
        [*money_grids(_("By rule"), excerpt.groups, _label(dossier, excerpt))[:1]],
        quality.cautions(samples, target),
    )


def rule_grid(dossier: Dossier, excerpt: Excerpt, if_cut: str) -> Grid:
    rules, shown = dossier.model.decisions()[0], excerpt.shown.tolist()
    names, outcomes = rules.group_names, [rules.outcomes[i] for i in shown]
    said = [
        _("otherwise")
        if rules.is_default(i)
        else rule_words(rules.conditions_of(i), rules.by_name, dossier.identifiers)
        for i in shown
    ]
    said = [
        f"“{names[i]}”: {words}" if names and names[i] else words
        for i, words in zip(shown, said, strict=True)
    ]
    then = Field(_("Then"), "text", excerpt.cells(outcomes))
    if is_number(outcomes[0]):  # a mean, which tells as much as a rate
        means = withheld(outcomes, rules.counts.rows[shown], dossier.least)
        then = Field(_("Then"), "amount", excerpt.cells(means))
    fields = [
        Field(_("Rule"), "count", excerpt.cells(["" if rules.is_default(i) else i + 1 for i in shown])),
        Field(_("If"), "text", excerpt.labels(said), _("Total")),
        *([then] if len({*rules.outcomes}) > 1 or rules.ends_in_default else []),
        *excerpt.groups.compared(),
    ]
    return Grid(
        _("The rules"),
        fields,
        if_cut.format(count=len(shown) - rules.ends_in_default) if excerpt.left_out else "",
    )


def _label(dossier: Dossier, excerpt: Excerpt) -> Field:
    rules, named = dossier.model.decisions()[0], _("Rule {number}")
    own = [_("Otherwise") if rules.is_default(i) else named.format(number=i + 1) for i in excerpt.shown]
    return Field(_("Rule"), "text", excerpt.labels(own), _("Total"))


def _chart(dossier: Dossier, excerpt: Excerpt) -> list[Block]:
    rules = dossier.model.decisions()[0]
    if not 1 < len(excerpt.shown) <= MOST_BARS:
        return []
    return [
        rule_chart(
            excerpt.groups, [_("Otherwise") if rules.is_default(i) else str(i + 1) for i in excerpt.shown]
        )
    ]


def _tenths(rules: Groups) -> list[Block]:
    """For too many rules to draw each."""
    training = rules.figures[0]
    if len(training.rows) <= MOST_BARS:
        return []
    order, tenths = np.argsort(training.rate, kind="stable"), np.zeros(len(training.rows), np.intp)
    shares = training.coverage[order]
    tenths[order] = np.minimum(9, 10 * (shares.cumsum() - shares / 2))
    found, homes = np.unique(tenths, return_inverse=True)
    along = Field(
        _("Tenths of the training rows, by their rule’s figure"), "text", [str(one + 1) for one in found]
    )
    title = _("{figure}, from the lowest rules to the highest").format(figure=rules.rate_title)
    return [rules.pooled(homes).rate_chart(title, along)]


def _of_policy(dossier: Dossier, excerpt: Excerpt, words: list[str], model: list[Block]) -> Account:
    rules, count, target = excerpt.whole, len(words) - 1, dossier.model.target
    outcomes, names = by_outcome(rules, words)
    grid = outcome_grid(outcomes, names)
    opening = _("This policy for {aim} has {rules}. Every row gets “{default}”.")
    if others := names[:-1]:
        opening = _(
            "This policy for {aim} has {rules}. Rows that meet a rule get {outcomes}, and all others get "
            "“{default}”."
        )
    opening = opening.format(
        aim=aim_words(target),
        rules=counted(count, "rule"),
        outcomes=_(" or ").join(listed([one]) for one in others),
        default=words[-1],
    )
    performance: list[Block] = [grid, *_chart(dossier, excerpt)]
    performance += [waterfall_grid(rules, min(count, _MOST_RULES))] if count else []
    own = excerpt.cells([words[i] for i in excerpt.shown])
    money = [
        *money_grids(grid.title, outcomes, grid.fields[0], names),
        *money_grids(_("By rule"), excerpt.groups, _label(dossier, excerpt), own)[:1],
    ]
    findings, highlights = list[str](), list[Field]()
    if others:
        findings, highlights = _effect(
            rules.pooled(np.array([int(word == words[-1]) for word in words])), words[-1]
        )
    gain, tiles = _gain(outcomes, names)
    return Account(
        opening,
        findings + gain,
        highlights + tiles,
        model,
        performance,
        [*money],
        [*_seldom_hit(outcomes), *_loss(tiles, words[-1]), *_unsteady(rules, count)],
    )


def _effect(sides: Groups, default: str) -> tuple[list[str], list[Field]]:
    """Of the rows that get another outcome than the default, and of the rest."""
    figures = sides.figures[-1]
    hit, rest, overall = figures.at(0), figures.at(1), sides.fields(-1, "rate")[0]
    share = highlight(_("Share of rows hit"), "share", hit["coverage"])
    if min(hit["rows"], rest["rows"]) < max(1, sides.least):
        return [_("On those rows, the rules hit {share}.").format(share=share_text(hit["coverage"]))], share
    shown = overall.text if sides.has_events else amount_text
    rates = {"hit": shown(hit["rate"]), "rest": shown(rest["rate"]), "all": shown(overall.total)}
    if not sides.has_events:
        said = _(
            "On those rows, the rules hit {share}. The mean is {hit} among the rows hit and {rest} among "
            "the rest, against {all} overall."
        )
        means = [
            *highlight(_("Mean of those hit"), "amount", hit["rate"]),
            *highlight(_("Mean of the rest"), "amount", rest["rate"]),
        ]
        return [said.format(share=share_text(hit["coverage"]), **rates)], share + means
    said = _(
        "On those rows, the rules hit {share} and catch {caught} of the events. The event rate is {hit} "
        "among the rows hit and {rest} among the rest, against {all} overall."
    )
    tiles = [
        *highlight(_("Events caught"), "share", hit["caught"]),
        *highlight(_("Event rate of those hit"), "percent", hit["rate"]),
        *highlight(_("Event rate of “{outcome}”").format(outcome=default), "percent", rest["rate"]),
    ]
    said = said.format(share=share_text(hit["coverage"]), caught=share_text(hit["caught"]), **rates)
    return [said], share + tiles


def _gain(outcomes: Groups, names: list[str]) -> tuple[list[str], list[Field]]:
    money = outcomes.samples[-1].money
    if money is None or "gain" not in (sums := money.decided(names, names[-1])):
        return [], []
    if outcomes.figures[-1].rows[:-1].sum() < outcomes.least:
        return [], []
    said = _("Profit is {profit}, against {usual} if every row got “{default}”.")
    said = said.format(
        profit=money_text(sums["profit"]), usual=money_text(sums["profit"] - sums["gain"]), default=names[-1]
    )
    return [said], highlight(_("Profit gained"), "money", sums["gain"])


def _seldom_hit(outcomes: Groups) -> list[str]:
    """The summary is then silent on what the rules catch and earn, which must not read as approval."""
    hit = outcomes.figures[-1].rows[:-1]
    if not len(hit) or hit.sum() >= TINY:
        return []
    said = _("The rules hit only {rows} of this sample, too few to tell whether they work.")
    return [said.format(rows=counted(hit.sum(), "row"))]


def _loss(gains: list[Field], default: str) -> list[str]:
    said = _("On these rows the policy earns less than giving every row “{default}”.")
    return [said.format(default=default) for gain in gains if gain.cells[0] < 0]


def _unsteady(rules: Groups, count: int) -> list[str]:
    if not len(changed := np.flatnonzero(rules.figures[0].differs(rules.figures[-1])[:count])):
        return []
    said = _("The rate differs from training, by more than chance, in: {numbers}.")
    numbers = and_more(
        _(", ").join(_("Rule {number}").format(number=i + 1) for i in changed[:10]), len(changed) - 10
    )
    return [said.format(numbers=numbers)]
