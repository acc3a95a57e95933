"""Collecting what a revision's report says, from the figures that its pages show."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from django.utils import timezone
from django.utils.translation import get_language

from trees import storage
from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _
from trees.core.evaluation.metrics import Quality
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.tree.model import Tree
from trees.core.monitor import PeriodKind
from trees.core.report.approval import proof_of
from trees.core.report.data import data_of
from trees.core.report.dossier import Compared, Data, Dossier, Proof, Scored
from trees.core.report.words import formula_words, identifiers_in
from trees.core.tree.algorithms import ALGORITHMS
from trees.models import Revision
from trees.services.deliver import verifying
from trees.services.deliver.exports import validation_of
from trees.services.library.champions import Champion
from trees.services.library.made_with import changed_settings
from trees.services.library.source import Source
from trees.services.money import Ledger
from trees.services.monitor import History, history
from trees.services.report.record import record_of
from trees.services.scorecard.card_reports import CardReport
from trees.services.swap.comparing import DECIDING_KINDS, Comparison, usual_champion
from trees.services.tables import versions


def dossier_of(revision: Revision, cut_off: int | None, least: int, period: PeriodKind) -> Dossier:
    model, report, ledger = revision.model, revision.report, Ledger.of_model(revision)
    past = history(revision)
    dossier = Dossier(
        storage.content_of(revision),
        model.name,
        timezone.localdate(),
        _proof(revision),
        description=model.description,
        validated=validation_of(revision),
        held_out_as=report.get("validated_on", ""),
        qualities=[Quality(**report[name]) for name in ("training", "validation") if report.get(name)],
        scored=[*_scored(revision, ledger)],
        cut_off=cut_off,
        extremes=ledger.extremes if ledger else None,
        method=_method(revision),
        settings=changed_settings(revision),
        floors=report.get("floors", {}),
        watch=past.watch(period) if past else None,
        watch_notes=[*_uncounted(past)],
        record=record_of(revision),
        least=least,
    )
    if revision.snapshot is None:
        return dossier
    source = Source.of(revision)
    return replace(
        dossier,
        held_out_as=dossier.held_out_as
        and (source.parts().description or dossier.held_out_as),  # in this language
        data=_data(source, ledger),
        compared=_compared(revision, source, cut_off),
    )


def _uncounted(past: History) -> Iterator[str]:
    if count := len(past.uncounted):
        said = _("Other revisions have monitored {batches} of later rows, which this one has not counted.")
        yield said.format(batches=counted(count, "batch", "batches"))


def _method(revision: Revision) -> str:
    algorithm = ALGORITHMS.get(revision.setup.get("params", {}).get("algorithm"))
    return _(algorithm.title) if algorithm else ""


def _data(source: Source, ledger: Ledger | None) -> Data:
    facts = [(_("Table"), versions.title_of(source.snapshot))]
    facts += [] if source.snapshot.version_id else [(_("File"), source.snapshot.dataset.filename)]
    facts += [(_("Validation table"), source.second.dataset.name)] if source.second else []
    if source.on_top:
        said = _("{policy}. The samples hold only the rows that it lets through.")
        facts.append((_("On top of"), said.format(policy=_title(source.on_top, source))))
    roles = ledger.roles if ledger else source.roles.without_money
    return data_of(storage.table_of(source.snapshot), roles, facts, source.parts().notes)


def _scored(revision: Revision, ledger: Ledger | None) -> Iterator[Scored]:
    if isinstance(card := storage.content_of(revision), Scorecard):
        money = [*(ledger.by_points(revision) if ledger else ()), None, None]
        titles = _("Training"), revision.provenance.title
        yield from map(Scored, titles, CardReport.of(revision).samples(card).values(), money)


def _compared(revision: Revision, source: Source, cut_off: int | None) -> Compared | str:
    """With the policy in force, unless this is it; and else with the revision that it would replace."""
    model, content, champion = revision.model, storage.content_of(revision), usual_champion(revision)
    if model.kind not in DECIDING_KINDS or (isinstance(content, Tree) and content.has_one_answer):
        return ""
    own = Champion.of(model=model.pk, revision=revision.number, cut_off=cut_off)
    is_in_force = champion is not None and champion.replace(declines=()) == own
    if champion and not is_in_force:
        try:
            return _comparison(revision, source, champion, cut_off)
        except RulewoodError as error:
            return _("There are no swap sets. {cause}").format(cause=error)
    if earlier := _replaced(revision):
        with suppress(RulewoodError):  # such as a regression tree, which decides nothing
            return _comparison(revision, source, (champion or own).replace(revision=earlier), cut_off)
    return _("This revision is the policy in force.") if is_in_force else ""


def _replaced(revision: Revision) -> int | None:
    """The number of the published revision, or of the one that this was refitted from."""
    published = revision.model.published
    return (
        published.number
        if published and published != revision
        else revision.report.get("refit", {}).get("base")
    )


def _comparison(revision: Revision, source: Source, champion: Champion, cut_off: int | None) -> Compared:
    """Another revision of the same model lends it the meaning of its outcomes."""
    declines = champion.declines if champion.model == revision.model_id else ()
    comparison = Comparison(revision, champion, cut_off=cut_off, declines=declines)
    return Compared(comparison.swap, _title(champion, source), comparison.warnings)


def _title(policy: Champion, source: Source) -> str:
    if policy.formula:
        return formula_words(policy.formula, identifiers_in(storage.table_of(source.snapshot)))
    return policy.title(source.snapshot.dataset)


def _proof(revision: Revision) -> Proof:
    """The last Verify, if its words will do: they are in its own language, and a note may quote a cell."""
    job = verifying.last_verified(revision)
    if job and job.language == get_language() and not job.result.get("notes", True):
        checks = [
            (c["export"], c["rows"], None if c["error"] else c["agreeing"]) for c in job.result["checks"]
        ]
        return Proof(checks, job.result["table_rows"], job.result["made_up_rows"])

    def run() -> Proof:
        found, notes = verifying.verified(storage.content_of(revision), revision.snapshot, "compute")
        return proof_of(found, *[_("The exports were not tried on the original file.")] if notes else [])

    try:
        return storage.kept(
            ("proof", revision.file.name, revision.snapshot_id, get_language()), run, lambda _proof: 0
        )
    except RulewoodError as error:
        return Proof(notes=[str(error)])
