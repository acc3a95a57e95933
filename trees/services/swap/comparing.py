"""A revision against a champion: the figures, and the rows behind them."""

from dataclasses import asdict, dataclass
from functools import cached_property, partial
from io import BytesIO
from typing import IO, Any

import pyarrow as pa

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.data.table import Array, Column, Table
from trees.core.export.reports.csv import write_table
from trees.core.models.protocol import Names
from trees.core.models.rules.model import RuleSet
from trees.core.swap.retiring import Retiring
from trees.core.swap.sets import Swap
from trees.core.swap.wording import headline
from trees.models import Job, Revision, User
from trees.services import results
from trees.services.library import revision_jobs
from trees.services.library.champions import Champion
from trees.services.library.source import Source
from trees.services.swap.trials import Rows, Trial
from trees.storage import bounds

DECIDING_KINDS = ("rules", "tree", "scorecard")
RULE = "rule-"  # and a number: the cell of the rows that retiring that rule would change


@dataclass(frozen=True)
class Comparison:
    revision: Revision
    champion: Champion | None = None
    rows: Rows = "validation"
    cut_off: int | None = None  # these two say how to read the challenger
    declines: tuple[str, ...] = ()

    @cached_property
    def trial(self) -> Trial:
        return Trial(Source.of(self.revision), self.rows)

    @property
    def challenger(self) -> Champion:
        model, number = self.revision.model_id, self.revision.number
        return Champion.of(model=model, revision=number, cut_off=self.cut_off, declines=self.declines)

    @cached_property
    def swap(self) -> Swap:
        if self.champion is None:
            raise RulewoodError(_("This table has no policy in force. Name a champion to compare with."))
        return self.trial.swap(self.champion, self.challenger)

    @cached_property
    def retiring(self) -> Retiring:
        if self.revision.model.kind != RuleSet.kind:
            raise RulewoodError(_("Only a rule set has rules to retire."))
        return self.trial.retiring(self.revision)

    @property
    def warnings(self) -> list[str]:
        return self.trial.warnings(self.revision, self.champion)

    def to_json(self) -> dict[str, Any]:
        return {"headline": " ".join(headline(self.swap)), **self._sample(), **self.swap.to_json()}

    def retiring_json(self) -> dict[str, Any]:
        return {**self._sample(), "rules": [*map(asdict, self.retiring.lines)]}

    def rows_in(self, cell: str) -> tuple[Table, Array]:
        """A table that starts with both sides' outcomes, and the positions in it of a cell's rows."""
        table, number = self.trial.table, cell.removeprefix(RULE)
        if cell.startswith(RULE) and number.isdecimal() and len(number) < 9:
            return table, self.retiring.rows_of(int(number))
        positions, names = self.swap.rows_in(cell), Names(table.names)
        assert self.champion
        outcomes = []
        for name, side in (("champion", self.champion), ("challenger", self.challenger)):
            verdicts = self.trial.verdicts(side).worded(self.swap.purpose)
            words = pa.array([word or None for word in verdicts.words], pa.large_string())
            outcomes.append(Column.of_text(names.add(name), words.take(verdicts.codes)))
        return Table.of([*outcomes, *table]), positions

    def file_of(self, cell: str, *, user: User) -> bytes | Job:
        """A cell's rows as CSV: at once if they are few, and else from a job."""
        snapshot, (_table, positions) = self.trial.snapshot, self.rows_in(cell)
        cost = bounds.of_table(snapshot)
        if bounds.is_small(cost * len(positions) // snapshot.rows):
            self.write(cell, file := BytesIO())
            return file.getvalue()
        dataset = self.trial.source.snapshot.dataset
        champion = self.champion and self.champion.pinned(dataset).model_dump(mode="json")
        own = {"rows": self.rows, "cut_off": self.cut_off, "declines": self.declines}
        # The roles and the columns can change what a formula means.
        arguments = {"cell": cell, "champion": champion, "own": own, "table": str(dataset.updated_at)}
        title = _("Collecting the rows of a swap set of {name}").format(name=self.revision.model.name)
        return results.asked("swap_rows", self.revision, title, "swap", arguments, user=user, cells=cost)

    def filename(self, cell: str) -> str:
        return f"{self.revision.model.name} {cell}.csv"

    def write(self, cell: str, file: IO[bytes]) -> None:
        table, positions = self.rows_in(cell)
        write_table(
            pa.table([c.take(positions).to_arrow() for c in table], names=table.names), file, bom=True
        )

    def _sample(self) -> dict[str, Any]:
        return {"sample": self.trial.rows, "warnings": self.warnings}


def run_rows(job: Job, progress: Progress) -> None:
    asked, cell = job.arguments, job.arguments["cell"]
    champion = Champion.of(**asked["champion"]) if asked["champion"] else None
    comparison = Comparison(revision_jobs.revision_of(job), champion, **asked["own"])
    progress(0.1, _("Writing the file"))
    results.finish(job, partial(comparison.write, cell), comparison.filename(cell))


def usual_champion(revision: Revision) -> Champion | None:
    """The policy that the rules add to, or else their table's policy in force."""
    return Champion.under(revision.model) or Champion.in_force(Source.of(revision).snapshot.dataset)
