"""Conditions in plain words, the same on pages, in pictures and in text."""

import unicodedata
from collections.abc import Iterable, Mapping
from math import floor, inf

from trees.core.base.errors import and_more
from trees.core.base.i18n import _, is_for_programs, one_language
from trees.core.data.conditions import EVERYTHING, Condition, Conjunction, Span, Value
from trees.core.data.features import Feature


def phrase(condition: Condition, feature: Feature, *, named: bool = True, most: int | None = None) -> str:
    """'30 < pay ≤ 45 or missing'. Without the name, as on an edge: '(30, 45] or missing'.

    Blanks are mentioned where training had some; `unsaid` gives what is left out. A list names
    the first `most` categories, and counts the rest. A count reads 'loans is 2 to 4'.
    """
    name = f"{feature.name} " if named else ""
    said = (
        _interval(condition, feature, name)
        if feature.kind.ordered
        else _categories(condition, feature, name, most)
    )
    if _takes_all(condition):
        return _("{name}has any value or none").format(name=name) if named else _("any value or none")
    if condition.blank and not said:
        return _("{name}is missing").format(name=name) if named else _("missing")
    if not said:
        return (
            _("{name}is a new category").format(name=name)
            if condition.span
            else _("{name}has no possible value").format(name=name)
        )
    return either(said, _("missing")) if condition.blank and feature.had_blanks else said


def unsaid(condition: Condition, feature: Feature) -> str:
    """What else a condition takes that training never saw: 'missing', 'new', 'missing or new', or ''."""
    known = _known(condition, feature)
    if _takes_all(condition):
        return ""
    takes = {
        _("missing"): condition.blank and not feature.had_blanks and bool(known or condition.span),
        _("new"): not feature.kind.ordered
        and condition.span is not None
        and bool(known or condition.blank)
        and (bool(run_of(known, feature)) or not _by_exclusion(condition, known)),
    }
    return either(*(word for word, taken in takes.items() if taken))


def either(*parts: str) -> str:
    """Those that are not empty, joined by 'or'."""
    return _(" or ").join(filter(None, parts))


def conjunction(conditions: Conjunction, features: Mapping[str, Feature], most: int | None = None) -> str:
    """A rule's conditions, joined by 'and'."""
    phrases = [phrase(condition, features[condition.column], most=most) for condition in conditions]
    if len(phrases) > 1:
        phrases = ["(" + said + ")" if _has_alternatives(said) else said for said in phrases]
    return _(" and ").join(phrases) or _("always")


def worded(rule: Conjunction, features: Mapping[str, Feature]) -> list[tuple[str, str]]:
    """Each condition in words, and what else it takes that training never saw."""
    return [(phrase(c, features[c.column]), unsaid(c, features[c.column])) for c in rule]


def search_text(condition: Condition, feature: Feature, *, named: bool = True) -> str:
    """What a search looks through: a condition is found by its words and by its cuts."""
    with one_language():
        said = {phrase(condition, one, named=named) for one in (feature, feature.exact)}
    return searchable("\n".join(said))


def _has_alternatives(said: str) -> bool:
    """'D1 or worse' is one thing, and needs no brackets."""
    for run in (_("{end} or worse"), _("{end} or better"), _("{end} or more")):
        said = said.removesuffix(run.format(end=""))
    return _(" or ") in said


def _takes_all(condition: Condition) -> bool:
    return condition.span == EVERYTHING and condition.blank and not condition.exclude


def _interval(condition: Condition, feature: Feature, name: str) -> str:
    codes = _one_of(sorted(condition.include), feature, name) if condition.include else ""
    if condition.span is None:
        return codes
    if condition.span == EVERYTHING:
        if condition.exclude:
            return _one_of(sorted(condition.exclude), feature, name, negated=True)
        return _("{name}is not missing").format(name=name) if name else _("not missing")
    said, exclude = _between_cuts(condition.span, feature, name), sorted(condition.exclude)
    if feature.whole and (numbers := _whole_numbers(condition.span)):
        said = _("{name}is {numbers}").format(name=name, numbers=numbers) if name else numbers
        if numbers == "0":  # which no negative code could be taken for
            exclude = [code for code in exclude if code == 0]
    if exclude:
        said = _("{interval} except {codes}").format(
            interval=said, codes=", ".join(map(feature.show, exclude))
        )
    return either(said, codes)


def _between_cuts(span: Span, feature: Feature, name: str) -> str:
    low, high = span
    if low == -inf:
        return f"{name}≤ {feature.show_cut(high)}"
    if high == inf:
        return f"{name}> {feature.show_cut(low)}"
    if name:
        return f"{feature.show_cut(low)} < {name}≤ {feature.show_cut(high)}"
    return f"({feature.show_cut(low)}, {feature.show_cut(high)}]"


def _whole_numbers(span: Span) -> str:
    """Exactly those of 0, 1, 2… that lie in it; nothing if it has none of them, or all."""
    low, high = span
    first = floor(low) + 1 if low >= 0 else 0
    if high == inf:
        return _("{end} or more").format(end=first) if first else ""
    if (last := floor(high)) <= first:
        return str(last) if last == first else ""
    return (_("{first} to {last}") if first else _("at most {last}")).format(first=first, last=last)


def _categories(condition: Condition, feature: Feature, name: str, most: int | None) -> str:
    known = _known(condition, feature)
    if not known:
        return ""
    if run := run_of(known, feature, name):
        return run
    if not _by_exclusion(condition, known):
        return _one_of(known, feature, name, most=most)
    if not condition.exclude:
        return _("{name}is not missing").format(name=name) if name else _("not missing")
    return _one_of(sorted(condition.exclude), feature, name, negated=True, most=most)


def run_of(values: Iterable[Value], feature: Feature, name: str = "") -> str:
    """Neighbours among ordered categories, as 'grade D1 or worse' or 'B1 to C5'; else nothing."""
    order, listed = feature.order, {*values}
    places = [place for place, category in enumerate(order) if category in listed]
    if not 1 < len(places) < len(order) or places[-1] - places[0] >= len(places):
        return ""
    # A name such as "< 1 year" would run into the sign before it.
    first, last = (order[i] if order[i].isalnum() else f"“{order[i]}”" for i in (places[0], places[-1]))
    if places[0] > 0 and places[-1] < len(order) - 1:
        said = _("{first} to {last}").format(first=first, last=last)
    elif feature.direction == "none":
        said = f"≥ {first}" if places[0] else f"≤ {last}"
    else:
        is_worse = bool(places[0]) == (feature.direction == "rises")
        said = (_("{end} or worse") if is_worse else _("{end} or better")).format(
            end=first if places[0] else last
        )
    others = sorted(listed.difference(order))
    return either(name + said, *(f"“{value}”" for value in others))


def _known(condition: Condition, feature: Feature) -> list[Value]:
    if condition.span is None:
        return sorted(condition.include)
    return [category for category in feature.categories if category not in condition.exclude]


def _by_exclusion(condition: Condition, known: list[Value]) -> bool:
    """Real names read better than their complement, until there are many more of them."""
    return condition.span is not None and len(known) > max(
        2 * len(condition.exclude), 3 * bool(condition.exclude)
    )


def _one_of(
    values: list[Value], feature: Feature, name: str, *, negated: bool = False, most: int | None = None
) -> str:
    places: dict[Value, int] = {category: place for place, category in enumerate(feature.order)}
    values = sorted(values, key=lambda value: places.get(value, len(places)))
    shown = [feature.show(value) for value in values[:most]]
    quoted = [f"“{text}”" if _is_ambiguous(text, len(shown)) else text for text in shown]
    if len(values) == 1:
        return f"{name}{'≠' if negated else '='} {quoted[0]}"
    unshown = len(values) - len(shown)
    if is_for_programs():  # stored labels and the places of comments are matched by these words
        return f"{name}{'not in' if negated else 'in'} {{{and_more(', '.join(quoted), unshown)}}}"
    said = _any_of(quoted, unshown)
    if negated:  # the brackets keep a later "or missing" out of the negation
        return (_("{name}is not ({values})") if name else _("not ({values})")).format(name=name, values=said)
    return _("{name}is {numbers}").format(name=name, numbers=said) if name else said


def _any_of(names: list[str], unshown: int) -> str:
    """'a, b or c'."""
    names = [f"“{name}”" if _has_joining_word(name) and name[0] != "“" else name for name in names]
    if unshown:
        names.append(_("{count:,} more").format(count=unshown))
    return either(_(", ").join(names[:-1]), names[-1])


def _has_joining_word(text: str) -> bool:
    return any(word in text for word in (" or ", " and ", _(" or "), _(" and "), _(", ")))


def _is_ambiguous(text: str, n_listed: int) -> bool:
    return text in ("", "missing", _("missing")) or text != text.strip() or ("," in text and n_listed > 1)


def searchable(text: str) -> str:
    """A phrase, or what is typed to find one, with the signs that keyboards lack written one way."""
    text = unicodedata.normalize("NFKC", text).casefold()
    for typed, sign in {"<=": "≤", ">=": "≥", "!=": "≠", "<>": "≠", "==": "="}.items():
        text = text.replace(typed, sign)
    return text
