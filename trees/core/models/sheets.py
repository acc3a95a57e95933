"""A model's figures as tables, which text, Markdown, CSV and Excel then only have to lay out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, log10
from typing import Any, Literal

import numpy as np

from trees.core.base.errors import counted, sentence
from trees.core.base.i18n import _, gettext_noop
from trees.core.data.phrases import conjunction, unsaid
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array, number_text
from trees.core.derive import derived_inputs
from trees.core.models.bins.figures import bin_table, event_of, rate_of, woe_formula
from trees.core.models.bins.model import Binning, BinSet
from trees.core.models.bins.slots import contents, shown_labels
from trees.core.models.protocol import Model, outcomes, positions
from trees.core.models.rules.model import Conjunction, RuleSet
from trees.core.models.tree.model import Tree
from trees.core.models.tree.paths import rules_of

Style = Literal["text", "count", "amount", "percent", "figure"]
Validated = Sequence[Counts | None]  # other rows, counted in each sheet's rules or bins
OTHERWISE = gettext_noop("otherwise")


@dataclass(frozen=True)
class Series:
    style: Style
    cells: list[Any]  # None where a figure does not exist

    def shown(self) -> list[str]:
        return ["" if cell is None else shown(cell, self.style) for cell in self.cells]


@dataclass(frozen=True)
class Sheet:
    title: str
    summary: str
    columns: dict[str, Series]

    def shown_rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*(series.shown() for series in self.columns.values()), strict=True)


def shown(cell: Any, style: Style) -> str:
    """A figure rounded for reading."""
    if isinstance(cell, str) or style == "text":
        return str(cell)
    if style == "percent":
        return percent(cell, 2)
    if style == "amount":
        return (
            f"{cell:,.2f}".removesuffix(".00")
            if 100 <= abs(cell) < 1e15
            else number_text(float(f"{cell:.5g}"))
        )
    return f"{cell:,}" if style == "count" else f"{cell:.4f}"


def percent(share: float, places: int) -> str:
    """With more places where rounding would turn a few rows into none, or nearly all into all."""
    if 0 < (distance := 100 * min(share, 1 - share)) < 10**-places:
        places = min(8, ceil(-log10(distance) - 1e-6))
    return re.sub(r"\.0+%", "%", f"{share:.{places}%}")


def sheets_of(model: Model, validation: Validated = ()) -> list[Sheet]:
    target = model.target
    sheets = (
        [_bin_sheet(one, target) for one in model.binnings]
        if isinstance(model, BinSet)
        else [rule_sheet(model)]
    )
    for sheet, counts in zip(sheets, validation, strict=False):
        figures = _sizes(counts) | _rates(counts, target) if counts else {}
        sheet.columns.update(
            {
                _("{heading} (validation)").format(heading=heading): series
                for heading, series in figures.items()
            }
        )
    return sheets


def notes_of(model: Model) -> list[str]:
    """What a reader needs in order to understand the figures."""
    target, notes = model.target, []
    if (event := event_of(target)) is not None:
        notes.append(
            _("The event is {target} = {event}.").format(target=target.name, event=target.classes[event])
        )
    if isinstance(model, RuleSet):
        notes.append(_("The first rule that matches decides, and each row is counted there."))
    return notes + derived_inputs(model.used_features)


def rule_sheet(model: Tree | RuleSet) -> Sheet:
    target, counts, answers = model.target, model.counts.take(positions(model)), outcomes(model)
    features = {feature.name: feature for feature in model.features}
    rules = conjunctions(model)
    said = [conjunction(rule, features) for rule in rules] + [_(OTHERWISE)] * isinstance(model, RuleSet)
    unseen = [
        "; ".join(f"{c.column} {words}" for c in rule if (words := unsaid(c, features[c.column])))
        for rule in [*rules, ()][: len(said)]
    ]
    columns = {
        _("Rule"): Series("count", [*range(1, len(said) + 1)]),
        _("If"): Series("text", said),
        _("Then"): Series("text" if isinstance(answers[0], str) else "amount", answers),
        **_sizes(counts),
        **_confidence(counts, target, answers),
        **_rates(counts, target),
    }
    if isinstance(model, Tree) and model.names:
        columns[_("Name")] = Series("text", [model.names.get(node, "") for node in positions(model).tolist()])
    if any(unseen):
        columns[_("Also takes")] = Series("text", unseen)
    summary = _("{rules} from {rows}.").format(
        rules=counted(len(rules), "rule"), rows=counted(counts.rows.sum(), "row")
    )
    return Sheet(_("Rules for {target}").format(target=target.name), summary, columns)


def conjunctions(model: Tree | RuleSet) -> list[Conjunction]:
    return [*model.rules] if isinstance(model, RuleSet) else [rule.conditions for rule in rules_of(model)]


def unseen_routes(model: Tree | RuleSet) -> dict[tuple[str, str], list[int]]:
    """For a column and a kind of value that training never saw, the rules that take it."""
    features, routes = {feature.name: feature for feature in model.features}, defaultdict(list)
    for number, rule in enumerate(conjunctions(model), 1):
        for condition in rule:
            if words := unsaid(condition, features[condition.column]):
                routes[condition.column, words].append(number)
    return routes


def _series(style: Style, values: Iterable[Any] | Array) -> Series:
    return Series(style, [None if cell != cell else cell for cell in np.asarray(values).tolist()])


def _sizes(counts: Counts) -> dict[str, Series]:
    weight = {_("Weight"): _series("amount", counts.weight)} if (counts.weight != counts.rows).any() else {}
    share = _series("percent", counts.rows / max(1, counts.rows.sum()))
    return {_("Rows"): _series("count", counts.rows), **weight, _("Share"): share}


def _confidence(counts: Counts, target: Target, answers: list[str] | list[float]) -> dict[str, Series]:
    """The share of a rule's rows that have the class it gives."""
    position: dict[str | float, int] = {name: i for i, name in enumerate(target.classes)}
    if not {*answers} <= position.keys():
        return {}
    shares = counts.rates(target)[np.arange(len(answers)), [position[answer] for answer in answers]]
    return {_("Confidence"): _series("percent", shares)}


def _rates(counts: Counts, target: Target) -> dict[str, Series]:
    rate = rate_of(counts, target)
    if rate is None:
        shares = counts.rates(target).T
        return {
            _("Share of {name}").format(name=name): _series("percent", shares[i])
            for i, name in enumerate(target.classes)
        }
    if target.is_numeric:
        return {_("Mean"): _series("amount", rate)}
    events = counts.sums[:, event_of(target)]
    lift = rate * counts.weight.sum() / (events.sum() or np.nan)
    return {
        _("Events"): _series("amount", events),
        _("Event rate"): _series("percent", rate),
        _("Lift"): _series("figure", lift),
    }


def _bin_sheet(binning: Binning, target: Target) -> Sheet:
    table, counts = bin_table(binning, target), binning.counts
    columns = {_("Bin"): Series("text", shown_labels(binning)), **_sizes(counts), **_rates(counts, target)}
    name, strength = table.strength
    facts = [f"{_(name)} {strength:.4f}"]
    if binning.woe is not None and table.iv is not None:
        columns |= {"WoE": _series("figure", binning.woe), "IV": _series("figure", table.iv)}
        if table.one_class.any():
            columns[_("Note")] = _series(
                "text", np.where(table.one_class, _("one class only: WoE adjusted"), "")
            )
        facts.append(f"KS {table.ks or 0:.4f}")
    if any(holds := contents(binning, in_full=True)):
        columns[_("Holds")] = Series("text", holds)
    facts += [_("trend {trend}").format(trend=_(table.trend))] if table.trend else []
    formula = "" if binning.woe is None else sentence(f" WoE = {woe_formula(binning)}")
    return Sheet(binning.feature.name, sentence(_(", ").join(facts)) + formula, columns)
