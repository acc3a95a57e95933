import sys
from argparse import ArgumentParser
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.data.answers import answers_of, usable_rows
from trees.core.data.role_money import money_for, stakes_in
from trees.core.data.roles import Roles
from trees.core.data.sample import Target
from trees.core.data.table import Table
from trees.core.data.targets import target_of
from trees.core.export.reports.csv import write_table
from trees.core.ingest import ReadOptions
from trees.core.models.protocol import Names
from trees.core.models.rules.model import RuleSet
from trees.core.swap import plain_text, wording
from trees.core.swap.choosing import cohort_of, held_out
from trees.core.swap.cohort import Cohort
from trees.core.swap.deciders import Decider, decide
from trees.core.swap.retiring import Retiring
from trees.core.swap.sets import Swap
from trees.core.validation import divide
from trees.management.champions import add_champion_flags, champion_on, has_champion
from trees.management.files import FileCommand, model_at
from trees.management.flags import (
    Options,
    add_flags,
    add_role_flags,
    add_validation_flags,
    intermix,
    validation_in,
)
from trees.management.roles import roles_in

_OF_FITS = ("target", "task", "ignore", "include", "direction", "order")
_DECLINES = {"a": "--champion-declines", "b": "--declines"}


class Command(FileCommand):
    help = "Compare a challenger with a champion on a file: the rows kept, swapped in and swapped out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        intermix(parser)
        add = parser.add_argument
        about = "The champion, unless a formula or a column is."
        add("champion", type=Path, nargs="?", metavar="A.json", help=about)
        add("challenger", type=Path, metavar="B.json", help="The challenger.")
        add("file", type=Path, metavar="FILE")
        about = "An outcome of the challenger that means decline, or contact. It may be repeated."
        add("--declines", action="append", default=[], metavar="OUTCOME", help=about)
        about = "If the challenger is a scorecard, it declines the rows with up to this many points."
        add("--cut-off", type=int, metavar="POINTS", help=about)
        add(
            "--on-top",
            action="store_true",
            help="The challenger adds to the champion, and does not replace it.",
        )
        add(
            "--retire",
            action="store_true",
            help="Also show what retiring each of the challenger's rules does.",
        )
        add("--target", metavar="NAME", help="By default the challenger's, if the file has it.")
        about = "Print the file's rows in this swap set instead, as CSV. It is a key of the JSON's “sets”."
        add("--cell", metavar="SET", help=about)
        add("--json", action="store_true", help="Print all the figures as JSON.")
        add_champion_flags(parser, with_file=False)
        add_role_flags(parser, leave_out=_OF_FITS)
        add_validation_flags(parser, "as in the fit, to count only the held-out rows", ["folds"])
        add_flags(parser, "reading", ReadOptions)

    def run(self, options: Options) -> None:
        if not has_champion(options):
            raise RulewoodError(
                "Name a champion: a first model file, --champion-formula or --champion-column."
            )
        challenger, path = model_at(options["challenger"]), options["file"]
        table = self.with_derived(self.read(path, options), {**options, "target": ""})
        own = self.read_beside(table, path, challenger.used_features, options, challenger.target.feature)
        table, roles, target = self._population(table, own, challenger.target, options)
        a = champion_on(self, path, table, roles, options)
        b = decide(Decider.of(cut_off=options["cut_off"], declines=options["declines"]), own, challenger)
        cohort = self._cohort(table, roles, target, options)
        swap = Swap.of(cohort, a, b.on_top_of(a) if options["on_top"] else b)
        retired = []
        if options["retire"]:
            if not isinstance(challenger, RuleSet):
                raise RulewoodError("Only a rule set has rules to retire.")
            among = cohort.among(a.let_through()) if options["on_top"] else cohort
            retired = Retiring.of(challenger, own, among).lines
        self.note([*swap.notes, *(f"{text} Use {_DECLINES[side]}." for side, text in swap.questions.items())])
        if options["cell"]:
            cells = self.read_as(path, (), options).cells
            write_table(cells.take(swap.rows_in(options["cell"])), sys.stdout.buffer, exact=True)
        elif options["json"]:
            report = {"headline": " ".join(wording.headline(swap)), **swap.to_json()}
            report |= {"retiring": [*map(asdict, retired)]} if options["retire"] else {}
            self.emit_json(report)
        else:
            self.emit(plain_text.report(swap, retired))

    def _cohort(self, table: Table, roles: Roles, target: Target, options: Options) -> Cohort:
        cohort, how = cohort_of(table, roles, target), validation_in(options, roles)
        if how.validation != "none" and (parts := divide(table, roles, how)).validation:
            self.note([f"Counted on {parts.description}."])
            return held_out(cohort, parts, table, roles, how)
        self.note(["Counted on all the rows. If a model learned from some, add the fit's validation flags."])
        return cohort

    def _population(
        self, table: Table, own: Table, target: Target, options: Options
    ) -> tuple[Table, Roles, Target]:
        roles = roles_in(table, {**options, "target": options["target"] or target.name})
        if money_for(table, roles) != roles:
            stakes_in(table, roles, np.arange(0))  # it says what is wrong
        if options["target"] or roles.event or roles.event_when:
            found = answers_of(table, roles)
            answers = found.column.take(usable_rows(found)[0])
            return table, roles, target_of(answers, "classification", roles.event)[0]
        if target.name not in own:
            self.note([f"The file has no “{target.name}”, so no outcome is known."])
            return table, roles, target
        # Under a name of its own, since a formula may test the column that it was mapped from.
        answers = replace(own[target.name], name=Names(table.names).add(target.name))
        return Table.of([*table, answers]), roles.replace(target=answers.name), target
