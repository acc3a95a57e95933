from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import aligned
from trees.core.comparison import wording
from trees.core.comparison.entrants import Entrant
from trees.core.comparison.lineup import MOST_MODELS, Lineup, Terms
from trees.core.data.table import Array
from trees.core.derive import with_derived
from trees.core.models.protocol import Model
from trees.core.models.scorecard.model import Scorecard
from trees.core.report.file_rows import FileRows, made_by
from trees.core.rulesets.goal import USUAL_BUDGET
from trees.core.scorecard.cut_off import cut_off_on
from trees.core.swap.deciders import Verdicts
from trees.management.champions import add_champion_flags, champion_name, champion_on, has_champion
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options, add_flags, chosen, intermix
from trees.management.model_rows import ModelRows, add_held_out_flags, add_rows_flags, recognised, rows_for

_SEEN = "It may have learned from these very rows, which flatter it."


class Command(FileCommand):
    help = "Set any number of models side by side on the rows that were held out of the first, best first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        intermix(parser)
        parser.add_argument("models", type=Path, nargs="+", metavar="MODEL.json")
        parser.add_argument("--json", action="store_true", help="Print all the figures as JSON.")
        add_flags(parser, "judging", Terms)
        add_champion_flags(parser)
        add_held_out_flags(parser)
        add_rows_flags(parser, "split_by", "ordered")

    def run(self, options: Options) -> None:
        if len(paths := [*dict.fromkeys(options["models"])]) > MOST_MODELS:
            raise RulewoodError(f"At most {MOST_MODELS} models can be set side by side.")
        models = [*map(model_at, paths)]
        own = rows_for(self, models[0], options)
        rows = recognised(models[0], own, None, options)
        positions = rows.parts.tested_rows if rows.parts and rows.others else own.chosen.rows
        verdicts = None
        if has_champion(options):
            verdicts = champion_on(self, options["file"], own.table, own.roles, options)
        entrants = [
            self._entrant(path, model, own, rows, positions, _share(verdicts, rows), options)
            for path, model in zip(paths, models, strict=True)
        ]
        if verdicts:
            entrants.append(Entrant.of_policy(champion_name(options), verdicts.take(positions)))
        lineup = Lineup.of(rows.others or own.chosen.sample, entrants, chosen(Terms, options))
        self.note([rows.basis, *wording.cautions(lineup), *(entrant.note for entrant in entrants)])
        if options["json"]:
            self.emit_json(wording.to_json(lineup))
        else:
            self.emit(f"{' '.join(wording.headline(lineup))}\n\n{_table(lineup)}")

    def _entrant(
        self,
        path: Path,
        model: Model,
        own: ModelRows,
        rows: FileRows,
        positions: Array,
        share: float,
        options: Options,
    ) -> Entrant:
        """It is fairly tested if it was fitted on the first model's training rows, or the user vouches."""
        features = model.used_features
        table = with_derived(self.read_beside(own.table, options["file"], features, options), features)
        entrant = Entrant.of_model(path.stem, model, table.take(positions), own.chosen.sample.target)
        is_fair = options["held_out"]
        if rows.parts and rows.training and rows.others:
            training = replace(rows.training, table=table.take(rows.parts.training_rows))
            if (is_fair := made_by(model, training)) and isinstance(model, Scorecard):
                entrant = replace(entrant, cut_off=cut_off_on(model, training, share))
        return entrant if is_fair else replace(entrant, caution=_SEEN)


def _share(in_force: Verdicts | None, rows: FileRows) -> float:
    """Of the training rows, that a scorecard without payoffs should decline."""
    if not (in_force and rows.parts and rows.training):
        return USUAL_BUDGET
    flagged = in_force.picked()[rows.parts.training_rows]
    return float(np.average(flagged, weights=rows.training.weights)) or USUAL_BUDGET


def _table(lineup: Lineup) -> str:
    """A column for each model, as there are more figures than models."""
    lines, titles = lineup.lines, wording.titles(lineup)
    cells = [wording.cells(lineup, line) for line in lines]
    gaps = [wording.gap_texts(lineup.by, line.behind) if line.behind else ("–", "–") for line in lines]
    return aligned(
        [
            ["", *("in force" if line.entrant.in_force else line.entrant.name for line in lines)],
            *([title, *(own[name] for own in cells)] for name, title in titles.items()),
            ["Behind the best", *(change for change, _interval in gaps)],
            ["  95% interval", *(interval for _change, interval in gaps)],
        ]
    )
