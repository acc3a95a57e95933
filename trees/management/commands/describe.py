from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from trees.core.base.errors import RulewoodError, counted, listed
from trees.core.base.formatting import aligned, number_text, one_line
from trees.core.data.roles import with_codes
from trees.core.explore.screening import Strength, screen, summary_of
from trees.core.ingest import ReadOptions
from trees.core.validation import Validation
from trees.management.files import FileCommand
from trees.management.flags import Options, add_flags, add_role_flags
from trees.management.roles import roles_in

Row = dict[str, Any]

_HEADINGS = {
    "name": "Column",
    "type": "Type",
    "missing": "Blanks",
    "distinct": "Distinct",
    "min": "Min",
    "max": "Max",
    "mean": "Mean",
    "gain": "Gain",
    "gain_ratio": "Gain ratio",
    "gini_decrease": "Gini decrease",
    "iv": "IV",
    "iv_floor": "Noise floor",
    "ks": "KS",
    "variance_explained": "Variance explained",
    "psi": "PSI",
}
_STRENGTHS = [name for name in _HEADINGS if hasattr(Strength, name)]


class Command(FileCommand):
    help = "Print a file's columns, and how much each says about a target."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file",
            type=Path,
            metavar="FILE",
            help="The table: text, a workbook, Parquet, SAS, SPSS or Stata.",
        )
        parser.add_argument("--target", metavar="NAME", help="Screen the other columns against this one.")
        parser.add_argument("--json", action="store_true", help="Print JSON, with every digit.")
        parser.add_argument(
            "--sort", choices=["missing", *_STRENGTHS], help="Highest first. By default, the file's order."
        )
        add_role_flags(parser, leave_out=("target", "ignore", "order"))
        add_flags(parser, "reading", ReadOptions)

    def run(self, options: Options) -> None:
        if options["sort"] in _STRENGTHS and not options["target"]:
            raise RulewoodError(f"--sort {options['sort']} needs a --target.")
        options = {**options, "target": options["target"] or ""}
        table = self.with_derived(self.read(options["file"], options), options)
        roles = roles_in(table, options)
        table.select(roles.special)
        rows = [*map(summary_of, with_codes(table, roles.special))]
        if roles.target:
            found = screen(table, roles, how=Validation.of() if roles.split_by else None)
            rows = [row | asdict(found.get(row["name"], Strength())) for row in rows]
            if leaks := [name for name, strength in found.items() if strength.likely_leak]:
                self.note([f"Likely leaks, which predict the target almost perfectly: {listed(leaks)}."])
            if noise := [name for name, strength in found.items() if strength.within_chance]:
                self.note([f"No stronger than chance: {listed(noise)}."])
        if by := options["sort"]:
            rows.sort(key=lambda row: 1 if row[by] is None else -row[by])
        if options["json"]:
            self.emit_json({"rows": table.n_rows, "columns": rows})
        else:
            self.emit(f"{counted(table.n_rows, 'row')}, {counted(len(rows), 'column')}\n\n{_text(rows)}")


def _text(rows: list[Row]) -> str:
    shown = [key for key in _HEADINGS if any(_cell(key, row.get(key)) for row in rows)]
    cells = ([_cell(key, row.get(key)) for key in shown] for row in rows)
    return aligned([[_HEADINGS[key] for key in shown], *cells], words=(0, 1))


def _cell(key: str, value: Any) -> str:
    if value is None or isinstance(value, str):
        return one_line(value or "")
    if key in _STRENGTHS:
        return f"{value:.4f}"
    return (
        f"{value:,}"
        if isinstance(value, int)
        else number_text(float(f"{value:.6g}") if key == "mean" else value)
    )
