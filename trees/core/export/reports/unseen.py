"""Where values go that training never saw. The rules' own words leave that out, and reports say it once."""

from collections import defaultdict

from trees.core.base.i18n import _
from trees.core.data.phrases import unsaid
from trees.core.models.protocol import Decision, Model
from trees.core.models.sheets import Series, Sheet


def unseen_sheets(model: Model) -> list[Sheet]:
    """One for each list of rules that takes such values."""
    return [_sheet(routes) for routes in map(_routes, model.decisions()) if routes]


def unseen_column(rules: Decision) -> dict[str, list[str]]:
    """The same with a cell for each rule, for a file that is one table."""
    taken = defaultdict(list)
    for route, numbers in _routes(rules).items():
        for number in numbers:
            taken[number - 1].append(" ".join(route))
    return {_("Also takes"): ["; ".join(taken[i]) for i in range(len(rules.outcomes))]} if taken else {}


def _routes(rules: Decision) -> dict[tuple[str, str], list[int]]:
    """The rules' numbers, by a column and the kind of value that they take. Bins' labels say it already."""
    routes = defaultdict(list)
    for number, rule in enumerate(() if rules.title else rules.conjunctions, 1):
        for condition in rule:
            if words := unsaid(condition, rules.by_name[condition.column]):
                routes[condition.column, words].append(number)
    return routes


def _sheet(routes: dict[tuple[str, str], list[int]]) -> Sheet:
    columns = {
        _("Column"): Series("text", [column for column, _words in routes]),
        _("Value"): Series("text", [words for _column, words in routes]),
        _("Rules"): Series("text", [*map(_ranges, routes.values())]),
    }
    return Sheet(_("Missing or new"), _("Values that training never saw also match these rules:"), columns)


def _ranges(numbers: list[int]) -> str:
    """'1-3, 7'."""
    present = {*numbers}
    starts, ends = ([n for n in numbers if n + step not in present] for step in (-1, 1))
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))
