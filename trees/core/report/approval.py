"""The sections that an approver checks last: whether the exports agree, and who published what."""

from collections.abc import Iterator
from datetime import datetime

from trees.core.base.errors import paragraph
from trees.core.base.i18n import _
from trees.core.export.reports.document import Block, Facts, Field, Grid, Text
from trees.core.report.dossier import Act, Proof, Record
from trees.core.verify import Verification


def proof_of(found: Verification, *notes: str) -> Proof:
    checks = [(check.export, check.rows, None if check.error else check.agreeing) for check in found.checks]
    return Proof(checks, found.table_rows, len(found.cases), [*found.notes, *notes])


def verdict(proof: Proof) -> str:
    if not proof.checks:
        return _("Verify could not be run, so the exports are not proved.")
    if proof.ok:
        return _("The exported SQL and Python give the same answers as the model on every row tried.")
    return _("Verify failed: an export does not give the same answers as the model.")


def proof_blocks(proof: Proof) -> Iterator[Block]:
    yield Text(verdict(proof), "plain" if proof.ok else "caution")
    if proof.checks:
        exports, rows, agreeing = zip(*proof.checks, strict=True)
        results = [
            _("Could not be run") if same is None else _("Agrees") if same == tried else _("Differs")
            for _export, tried, same in proof.checks
        ]
        fields = [
            Field(_("Code"), "text", exports),
            Field(_("Rows tried"), "count", rows),
            Field(_("Rows that agree"), "count", agreeing),
            Field(_("Result"), "text", results),
        ]
        note = _(
            "The rows are {real:,} from the table and {made_up:,} made up, at every cut, blank and new "
            "category. "
            "PMML and the other databases were not run."
        )
        yield Grid("", fields, note.format(real=proof.table_rows, made_up=proof.made_up_rows))
    yield from (Text(note, "note") for note in proof.notes)


def publication(record: Record | None) -> str:
    if record is None:
        return ""
    number, published = record.edits[0].revision, record.published
    if published and published.revision == number:
        return _published(published)
    own = _("Revision {number} is not published.").format(number=number)
    return paragraph(own, _published(published) if published else "")


def _published(act: Act) -> str:
    if act.when is None:
        return _("Revision {number} is the published one.").format(number=act.revision)
    said = _("Revision {number} was published by {who} on {day}.")
    return said.format(who=act.who, number=act.revision, day=act.when.date().isoformat())


def record_blocks(record: Record) -> Iterator[Block]:
    yield Text(publication(record))
    acts = (_("Made by"), record.edits[0]), (_("Once published by"), record.earlier)
    yield Facts([(title, f"{act.who}, {_moment(act.when)}") for title, act in acts if act])
    if len(record.edits) == 1:
        return
    fields = [
        Field(_("Revision"), "text", [str(act.revision) for act in record.edits]),
        Field(_("Change"), "text", [act.what for act in record.edits]),
        Field(_("Who"), "text", [act.who for act in record.edits]),
        Field(_("When"), "text", [_moment(act.when) for act in record.edits]),
    ]
    yield Grid(_("The latest revisions"), fields)


def _moment(when: datetime | None) -> str:
    return f"{when:%Y-%m-%d %H:%M} UTC" if when else ""
