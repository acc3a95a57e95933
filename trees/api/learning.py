"""Learning from a table."""

from typing import Any
from uuid import UUID

from django.http import Http404
from django.utils.translation import gettext as _
from ninja import Field, Router, Status

from trees import access
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision, table_in
from trees.api.schemas import Body, Guided, JobOut, Learning
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, CrossParams
from trees.core.data.roles import MAPPING, Roles
from trees.core.models.tree.model import Tree
from trees.core.rulesets.policy import PolicyParams
from trees.core.rulesets.purposes import likely_purpose
from trees.core.scorecard.params import CardParams
from trees.core.tree.params import TreeParams
from trees.core.tree.plan import check_follows, recommended_for
from trees.http import Request
from trees.models import Dataset, Role
from trees.services.bins import binning
from trees.services.guides import matching as guides
from trees.services.library import revisions
from trees.services.library.source import Source
from trees.services.rules import rule_finding, trade_offs
from trees.services.scorecard import building
from trees.services.swap import in_force
from trees.services.tables import populations, snapshots
from trees.services.tree import fitting

router = Router(tags=["Learning"])

_MOST_CROSSES = 100


class Fitting(Guided):
    params: TreeParams = Field(default_factory=TreeParams.of)


class Crossing(Body):
    first: str
    second: str
    params: CrossParams = Field(default_factory=CrossParams.of)


class Binning(Learning):
    params: BinParams = Field(default_factory=BinParams.of)
    columns: list[str] = Field([], description="Those to bin. By default, all that the roles leave in.")
    crosses: list[Crossing] = Field(
        [], max_length=_MOST_CROSSES, description="Pairs of them to bin together."
    )


class PolicyBuilding(Guided):
    on_top: bool = Field(False, description="Search only the rows that the policy in force lets through.")
    params: PolicyParams = Field(default_factory=PolicyParams.of)

    def params_for(self, roles: Roles) -> PolicyParams:
        usual = PolicyParams.of(purpose=likely_purpose(roles))
        return self.params.over(usual) if self.recommended else self.params


class CardBuilding(Guided):
    params: CardParams = Field(default_factory=CardParams.of)


@router.post("/tables/{uuid:table}/fit", response={202: JobOut}, auth=writer)
def fit_tree(request: Request, table: UUID, asked: Fitting) -> Any:
    """When the job is done, its `model` is the tree."""
    source = source_of(request, table, asked)
    params = asked.params.over(recommended_for(source.snapshot.rows)) if asked.recommended else asked.params
    if source.guide:
        params = (
            params if "algorithm" in asked.params.model_fields_set else params.replace(algorithm="guided")
        )
        check_follows(params)
    params.check_used()
    return Status(202, fitting.start_fit(source, params, user=request.user, name=asked.name))


@router.post("/tables/{uuid:table}/bin", response={202: JobOut}, auth=writer)
def bin_columns(request: Request, table: UUID, asked: Binning) -> Any:
    """When the job is done, its `model` is the binning."""
    source = source_of(request, table, asked, asked.columns)
    crosses = [(one.first, one.second, one.params) for one in asked.crosses]
    snapshots.outline(source.snapshot).select(
        {name for one in asked.crosses for name in (one.first, one.second)}
    )
    usual = BinParams.recommended(source.snapshot.rows)
    params = asked.params.over(usual) if asked.recommended else asked.params
    job = binning.start_binning(source, params, user=request.user, name=asked.name, crosses=crosses)
    return Status(202, job)


@router.post("/tables/{uuid:table}/policy", response={202: JobOut}, auth=writer)
def build_policy(request: Request, table: UUID, asked: PolicyBuilding) -> Any:
    """When the job is done, its `model` is the rule set."""
    source = source_of(request, table, asked)
    params = asked.params_for(source.roles)
    return Status(202, rule_finding.start_policy(source, params, user=request.user, name=asked.name))


@router.post("/tables/{uuid:table}/trade-off", response={202: JobOut}, auth=writer)
def start_trade_off(request: Request, table: UUID, asked: PolicyBuilding) -> Any:
    """Builds a policy for each of several budgets. When the job is done, ask for its `trade-off`."""
    source = source_of(request, table, asked)
    return Status(202, trade_offs.start(source, asked.params_for(source.roles), user=request.user))


@router.post("/tables/{uuid:table}/scorecard", response={202: JobOut}, auth=writer)
def build_card(request: Request, table: UUID, asked: CardBuilding) -> Any:
    """When the job is done, its `model` is the scorecard."""
    source = source_of(request, table, asked)
    return Status(202, building.start_card(source, asked.params, user=request.user, name=asked.name))


@router.post(f"{REVISION}/learners", response={202: JobOut}, auth=writer)
def compare_learners(request: Request, model: UUID, revision: Named) -> Any:
    """Tries every algorithm, a forest and boosting on a tree's rows. The job's `result` has their figures."""
    tree = asked_revision(request, model, revision, Role.EDITOR, [Tree.kind])
    revisions.check_latest(tree, tree.model.current)
    return Status(202, fitting.start_compare(tree.model, user=request.user))


def source_of(request: Request, table: UUID, asked: Learning, only: list[str] | None = None) -> Source:
    dataset = access.dataset(request.user, table, Role.EDITOR)
    second = table_in(dataset.team, asked.second) if asked.second else None
    snapshot, roles = snapshots.current_of(dataset), roles_over(dataset, asked.roles)
    outline = snapshots.outline(snapshot)
    outline.select([roles.target, *(only or ())])  # a misspelt name is refused now, not by the job
    if only:
        roles = roles.replace(include=only, ignore=[name for name in outline.names if name not in only])
    source = Source(snapshot, roles, asked.validation, snapshots.current_of(second) if second else None)
    if isinstance(asked, Guided) and asked.guide:
        if asked.guide.file and access.guide_file(request.user, asked.guide.file).team != dataset.team:
            raise Http404
        source = guides.with_guide(source, asked.guide)
    return in_force.beyond(source) if isinstance(asked, PolicyBuilding) and asked.on_top else source


def roles_over(dataset: Dataset, given: Roles | None) -> Roles:
    """The given roles, laid over the table's own."""
    stored = dict(dataset.roles)
    if given is None and not stored.get("target"):
        raise RulewoodError(_("This table has no target yet. Name one in roles.target."))
    if given and given.target != stored.get("target"):
        stored |= {"task": "auto", "event": None, "payoff": {}}  # they were the other target's
        stored |= dict.fromkeys(MAPPING)
    elif given and "event_when" in given.model_fields_set:
        stored |= {"task": "auto", "event": None, "non_event_when": None}  # and these the other mapping's
    roles = Roles.of(**stored | (given.model_dump(exclude_unset=True) if given else {}))
    return populations.checked(snapshots.current_of(dataset), roles)
