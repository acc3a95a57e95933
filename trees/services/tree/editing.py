"""Editing a tree. Each edit is a new revision with all its figures recounted."""

from typing import Any

from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.base.translated import joined
from trees.core.data.phrases import phrase
from trees.core.data.provenance import Act
from trees.core.data.table import Array, Table
from trees.core.models.tree.model import Tree
from trees.core.refit.keeping import knowing
from trees.core.tree import hand_edits
from trees.core.tree.edit import TreeEditor
from trees.core.tree.hand_splits import Proposal
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams
from trees.core.tree.prune.by_size import Sizes
from trees.core.tree.prune.by_steps import PruningSteps
from trees.core.tree.report import learner_of, report_on_edit
from trees.models import Job, Revision, User
from trees.services import jobs
from trees.services.library import revision_jobs, revisions
from trees.services.library.source import Source
from trees.services.tree import fitting
from trees.storage import memory_cache


def editor_of(revision: Revision) -> TreeEditor:
    learner = _learner(revision)
    tree, marks = storage.content_of(revision, Tree), dict(revision.report.get("marks", ()))
    if revision.setup.get("kept_from"):
        learner = knowing(learner, tree.features)
    ends = storage.kept(
        _ends_key(revision.file.name), lambda: TreeEditor.of(tree, learner).ends, lambda a: a.nbytes
    )
    return TreeEditor(tree, learner, ends, marks)


def rows_at(revision: Revision, node: int, *, validation: bool) -> tuple[Table, Array, bool]:
    """A table, where the node's rows are in it, and whether it is the table that the tree was fitted to."""
    source, editor = Source.of(revision), editor_of(revision)
    parts, tree, learner = source.parts(), editor.tree, editor.learner
    if validation and parts.validation and parts.validation_rows is not None:
        inside = tree.shape.below(node)[tree.leaves_of(parts.validation.table)]
        return (
            storage.table_of(source.second or source.snapshot),
            parts.validation_rows[inside],
            not source.second,
        )
    grown_on = parts.training_rows if learner.rows is None else parts.training_rows[learner.rows]
    return storage.table_of(source.snapshot), grown_on[editor.inside(node)], True


def prune_at(base: Revision, node: int, *, user: User) -> None:
    tree = storage.content_of(base, Tree)
    _prune(
        base, hand_edits.all_but(tree, node), user, _("Pruned at {place}").format(place=tree.place_of(node))
    )


def prune_to_step(base: Revision, step: int, *, user: User) -> None:
    steps = PruningSteps(storage.content_of(base, Tree))
    if not 0 < step < len(steps.alphas):
        raise RulewoodError(_("Move the slider to a smaller tree first."))
    summary = _("Pruned along the path, to alpha {alpha:.4g}").format(alpha=steps.alphas[step])
    _prune(base, steps.gone > step, user, summary)


def _prune(base: Revision, keep: Array, user: User, summary: str) -> None:
    """Keep only the splits of the marked nodes."""
    if base.snapshot:
        _save(base, editor_of(base).pruned(keep), user, summary)
    else:
        with storage.Batch() as batch:
            change = fitting.imported(batch, storage.content_of(base, Tree).pruned(keep)[0])
            revisions.revise(base, change, user=user, summary=summary)


def whole_of(revision: Revision) -> Revision:
    """The one that a chosen size was cut from, so that a larger size can still be chosen."""
    file = revision.report.get("cut_from")
    return (file and revision.model.revisions.filter(file=file).first()) or revision


def choose_size(base: Revision, leaves: int, *, user: User) -> None:
    whole = whole_of(base)
    if leaves == storage.content_of(base, Tree).n_leaves:
        raise RulewoodError(_("The tree has this size already."))
    editor = editor_of(whole)
    editor = editor.pruned(Sizes(editor.tree).kept(leaves))
    summary = _("Chose the size of {leaves}").format(leaves=fitting.size_of(editor.tree))
    with storage.Batch() as batch:
        change = draft_of(batch, base, editor, "pruning", cut_from=whole.file.name)
        revisions.revise(base, change, user=user, summary=summary)


def split(base: Revision, node: int, proposal: Proposal, *, keep_below: bool, user: User) -> None:
    editor = editor_of(base).split(node, proposal.split, keep_below=keep_below)
    edges, feature = editor.tree.branches(node), editor.tree.features[proposal.split.feature]
    how = joined(" | ", (phrase(edge, feature, named=False, most=4) for edge in edges[:5]))
    summary = _("Split by {column} ({branches}) at {place}")
    _save(
        base,
        editor,
        user,
        summary.format(column=feature.name, branches=how, place=editor.tree.place_of(node)),
    )


def name_leaf(base: Revision, leaf: int, name: str, *, user: User) -> None:
    tree = hand_edits.named(storage.content_of(base, Tree), leaf, name)
    summary = _("Named rule {rule} “{name}”") if name else _("Took the name off rule {rule}")
    summary = summary.format(rule=tree.rule_ids[leaf], name=name)
    with storage.Batch() as batch:
        change = revisions.draft(
            batch,
            tree,
            headline=base.headline,
            report=base.report | {"cut_from": None},  # another size would lose the name
            provenance=base.provenance,
        )
        revisions.revise(base, change, user=user, summary=summary)


def start_regrow(base: Revision, node: int, depth: int | None, *, user: User) -> Job:
    model = base.model
    revisions.check_latest(base, model.current)
    return jobs.submit(
        "regrow",
        team=model.team,
        user=user,
        title=_("Regrowing a branch of {name}").format(name=model.name),
        cells=Source.of(base).snapshot.cells,
        arguments={"revision": base.number, "node": node, "depth": depth},
        model=model,
        back_url=f"{reverse('tree', args=[model.pk])}?node={node}",
    )


def run_regrow(job: Job, progress: Progress) -> None:
    base, node = revision_jobs.revision_of(job), job.arguments["node"]
    editor = editor_of(base).regrown(node, job.arguments["depth"], progress)
    summary = _("Regrew the branch at {place}").format(place=editor.tree.place_of(node))
    with storage.Batch() as batch:
        change = draft_of(batch, base, editor)
        with jobs.finishing(job):
            revisions.revise(base, change, user=job.created_by, summary=summary)
            job.result_url = f"{job.back_url}&unfold=1"


def _learner(revision: Revision) -> Learner:
    source, params = Source.of(revision), TreeParams.of(**revision.setup["params"])
    key = source.key, params.model_dump_json()
    return storage.kept(key, lambda: learner_of(source.parts(), params), _blocks_of)


def _blocks_of(learner: Learner) -> memory_cache.Blocks:
    blocks = memory_cache.of_fitted(learner.training.table)
    for sample in (learner.sample, learner.training, learner.pruning_rows):
        blocks |= memory_cache.of_sample(sample)
    return blocks


def _ends_key(file: str | None) -> tuple[str, str | None]:
    return "ends", file


def draft_of(
    batch: storage.Batch, base: Revision, editor: TreeEditor, act: Act | None = "editing", **more: Any
) -> revisions.Draft:
    found = report_on_edit(editor, Source.of(base).parts(), base.provenance, act)
    change = fitting.draft_of(batch, found, marks=list(editor.marks.items()), edited=True, **more)
    storage.kept(_ends_key(change.file), lambda: editor.ends, lambda ends: ends.nbytes)
    return change


def _save(base: Revision, editor: TreeEditor, user: User, summary: str) -> None:
    with storage.Batch() as batch:
        revisions.revise(base, draft_of(batch, base, editor), user=user, summary=summary)
