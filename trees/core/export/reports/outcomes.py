"""What a policy does with the rows: outcome by outcome, and rule after rule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trees.core.base.errors import titled
from trees.core.base.i18n import _
from trees.core.export.reports.document import Block, Chart, Field, Grid
from trees.core.export.reports.groups import Groups
from trees.core.export.reports.sheets import Validated, samples_of
from trees.core.models.protocol import Model
from trees.core.stats.groups import running

_MOST_OUTCOMES = 50


def policy_words(model: Model) -> list[str]:
    """The outcome of each rule and of the default, if it is a policy: a few words, and a rate to follow."""
    decision = model.decisions()[0]
    words = [outcome for outcome in decision.outcomes if isinstance(outcome, str)]
    is_policy = decision.ends_in_default and model.target.followed is not None
    return words if is_policy and len({*words}) <= _MOST_OUTCOMES else []


def by_outcome(rules: Groups, words: Sequence[str]) -> tuple[Groups, list[str]]:
    """The default's outcome comes last."""
    names = [*(word for word in dict.fromkeys(words) if word != words[-1]), words[-1]]
    return rules.pooled(np.array([*map(names.index, words)])), names


def outcome_grid(outcomes: Groups, names: list[str]) -> Grid:
    label = Field(_("Outcome"), "text", names, _("Total"))
    return Grid(_("By outcome"), [label, *outcomes.compared("low", "high", "caught")])


def money_grids(title: str, groups: Groups, label: Field, outcomes: Sequence[str | float] = ()) -> list[Grid]:
    """One for each sample that has money, the last first."""
    return [
        Grid(
            titled(title, one.title),
            [label, *_sizes(groups, i), *groups.money(i, outcomes)],
        )
        for i, one in reversed([*enumerate(groups.samples)])
        if one.money
    ]


def waterfall_grid(rules: Groups, count: int) -> Grid:
    """Of the last sample, down to this many rules."""
    own, target = rules.figures[-1], rules.target
    places = np.arange(len(own.rows))
    so_far, left = (
        replace(own, counts=counts.take(places[:count]), focus=own.focus[:count])
        for counts in (
            running(own.counts, target).take(places + 1),
            running(own.counts.take(places[::-1]), target).take(places[::-1]),
        )
    )
    names = ("rows", "coverage", "rate", "caught")
    known = [name for name in names if rules.fields(-1, name)]
    sides = (_("Hit so far"), so_far, known), (_("Left"), left, names[:3])
    fields = [
        replace(rules.fields(-1, name)[0], cells=rules.cells(figures, name), total=None, group=title)
        for title, figures, wanted in sides
        for name in wanted
    ]
    label = Field(_("After"), "text", [_("Rule {number}").format(number=i + 1) for i in range(count)])
    return Grid(_("Rule after rule: {sample}").format(sample=rules.samples[-1].title), [label, *fields])


def rule_chart(rules: Groups, labels: list[str]) -> Chart:
    title = _("{figure} of each rule").format(figure=rules.rate_title)
    return rules.rate_chart(title, Field(_("Rule"), "text", labels))


def outcome_blocks(model: Model, validation: Validated) -> list[Block]:
    """For the plain export, which withholds nothing."""
    if not (words := policy_words(model)):
        return []
    rules = Groups(samples_of(model, validation), model.target)
    outcomes, names = by_outcome(rules, words)
    grid = outcome_grid(outcomes, names)
    waterfall = [waterfall_grid(rules, len(words) - 1)] if len(words) > 1 else []
    return [grid, *money_grids(_("Money"), outcomes, grid.fields[0], names), *waterfall]


def _sizes(groups: Groups, sample: int) -> list[Field]:
    return [replace(one, group="") for one in groups.fields(sample, "rows")]
