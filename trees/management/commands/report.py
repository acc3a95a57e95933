from argparse import ArgumentParser
from datetime import date
from pathlib import Path

import django
from django.conf import settings
from django.utils import translation

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.export.disclosure import TINY
from trees.core.models.protocol import Model
from trees.core.monitor import PERIODS, Watch, watch
from trees.core.report import WRITERS, check_cut_off, document_of, file_rows
from trees.core.report.approval import proof_of
from trees.core.report.data import data_of
from trees.core.report.dossier import Compared, Dossier
from trees.core.report.file_rows import FileRows
from trees.core.report.words import formula_words, identifiers_in
from trees.core.swap.choosing import cohort_of, held_out
from trees.core.swap.deciders import Decider, decide
from trees.core.swap.sets import Swap
from trees.core.validation import Validation
from trees.core.verify import Original, verify
from trees.management.champions import add_champion_flags, champion_name, champion_on, has_champion
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options, chosen
from trees.management.model_rows import ModelRows, add_held_out_flags, add_rows_flags, recognised, rows_for
from trees.management.monitoring import tally_in


class Command(FileCommand):
    help = "Write a report on a model for those who must approve it, as a page or a workbook."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("model", type=Path, metavar="MODEL.json")
        add_rows_flags(parser, "split_by", "ordered")
        add("--out", type=Path, required=True, metavar="REPORT.html|REPORT.xlsx")
        add("--language", choices=[code for code, _name in settings.LANGUAGES], default="en")
        add("--title", default="", help="By default, the model file's name.")
        add("--cut-off", type=int, metavar="POINTS", help="A scorecard declines up to this many points.")
        add(
            "--show-tiny",
            action="store_true",
            help=f"Also print the outcomes of groups of under {TINY} rows.",
        )
        about = "Held-out rows, if the file trained the model."
        add("--validation-file", type=Path, metavar="FILE", help=about)
        add_held_out_flags(parser)
        add = parser.add_argument_group("stability").add_argument
        add("--monitor", type=Path, metavar="FILE", help="Later rows, or the result of the counting query.")
        add("--by", metavar="DATECOL", help="The column that dates those rows, or else the file's own.")
        add("--period", choices=PERIODS, default="month", help="Default: month.")
        add_champion_flags(parser)

    def run(self, options: Options) -> None:
        if (writer := WRITERS.get(options["out"].suffix.lower().removeprefix("."))) is None:
            raise RulewoodError("The name after --out must end in .html or .xlsx.")
        model = model_at(options["model"])
        check_cut_off(model.kind, options["cut_off"])
        django.setup()  # which file commands otherwise do without; it brings the translations
        with translation.override(options["language"]):
            self.emit(writer(document_of(self._dossier(model, options), options["language"])), options["out"])

    def _dossier(self, model: Model, options: Options) -> Dossier:
        own = rows_for(self, model, options)
        path = options["validation_file"]
        second = rows_for(self, model, {**options, "file": path}) if path else None
        rows = recognised(model, own, second, options)
        self.note([rows.basis, *filter(None, [rows.provenance.warning])])
        compared = self._compared(model, second or own, rows, {**options, "file": path or options["file"]})
        watched = self._watch(model, own, rows, options)
        proof = proof_of(verify(model, own.reading.table, original=Original(options["file"], own.reading)))
        files = {_("Model file"): options["model"], _("File"): options["file"], _("Validation file"): path}
        facts = [(title, file.name) for title, file in files.items() if file]
        dossier = Dossier(
            model,
            options["title"] or options["model"].stem,
            date.today(),
            proof,
            data=data_of(own.table, own.roles, facts, own.chosen.notes),
            cut_off=options["cut_off"],
            compared=compared,
            watch=watched,
            watch_notes=[_("These periods include the rows that the model was fitted on.")]
            if watched and rows.training and not options["monitor"]
            else [],
            least=0 if options["show_tiny"] else TINY,
        )
        return file_rows.measured(dossier, rows)

    def _watch(self, model: Model, own: ModelRows, rows: FileRows, options: Options) -> Watch | None:
        if not (options["monitor"] or options["by"]):
            return None
        exclusions = [one.formula for one in own.roles.exclusions]
        asked = {
            "file": options["monitor"] or options["file"],
            "weight": own.roles.weight,
            "exclude": exclusions,
        }
        baseline = file_rows.baseline(model, rows) if options["monitor"] else None
        return watch(model, baseline, tally_in(self, model, {**options, **asked}), options["period"])

    def _compared(self, model: Model, own: ModelRows, rows: FileRows, options: Options) -> Compared | str:
        if not has_champion(options):
            return ""
        cohort = cohort_of(own.table, own.roles, model.target)
        if rows.parts and rows.others:
            cohort = held_out(cohort, rows.parts, own.table, own.roles, chosen(Validation, options))
        challenger = decide(Decider.of(cut_off=options["cut_off"]), own.reading.table, model)
        champion, name = (
            champion_on(self, options["file"], own.table, own.roles, options),
            champion_name(options),
        )
        if options["champion_formula"]:
            name = formula_words(name, identifiers_in(own.table))
        unknown = _("The champion may have been fitted on these rows, which would flatter it.")
        return Compared(Swap.of(cohort, champion, challenger), name, [unknown] if options["champion"] else [])
