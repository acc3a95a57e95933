"""From a table to the forest's flag, and to rules that describe it. It loads SciPy, so import it late."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError, counted, listed
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.base.threads import one_blas_thread
from trees.core.data.conditions import Conjunction
from trees.core.data.features import Kind
from trees.core.data.flags import CLASSES, FLAGGED
from trees.core.data.orders import evident_order
from trees.core.data.roles import Roles, left_out_of
from trees.core.data.selection import select
from trees.core.data.table import BLANK_CODE, Array, Column, Table
from trees.core.ingest.identifiers import number_is_key, text_is_key
from trees.core.models.protocol import Names
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.rounding import rounded_rules
from trees.core.stats.histogram import known_values
from trees.core.unusual.clues import Clue, Studied, distinct, strongest
from trees.core.unusual.clumps import clumps
from trees.core.unusual.combinations import out_of_place, rare_pairs, standard_ranks
from trees.core.unusual.describing import describe
from trees.core.unusual.forest import forest_scores
from trees.core.unusual.groups import Summary, by_score, listed_rows, summary_of
from trees.core.unusual.params import ADDED, UnusualParams
from trees.core.validation import Parts, Validation, divide

LEAST_ROWS = 100
MOST_COMBINED = 200  # columns
_LEAST_TO_HOLD_OUT = 30  # flagged rows
_PROBE = 20_000  # rows that say which columns are related
_ALONG = 0.3  # a rank correlation
_ROUNDING = 0.03  # of a rule's rows, that may cross a cut to make it round


@dataclass(frozen=True, eq=False)
class Flagged:
    """A table with the forest's score, flag and clue as its first columns. The flag is its target."""

    table: Table
    roles: Roles
    validation: Validation
    notes: list[str]
    rules: tuple[Conjunction, ...] = ()

    @property
    def scores(self) -> Array:
        """NaN for a row that the exclusions left out."""
        return self.table.columns[0].values

    @property
    def flags(self) -> Array:
        return self.table.columns[1].values == 0

    def flagged_rows(self) -> list[dict[str, Any]]:
        return listed_rows(self.table, by_score(self.table, np.flatnonzero(self.flags)))

    @property
    def outcomes(self) -> tuple[str, ...]:
        return *[_("unusual")] * len(self.rules), _("usual")

    @cached_property
    def parts(self) -> Parts:
        parts = divide(self.table, self.roles, self.validation)
        if (training := parts.training).target.is_binary:
            return parts
        target = replace(training.target, classes=CLASSES, event=0)  # though no row is flagged
        return replace(parts, training=replace(training, target=target, y=training.y + 1))

    @cached_property
    def rule_set(self) -> RuleSet:
        return RuleSet.of(self.parts.training, self.rules, self.outcomes)

    def summary(self) -> Summary:
        whole = select(self.table, self.roles).sample if self.parts.validation else self.parts.training
        return summary_of(self.rule_set, whole)


@one_blas_thread()
def find_unusual(table: Table, roles: Roles, params: UnusualParams, progress: Progress = silent) -> Flagged:
    """Of the roles, it follows the columns left out, the codes, the orders and the exclusions.

    Their target need not exist. If it does, the forest does not see it.
    """
    roles, notes = _own_roles(table, roles)
    chosen = select(
        _with_flags(table, roles, np.arange(table.n_rows), 0, np.zeros(table.n_rows, bool)), roles
    )
    if (n_rows := len(chosen.rows)) < LEAST_ROWS:
        message = _("It takes at least {least} rows to tell what is usual, and there are {rows:,}.")
        raise RulewoodError(message.format(least=LEAST_ROWS, rows=n_rows))
    if len(chosen.sample.table.columns) > MOST_COMBINED:
        note = _("Only the first {most} columns were looked at in combinations.")
        notes.append(note.format(most=MOST_COMBINED))
    seed, untested = params.random_state, Validation.of(validation="none")
    if not (clues := _clues(chosen.sample.table, seed, part(progress, 0, 0.5, _("Looking for clues")))):
        note = _("Nothing stands apart in these {rows}: no value or combination is further out than chance.")
        notes.insert(0, note.format(rows=counted(n_rows, "row")))
        return Flagged(
            _with_flags(table, roles, chosen.rows, 0.5, np.zeros(n_rows, bool)), roles, untested, notes
        )
    scores = forest_scores(clues, n_rows, seed, part(progress, 0.5, 0.8, _("Growing the forest")))
    worth = _worth(scores, params.most_flagged)
    how = Validation.of(split_seed=seed) if np.count_nonzero(worth) >= _LEAST_TO_HOLD_OUT else untested
    table = _with_flags(table, roles, chosen.rows, scores.round(4), worth > 0, clues)
    found = Flagged(table, roles.replace(event=FLAGGED), how, notes)
    progress(0.8, _("Describing the flagged rows"))
    training = np.searchsorted(chosen.rows, found.parts.training_rows)
    places = np.full(n_rows, -1)
    places[training] = np.arange(len(training))
    sample, clues = found.parts.training, [clue.among(places) for clue in clues]
    rules = RuleSet.of(sample, describe(sample.table, worth[training], clues, params.max_rules))
    return replace(found, rules=tuple(rounded_rules(rules, sample.table, _ROUNDING)[0]))


def _own_roles(table: Table, roles: Roles) -> tuple[Roles, list[str]]:
    score, flag, clue = map(Names(table.names).add, ADDED)
    unseen = [name for name in (roles.target, roles.weight, roles.split_by) if name and name in table]
    keys = [c.name for c in table if c.name not in (*roles.include, *roles.ignore, *unseen) and _is_key(c)]
    if {*table.names} <= {*unseen, *keys, *left_out_of(roles, table)}:
        raise RulewoodError(_("No column is left to look at: all are identifiers, free text or left out."))
    orders = _evident_orders(table) | roles.ordered
    own = Roles.of(
        target=flag,
        ignore=[score, clue, *roles.ignore, *unseen, *keys],
        ordered=orders,
        direction=dict.fromkeys(orders, "none"),  # the flag cannot tell which end is the worse
        **roles.model_dump(include={"include", "special", "exclusions"}),
    )
    notes = (
        (_("The forest did not see the target, weight or sample column: {names}."), unseen),
        (_("Left out as identifiers or free text: {names}."), keys),
    )
    return own, [note.format(names=listed(names)) for note, names in notes if names]


def _is_key(column: Column) -> bool:
    """A file's are known already, but not a DataFrame's."""
    if column.kind is Kind.NUMBER:
        known = np.sort(known_values(column))
        repeats = int(np.count_nonzero(known[1:] == known[:-1]))
        return bool(number_is_key(column.name, known, len(known) - repeats))
    filled = int(np.count_nonzero(column.values != BLANK_CODE))
    return column.kind is Kind.CATEGORY and bool(text_is_key(column.name, column.levels, filled, len(column)))


def _evident_orders(table: Table) -> dict[str, tuple[str, ...]]:
    """Codes such as A1 to G5 may be mere names, so some number must rise or fall along them."""
    probe, found = table.take(np.arange(0, table.n_rows, 1 + table.n_rows // _PROBE)), {}
    numbers = [standard_ranks(column.values) for column in probe if column.kind is Kind.NUMBER]
    for column in probe:
        if column.kind is Kind.CATEGORY and (order := evident_order(column)):
            ranks = standard_ranks(column.in_order(order.categories).searched.values)
            if order.certain or any(abs(ranks @ one) >= _ALONG * probe.n_rows for one in numbers):
                found[column.name] = order.categories
    return found


def _with_flags(
    table: Table, roles: Roles, rows: Array, scores: Array | float, flags: Array, clues: Sequence[Clue] = ()
) -> Table:
    """Other rows than these are blank. A flagged row's clue is named by its columns."""
    numbers, codes = np.full(table.n_rows, np.nan), np.full(table.n_rows, BLANK_CODE, np.int32)
    numbers[rows], codes[rows] = scores, ~flags
    which = np.full(table.n_rows, -1)
    which[rows[flags]] = strongest(clues, len(rows))[1][flags]
    names = pa.array([" + ".join(clue.columns) for clue in clues], pa.large_string())
    score, clue = roles.ignore[:2]
    added = (
        Column(score, Kind.NUMBER, numbers),
        Column(roles.target, Kind.CATEGORY, codes, pa.array(CLASSES, pa.large_string())),
        Column.of_text(clue, names.take(pa.array(which, mask=which < 0)), Kind.TEXT),
    )
    return table.with_columns([*added, *table])


def _clues(table: Table, seed: int, progress: Progress) -> list[Clue]:
    columns, clues = [*map(Studied, table)], list[Clue]()
    for i, one in enumerate(columns):
        progress(0.4 * i / len(columns), "")
        clues += one.clues
    # A rule that joins a date to anything would never match again.
    combined = [one for one in columns if one.column.kind is not Kind.DATE][:MOST_COMBINED]
    probe = np.random.default_rng(seed).permutation(table.n_rows)[:_PROBE]
    for i, finder in enumerate((out_of_place, rare_pairs, clumps)):
        progress(0.4 + 0.2 * i, "")
        clues += finder(combined, probe)
    return distinct(clues)


def _worth(scores: Array, share: float) -> Array:
    """From 1 to 3 for the flagged rows, by their score, and 0 for the others."""
    most = max(1, int(share * len(scores)))
    bar = np.partition(scores, -most - 1)[-most - 1]
    room, tied = most - np.count_nonzero(scores > bar), np.count_nonzero(scores == bar)
    if bar > scores.min() and (room == most or 2 * room >= tied):  # rows that are alike go together
        bar = scores[scores < bar].max()
    return np.where(scores > bar, 1 + 2 * (scores - bar) / (scores.max() - bar), 0)
