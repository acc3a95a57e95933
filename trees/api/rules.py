"""From a tree's nodes, mined rules or nothing to a rule set."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.http import Http404
from django.http.response import HttpResponseBase
from django.utils.translation import gettext as _
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from trees import access, storage
from trees.api.auth import writer
from trees.api.learning import source_of
from trees.api.lookups import REVISION, Named, asked_revision, rules_in, table_in
from trees.api.schemas import Body, Guided, JobOut, Learning, ModelOut, OnTable, Outcome
from trees.core.base.errors import RulewoodError
from trees.core.data.phrases import conjunction
from trees.core.edits.trees import node_of
from trees.core.models.rules.model import MOST_RULES, RuleSet
from trees.core.models.tree.model import Tree
from trees.core.rulesets.mine import MineParams
from trees.http import Request, export_download
from trees.models import Job, Role, SavedModel
from trees.services.rules import rule_finding, rule_sets, set_rows
from trees.services.rules.origins import Origin, Picked
from trees.services.tree import row_files

router = Router(tags=["Rule sets"])


class Mining(Guided):
    params: MineParams = Field(default_factory=MineParams.of)


class CandidateOut(Schema):
    id: int = Field(description="A tree's node, or a mined rule's number.")
    text: str
    rule: int | None = Field(description="A leaf's rule number.")
    training: dict[str, Any]
    validation: dict[str, Any] | None = None


class Picking(Body):
    ids: list[int] = Field(min_length=1, max_length=MOST_RULES, description="In the order that they get.")
    outcome: Outcome | None = Field(None, description="By default, each one's class or mean.")
    into: UUID | None = Field(None, description="A rule set to add them to. By default they start one.")
    table: UUID | None = Field(None, description="For a new set. By default, their own.")


class Budget(Body):
    budget: float = Field(0.1, gt=0, lt=1, description="The share of the rows that the rules may take.")
    max_rules: int = Field(8, ge=1, le=50)
    outcome: Outcome = "decline"
    default: Outcome = "accept"


@router.post("/tables/{uuid:table}/rules", response={201: ModelOut}, auth=writer)
def start_rules(request: Request, table: UUID, asked: Learning) -> Any:
    """A rule set without rules. Write them with the edit `add_rule`."""
    source = source_of(request, table, asked).without_folds()
    return Status(201, rule_sets.by_hand(source, user=request.user, name=asked.name))


@router.post("/tables/{uuid:table}/mine", response={202: JobOut}, auth=writer)
def mine(request: Request, table: UUID, asked: Mining) -> Any:
    """Mines rules, or lists the paths of `guide.file`. When the job is done, ask for its `candidates`."""
    source = source_of(request, table, asked).without_folds()
    if source.guide and not source.guide.file:
        raise RulewoodError(_("Only a model file has paths. Name one in guide.file."))
    return Status(202, rule_finding.start_mining(source, asked.params, user=request.user))


@router.get("/jobs/{uuid:job}/candidates", response=list[CandidateOut])
@paginate
def list_mined(request: Request, job: UUID) -> Any:
    """The strongest first, each with all the rows that pass it."""
    return [*_candidates(_mined(request, job, Role.VIEWER))]


@router.get(f"{REVISION}/candidates", response=list[CandidateOut])
@paginate
def list_nodes(request: Request, model: UUID, revision: Named) -> Any:
    """Every node of a tree, in reading order."""
    return [*_candidates(_tree(request, model, revision, Role.VIEWER))]


@router.get(f"{REVISION}/rows")
def node_rows(
    request: Request, model: UUID, revision: Named, node: int, validation: bool = False
) -> HttpResponseBase:
    """The training or validation rows at a tree's node, as CSV."""
    tree = asked_revision(request, model, revision, kinds=[Tree.kind])
    made = row_files.asked(
        tree, node_of(storage.content_of(tree, Tree), node), validation=validation, user=request.user
    )
    return export_download(request, made, row_files.filename(tree, node).removesuffix(".csv"), "csv")


@router.post("/jobs/{uuid:job}/pick", response={201: ModelOut}, auth=writer)
def pick_mined(request: Request, job: UUID, asked: Picking) -> Any:
    return Status(201, _picked(request, _mined(request, job, Role.EDITOR), asked))


@router.post(f"{REVISION}/pick", response={201: ModelOut}, auth=writer)
def pick_nodes(request: Request, model: UUID, revision: Named, asked: Picking) -> Any:
    return Status(201, _picked(request, _tree(request, model, revision, Role.EDITOR), asked))


@router.post("/jobs/{uuid:job}/budget", response={202: JobOut}, auth=writer)
def budget_mined(request: Request, job: UUID, asked: Budget) -> Any:
    """Chooses the candidates that catch the most. When the job is done, its `model` is the rule set."""
    return Status(202, _budget(request, _mined(request, job, Role.EDITOR), asked))


@router.post(f"{REVISION}/budget", response={202: JobOut}, auth=writer)
def budget_nodes(request: Request, model: UUID, revision: Named, asked: Budget) -> Any:
    """The same among a tree's nodes."""
    return Status(202, _budget(request, _tree(request, model, revision, Role.EDITOR), asked))


@router.post(f"{REVISION}/simplify", response={202: JobOut}, auth=writer)
def simplify(request: Request, model: UUID, revision: Named) -> Any:
    """Makes fewer, shorter rules of a tree's. When the job is done, its `model` is the rule set."""
    tree = asked_revision(request, model, revision, Role.EDITOR, [Tree.kind])
    return Status(202, rule_finding.start_simplify(tree, user=request.user))


@router.post(f"{REVISION}/measure", response={201: ModelOut}, auth=writer)
def measure_rules(request: Request, model: UUID, revision: Named, asked: OnTable) -> Any:
    """A copy of a rule set, counted on a table. An imported set can then be edited."""
    rules = asked_revision(request, model, revision, Role.EDITOR, [RuleSet.kind])
    dataset = table_in(rules.model.team, asked.table)
    return Status(201, rule_sets.copy_on(rules, dataset, user=request.user))


def _tree(request: Request, model: UUID, revision: str, need: Role) -> Origin:
    return Origin(asked_revision(request, model, revision, need, [Tree.kind]))


def _mined(request: Request, pk: UUID, need: Role) -> Origin:
    job = access.job(request.user, pk, need)
    if job.kind != "mine" or job.state != Job.State.DONE or job.dataset is None:
        raise Http404
    return Origin(job)


def _candidates(origin: Origin) -> Iterator[dict[str, Any]]:
    listing = origin.listing
    features = {feature.name: feature for feature in listing.features}
    for i, rule in enumerate(listing.rules):
        samples = zip(("training", "validation"), listing.figures, strict=False)
        yield {
            "id": listing.ids[i],
            "text": conjunction(rule, features),
            "rule": listing.numbers[i] or None,
        } | {name: figures.at(i) for name, figures in samples}


def _picked(request: Request, origin: Origin, asked: Picking) -> SavedModel:
    picked, user = Picked(origin, origin.listing.positions(asked.ids), asked.outcome or ""), request.user
    if asked.into:
        into = picked.add_to(rules_in(origin.team, asked.into), user=user)
        return access.model(user, into.pk)
    dataset = table_in(origin.team, asked.table) if asked.table else None
    source = set_rows.source_on(dataset, origin.listing.target) if dataset else origin.source
    return picked.start(source, user=user)


def _budget(request: Request, origin: Origin, asked: Budget) -> Job:
    choices = {"share": asked.budget, "most": asked.max_rules, "outcome": asked.outcome}
    return rule_finding.start_budget(origin, user=request.user, default=asked.default, **choices)
