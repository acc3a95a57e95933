"""Counting a file of later rows, for the commands that watch a model."""

from pathlib import Path

import numpy as np
from django.conf import settings

from trees.core.base.errors import RulewoodError, counted, unknown
from trees.core.data.features import Feature, Kind
from trees.core.data.formula import Formula
from trees.core.data.population import Exclusion, first_holding
from trees.core.data.table import Column, Table
from trees.core.ingest import Limits, ReadOptions
from trees.core.models.protocol import Model
from trees.core.monitor import Tally, tally_of
from trees.core.monitor.dating import dates_in
from trees.core.monitor.results import read_result
from trees.management.files import FileCommand
from trees.management.flags import Options, chosen


def tally_in(command: FileCommand, model: Model, options: Options) -> Tally:
    if not options["file"]:
        raise RulewoodError("Give the file of new rows, or --query for a query that counts them.")
    if tally := read_result(options["file"], model, Limits.of(**settings.TABLE_LIMITS)):
        return tally
    if not options["by"]:
        raise RulewoodError("Name the file's date column with --by.")
    table, dates = rows_in(command, model, options["file"], options, options["by"])
    tally = tally_of(model, table, dates or 0, options["weight"])
    if not len(tally.days):
        raise RulewoodError("There are no rows with a date to count.")
    return tally


def rows_in(
    command: FileCommand, model: Model, path: Path, options: Options, by: str = ""
) -> tuple[Table, Column | None]:
    weight = [Feature(options["weight"], Kind.NUMBER)] if options["weight"] else []
    reading = command.read_as(path, model.used_features, options, [model.target.feature, *weight])
    if weight and weight[0].name not in reading.table:
        raise unknown("column", weight[0].name, reading.cells.column_names)
    table, dates = reading.table, dates_in(reading, by, chosen(ReadOptions, options)) if by else None
    if not options["exclude"]:
        return table, dates
    whole = command.read(path, options)
    if whole.n_rows != table.n_rows:
        raise RulewoodError("The model finds other rows in the file. Say where they start with --header-row.")
    kept = np.flatnonzero(first_holding(exclusions_in(whole, options), whole) == len(options["exclude"]))
    command.note([f"The exclusions take {counted(table.n_rows - len(kept), 'row')} of {path.name}."])
    return table.take(kept), dates and dates.take(kept)


def exclusions_in(table: Table, options: Options) -> list[Formula]:
    return [Exclusion.of(formula=text).parsed(table) for text in options["exclude"]]
