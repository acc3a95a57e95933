"""The section on the data: where the rows came from, which were left out, and which columns are used."""

from collections.abc import Iterable, Iterator

from trees.core.base.errors import and_more
from trees.core.base.formatting import clipped, number_text
from trees.core.base.i18n import _
from trees.core.data.answers import answers_of, usable_rows
from trees.core.data.features import Feature
from trees.core.data.population import class_text
from trees.core.data.roles import Roles
from trees.core.data.table import Table
from trees.core.derive import recipe_of
from trees.core.explore.waterfall import Line, waterfall
from trees.core.export.reports.document import Block, Facts, Field, Grid, Text
from trees.core.export.reports.groups import withheld
from trees.core.report.dossier import Data, Dossier
from trees.core.report.words import LONGEST, formula_words, identifiers_in

_MOST_NAMES = 30


def data_of(table: Table, roles: Roles, facts: list[tuple[str, str]], notes: Iterable[str]) -> Data:
    """Of the notes, it drops those that the table of exclusions repeats, and those that quote a formula."""
    population = waterfall(table, roles)
    known = {*usable_rows(answers_of(table, roles))[1], *population.notes}
    return Data(
        facts, roles, population, identifiers_in(table), [note for note in notes if note not in known]
    )


def blocks(dossier: Dossier) -> Iterator[Block]:
    yield Facts([*_facts(dossier)])
    if data := dossier.data:
        yield _population(dossier, data)
        yield from (Text(clipped(note, LONGEST), "note") for note in data.notes)
    else:
        yield Text(_("This model has no table here, so only the counts in its own file are known."))
    if dossier.record is None:
        yield Text(
            _("This report is of a model file, which does not record who made or published it."), "note"
        )
    if described := [
        (one.name, said)
        for one in dossier.model.used_features
        if (said := _treatment(one, dossier.identifiers))
    ]:
        names, treatments = zip(*described[:_MOST_NAMES], strict=True)
        yield Text(_("Derived columns and special codes"), "heading")
        yield Facts([*zip(names, treatments, strict=True)])


def _facts(dossier: Dossier) -> Iterator[tuple[str, str]]:
    target, data = dossier.model.target, dossier.data
    yield from data.facts if data else ()
    yield _("Target"), target.name
    if recipe := recipe_of(target.feature):
        yield _("Defined as"), recipe.describe()
    elif target.followed_class is not None:
        yield _("Event class"), class_text(target.followed_class)
    if len(target.classes) > 2:
        yield _("Classes"), _names(target.classes)
    if data and data.roles.weight:
        yield (
            _("Weight"),
            _("“{name}”. Shares, events, rates and money are weighted, and rows are not.").format(
                name=data.roles.weight
            ),
        )
    if dossier.held_out_as:
        yield _("Validation"), dossier.held_out_as
    if features := dossier.model.used_features:
        yield _("Columns used"), _names([feature.name for feature in features])


def _names(names: list[str] | tuple[str, ...]) -> str:
    return and_more(_(", ").join(names[:_MOST_NAMES]), len(names) - _MOST_NAMES)


def _treatment(feature: Feature, private: frozenset[str]) -> str:
    if recipe := recipe_of(feature):
        identifiers = [source.name for source in recipe.sources if source.name in private]
        return (
            _("made from {names}").format(names=_names(identifiers))
            if identifiers
            else clipped(recipe.describe(), LONGEST)
        )
    codes = _names([*map(number_text, feature.special)])
    return codes and _("special codes: {codes}").format(codes=codes)


def _population(dossier: Dossier, data: Data) -> Grid:
    """From all the rows down to the population, and then the samples that the model has."""
    lines, groups = data.population.lines, dossier.groups()
    lines = lines if len(lines) > 2 else lines[:1]
    rows = [line.rows for line in lines]
    labels = [_line_label(line, data) for line in lines]
    rates = withheld((line.rate for line in lines), rows, dossier.least)
    depths = [int(line.cause not in ("all", "population")) for line in lines]
    for position, sample in enumerate(groups.samples):
        size, rate = groups.fields(position, "rows", "rate")
        labels.append(sample.title)
        rows.append(size.total)
        rates.append(rate.total)
    # Samples from another table are no part of this population.
    depths += [int(sum(rows[len(lines) :]) <= lines[-1].rows)] * len(groups.samples)
    fields = [Field("", "text", labels), Field(_("Rows"), "count", rows)]
    fields += [Field(rate.heading, rate.style, rates)] if dossier.model.target.followed is not None else []
    return Grid(
        _("Exclusions and samples"), fields, "" if len(lines) > 1 else _("No row is excluded."), depths
    )


def _line_label(line: Line, data: Data) -> str:
    if line.cause in ("all", "population"):
        return line.name
    formula = line.formula and formula_words(line.formula, data.identifiers)
    cause = f"{line.name} ({formula})" if line.name and formula else line.name or formula
    return _("Left out: {cause}").format(cause=cause)


def money_terms(dossier: Dossier) -> Iterator[Block]:
    """What the sums of money mean."""
    if (data := dossier.data) is None:
        return
    pairs = [(_("Amount"), data.roles.amount)] if data.roles.amount else []
    for outcome, payoff in sorted(data.roles.payoff.items()):
        sides = {side: formula_words(formula, data.identifiers) for side, formula in payoff}
        pairs.append(
            (
                _("Payoff of “{outcome}”").format(outcome=outcome),
                _("{on_event} on an event, and {on_non_event} otherwise").format(**sides),
            )
        )
    yield Facts(pairs)
    yield from (Text(note, "note") for note in dossier.validated.money_notes if note not in data.notes)
