from argparse import SUPPRESS, ArgumentParser
from datetime import date
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.export import DIALECTS
from trees.core.ingest import ReadOptions
from trees.core.models.protocol import Model
from trees.core.monitor import PERIODS, Baseline, watch
from trees.core.monitor.output import as_json, as_text
from trees.core.monitor.periods import day_of
from trees.core.monitor.query import Counting, counting_query
from trees.core.report import file_rows
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options, add_flags, add_validation_flags, intermix, is_divided
from trees.management.model_rows import recognised, rows_for
from trees.management.monitoring import exclusions_in, rows_in, tally_in


class Command(FileCommand):
    help = "Watch a model on dated rows: volume, rates and PSI by period, with what has changed and why."

    def add_arguments(self, parser: ArgumentParser) -> None:
        intermix(parser)
        add = parser.add_argument
        add("model", type=Path, metavar="MODEL.json")
        add(
            "file",
            type=Path,
            metavar="FILE",
            nargs="?",
            help="The new rows, or the result of the model's counting query.",
        )
        add("--by", metavar="DATECOL", help="The column that dates the rows.")
        add("--period", choices=PERIODS, default="month", help="Default: month.")
        about = (
            "Rows that the model did not learn from, to compare with; or its own file, if flags divide it."
        )
        add("--baseline", type=Path, metavar="FILE", help=about)
        add("--split-by", default=SUPPRESS, metavar="NAME", help="The baseline's date or sample column.")
        add("--weight", metavar="NAME", help="The column of weights, for rates.")
        about = "Leave out the rows where it is true. It may be repeated."
        add("--exclude", action="append", default=[], metavar="FORMULA", help=about)
        about = "The outcomes of later rows are taken as not yet known."
        add("--outcomes-until", type=date.fromisoformat, metavar="YYYY-MM-DD", help=about)
        add("--json", action="store_true", help="Print all the figures as JSON.")
        add = parser.add_argument_group("counting in a warehouse").add_argument
        add("--query", choices=[*DIALECTS], metavar="DIALECT", help="Print the counting query instead.")
        add("--table", default="data", metavar="NAME", help="The table that it counts. Default: data.")
        add(
            "--each",
            choices=("day", "month", "code"),
            default="day",
            help=Counting.model_fields["each"].description,
        )
        add("--no-outcomes", action="store_true", help="That table has no target column.")
        add_validation_flags(parser, "as in the fit, to find the baseline's held-out rows", ["folds"])
        add_flags(parser, "reading", ReadOptions, leave_out=("types", "case"))

    def run(self, options: Options) -> None:
        model = model_at(options["model"])
        if options["query"]:
            self.emit(self._query(model, options))
            return
        until = options["outcomes_until"]
        tally = tally_in(self, model, options).known_until(until and day_of(until))
        baseline = self._baseline(model, options)
        found = watch(model, baseline, tally, options["period"])
        self.note(
            [
                found.basis,
                *found.notes,
                "" if baseline else "Give --baseline FILE to compare with held-out rows.",
            ]
        )
        if options["json"]:
            self.emit_json(as_json(found))
        else:
            self.emit(as_text(found))

    def _baseline(self, model: Model, options: Options) -> Baseline | None:
        path = options["baseline"]
        if not is_divided(options):
            return (
                Baseline.of_rows(model, rows_in(self, model, path, options)[0], options["weight"])
                if path
                else None
            )
        if not path:
            raise RulewoodError("The validation flags divide the baseline: give --baseline FILE too.")
        exclusions = [{"formula": formula} for formula in options["exclude"]]
        options = {**options, "file": path, "exclusions": exclusions, "derive": [], "held_out": False}
        return file_rows.baseline(model, recognised(model, rows_for(self, model, options), None, options))

    def _query(self, model: Model, options: Options) -> str:
        if not options["by"]:
            raise RulewoodError("Name the table's date column with --by.")
        if options["exclude"] and not options["file"]:
            raise RulewoodError(
                "With --exclude, give a file of a few rows too, which shows the columns' types."
            )
        how = {"dialect": options["query"], "outcomes": not options["no_outcomes"]}
        counting = Counting.of(**how, **{name: options[name] for name in ("by", "table", "each")})
        exclusions = exclusions_in(self.read(options["file"], options), options) if options["exclude"] else []
        return counting_query(
            model, counting, options["model"].name, weight=options["weight"], exclusions=exclusions
        )
