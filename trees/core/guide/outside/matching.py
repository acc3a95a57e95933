"""Finding the column behind each of a model's features. What the names do not settle becomes a question."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.base.translated import joined
from trees.core.data.features import Kind
from trees.core.data.roles import Roles
from trees.core.data.table import Column, Table
from trees.core.guide.outside.ensemble import Ensemble, Input
from trees.core.guide.outside.inputs import Match, check_match, meant, number_in, own_numbers
from trees.core.ingest.header import name_key

_STEP = re.compile(r"^[A-Za-z][\w-]*?__")  # as a scikit-learn ColumnTransformer puts before a name
_JOINS = "_=.: -"  # between a column and its category
_BLANKS = {"nan", "None", "<NA>", "NA"}
_MOST_GUESSED = 1_000  # categories


@dataclass(frozen=True)
class Proposal:
    match: Match | None  # None if there is not even a guess
    question: str = ""  # empty if the match is sure


class Unmatched(RulewoodError):
    def __init__(self, questions: Mapping[str, Proposal]) -> None:
        lines = [f"{name}: " + one.question for name, one in questions.items()]
        super().__init__(joined(" ", [_("Some of the model’s features need an answer."), *lines[:5]]))
        self.questions = questions


def settled(proposals: Mapping[str, Proposal], *, accept_guesses: bool = False) -> dict[str, Match]:
    open_ones = {
        name: one for name, one in proposals.items() if one.question and not (accept_guesses and one.match)
    }
    if open_ones:
        raise Unmatched(open_ones)
    return {name: one.match for name, one in proposals.items() if one.match}


def proposed(
    ensemble: Ensemble, table: Table, roles: Roles, given: Mapping[str, Match]
) -> dict[str, Proposal]:
    """For each feature that a tree tests. `given` has the answers so far."""
    target, apart = roles.target, {roles.weight, roles.split_by, *roles.ignore}
    inputs, lists = ensemble.header.inputs, [*ensemble.header.spare_lists]
    if strangers := [name for name in given if name not in {one.name for one in inputs}]:
        raise unknown("feature", strangers[0], (one.name for one in inputs))
    columns = table.select(name for name in table.names if name != target)
    found = _by_name(inputs, columns) | {name: Proposal(match) for name, match in given.items()}
    if not ensemble.header.has_names:
        used = columns.select(name for name in columns.names if name not in apart)
        found = _by_position(inputs, used, columns) | found
    proposals = {}
    for i, one in enumerate(inputs):
        own = found.get(one.name) or Proposal(None, _("No column has this name."))
        if own.match and own.match.column in columns and own.match.category is None:
            own = _with_codes(one, own, columns[str(own.match.column)], lists)
        if i in ensemble.used:
            proposals[one.name] = _checked(one.name, own, table, target)
    return proposals


def _checked(name: str, own: Proposal, table: Table, target: str) -> Proposal:
    if own.match and own.match.column == target:
        return Proposal(None, _("The target cannot be one of the guide’s features."))
    try:
        check_match(name, own.match or Match(), table)
    except RulewoodError as error:
        return Proposal(None, str(error))
    return own


def _by_name(inputs: Sequence[Input], table: Table) -> dict[str, Proposal]:
    """LightGBM writes a space as an underscore, and people change the case or drop the punctuation."""
    keys = str, _underscored, name_key, lambda name: re.sub(r"[\W_]+", "", name).casefold()
    indexes = [(key, _unique({name: key(name) for name in table.names})) for key in keys]
    stems = _unique({c.name: _underscored(c.name) for c in table if c.kind is not Kind.DATE})
    found, parts = {}, {}
    for one in inputs:
        names = one.name, _STEP.sub("", one.name)
        if same := [index[key(name)] for name in names for key, index in indexes if key(name) in index]:
            found[one.name] = Proposal(Match(column=same[0]))
        elif hot := next(filter(None, (_one_hot(name, stems, table) for name in names)), None):
            parts[one.name] = hot
    seen = Counter(match.column for match, is_there in parts.values() if is_there)
    for name, (match, is_there) in parts.items():
        is_named = is_there and table[str(match.column)].kind is not Kind.NUMBER
        question = _("Is it 1 where “{column}” is “{category}”, and 0 elsewhere?").format(**dict(match))
        found[name] = Proposal(match, "" if is_named or seen[match.column] > 1 else question)
    return found


def _underscored(name: str) -> str:
    return re.sub(r"\s", "_", name)


def _unique(keys: Mapping[str, str]) -> dict[str, str]:
    """Each name by its key, unless another has the same."""
    counts = Counter(keys.values())
    return {key: name for name, key in keys.items() if key and counts[key] == 1}


def _one_hot(name: str, stems: Mapping[str, str], table: Table) -> tuple[Match, bool] | None:
    """As in JOB_Mgr. Also gives whether the column has that category."""
    options = []
    for at in reversed(range(1, len(name) - 1)):
        if name[at] in _JOINS and (stem := stems.get(_underscored(name[:at]))):
            column, rest = table[stem], name[at + 1 :]
            spaced = next((own for own in column.categories if _underscored(own) == rest), rest)
            is_there = _shared(column, [spaced]) > 0
            if rest in _BLANKS and not is_there:
                spaced, is_there = "", True
            if is_there or column.kind is not Kind.NUMBER or number_in(rest) is not None:
                options.append((Match(column=stem, category=spaced), is_there))
    return max(options, key=lambda option: option[1], default=None)


def _by_position(inputs: Sequence[Input], *tables: Table) -> dict[str, Proposal]:
    """If there are as many columns as features: of all kinds, without identifiers, or numbers only."""
    for table, kinds in product(tables, ([*Kind], [Kind.NUMBER, Kind.CATEGORY], [Kind.NUMBER])):
        if len(names := [column.name for column in table if column.kind in kinds]) == len(inputs):
            question = _("The model has no names. Is it “{column}”, which has the same place in the table?")
            return {
                one.name: Proposal(Match(column=name), question.format(column=name))
                for one, name in zip(inputs, names, strict=True)
            }
    return {one.name: Proposal(None, _("The model has no names. Which column is it?")) for one in inputs}


def _with_codes(one: Input, own: Proposal, column: Column, lists: list[list[str]]) -> Proposal:
    """It takes the first of the spare `lists` if that has the column's categories."""

    def coded(names: Sequence[str], question: str = "") -> Proposal:
        codes = {name: float(code) for code, name in enumerate(names)}
        return Proposal(
            Match(column=column.name, codes=codes), joined(" ", filter(None, [own.question, question]))
        )

    names = one.categories
    if names is None and (fitting := [i for i, spare in enumerate(lists) if _is_list_of(column, spare)]):
        names = lists.pop(fitting[0])
    if (own.match and own.match.codes) or column.kind is Kind.DATE:
        return own
    if names is not None:
        return coded(names)
    if column.kind is Kind.NUMBER or (not one.is_categorical and own_numbers(column) is not None):
        return own
    names = [*column.categories]
    lengths = [len(name) for name in names], [len(name.encode()) for name in names]
    if one.lengths in lengths and "".join(names).encode().startswith(bytes(one.beginning or ())):
        return coded(names)
    question = _(
        "The file does not say which number stands for which category. Are they in alphabetical order?"
    )
    return coded(names, question) if len(names) <= _MOST_GUESSED else own


def _is_list_of(column: Column, names: list[str]) -> bool:
    distinct = len(np.unique(column.values[~column.blank]))
    most = max(len(names), distinct) if column.kind is Kind.NUMBER else min(len(names), distinct)
    return _shared(column, names) > 0.75 * most


def _shared(column: Column, names: list[str]) -> int:
    """How many of these categories the column has."""
    if column.kind is not Kind.NUMBER:
        return len({*meant(column, names)} & {*column.categories})
    return int(
        np.isin([number for number in map(number_in, names) if number is not None], column.values).sum()
    )
