from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from trees.core.base.errors import counted
from trees.core.base.formatting import one_line, percent_text
from trees.core.ingest import ReadOptions
from trees.core.unusual.groups import Summary, fidelity_of
from trees.core.unusual.params import UnusualParams
from trees.management.files import FileCommand
from trees.management.flags import Options, add_flags, add_role_flags, chosen
from trees.management.roles import roles_in

_NO_PART = "target task event event_when non_event_when weight amount payoff split_by direction order"


class Command(FileCommand):
    help = "Describe in a few rules the rows that an isolation forest finds unusual. It needs no target."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file",
            type=Path,
            metavar="FILE",
            help="The table: text, a workbook, Parquet, SAS, SPSS or Stata.",
        )
        parser.add_argument("--out", type=Path, metavar="MODEL.json", help="Save the rules here.")
        parser.add_argument(
            "--json", action="store_true", help="Print JSON, with fidelity and the flagged rows."
        )
        add_role_flags(parser, _NO_PART.split())
        add_flags(parser, "unusual rows", UnusualParams)
        add_flags(parser, "reading", ReadOptions)

    def run(self, options: Options) -> None:
        from trees.core.unusual.finding import find_unusual

        params, options = chosen(UnusualParams, options), {**options, "target": ""}
        table = self.with_derived(self.read(options["file"], options), options)
        found = find_unusual(table, roles_in(table, options), params)
        self.note([*found.notes, *found.parts.notes])
        self.save(found.rule_set, options)
        summary = found.summary()
        if options["json"]:
            more = {
                "fidelity": asdict(fidelity_of(found.rule_set, found.parts)) if found.rules else None,
                "flagged_rows": found.flagged_rows(),
            }
            self.emit_json(asdict(summary) | more)
        elif summary.flagged:
            self.emit("".join(f"{one_line(line)}\n" for line in _lines(summary)))
        else:
            self.emit("No unusual rows.\n")


def _lines(summary: Summary) -> Iterator[str]:
    yield f"{summary.lead} A flag is no observed outcome."
    for group in summary.groups:
        yield ""
        yield f"Rule {group.rule_id}: {group.text}"
        yield f"  {counted(group.rows, 'row')} ({percent_text(group.share, 2)}), {group.flagged:,} flagged"
        yield from (f"  {difference.text}" for difference in group.differences)
