"""From a tree's or a table's rules to a rule set: by hand, by simplifying, by mining, or as a policy."""

from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from trees import access
from trees.core.models.tree.model import Tree
from trees.forms.checked import checked
from trees.forms.rules.finding import BudgetForm, MineForm, PickForm
from trees.forms.swap.on_top import OnTopForm
from trees.http import Request
from trees.models import Job, Role
from trees.services.rules import rule_finding, rule_sets, set_rows, trade_offs
from trees.services.rules.origins import Origin, Picked
from trees.views.pages import ModelPage, table_page
from trees.views.rules.listing import rule_table
from trees.views.tables.loading import earlier_setup, keep_roles

_RUNS = 20


def mine(request: Request, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if dataset.current is None:
        return redirect(dataset)
    setup = earlier_setup(request, dataset, "rules", "mine")
    form = MineForm(request.POST or None, dataset=dataset, snapshot=dataset.current, setup=setup)
    if not form.is_valid():
        runs = dataset.jobs.filter(kind="mine", state=Job.State.DONE)[:_RUNS]
        return table_page(request, dataset, "rules/mine.html", "mine", form=form, runs=runs)
    keep_roles(request, form)
    if "by_hand" in request.POST:
        return redirect("new_rule", rule_sets.by_hand(form.source, user=request.user).pk)
    return redirect(rule_finding.start_mining(form.source, form.params, user=request.user))


def build_policy(request: Request, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if dataset.current is None:
        return redirect(dataset)
    setup = earlier_setup(request, dataset, "rules", "policy") or earlier_setup(
        request, dataset, "rules", trade_offs.KIND
    )
    form = OnTopForm(
        request.POST or None,
        dataset=dataset,
        snapshot=dataset.current,
        setup=setup,
        on_top="on_top" in request.GET,
    )
    if not form.is_valid():
        curves = dataset.jobs.filter(kind=trade_offs.KIND, state=Job.State.DONE).defer("result")[:_RUNS]
        return table_page(request, dataset, "rules/policy.html", form=form, curves=curves)
    keep_roles(request, form)
    if "curve" in request.POST:
        return redirect(trade_offs.start(form.source, form.params, user=request.user))
    return redirect(rule_finding.start_policy(form.source, form.params, user=request.user))


def mined(request: Request, pk: UUID) -> HttpResponse:
    job = mining_run(request, pk, Role.VIEWER)
    table = rule_table(request, Origin(job), access.may(request.user, job.team, Role.EDITOR))
    for line in table["lines"]:
        url = reverse("mined_rows", args=[pk, line["number"]])
        line["rows_urls"] = url, f"{url}?sample=validation"
    return table_page(request, job.dataset, "rules/mined.html", "mine", job=job, **table)  # type: ignore[arg-type]


@require_POST
def simplify(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Tree, Role.EDITOR)
    return redirect(rule_finding.start_simplify(page.revision, user=request.user))


@require_POST
def budget(request: Request, pk: UUID, is_job: bool = False) -> HttpResponse:
    origin = _origin(request, pk, is_job)
    return redirect(rule_finding.start_budget(origin, user=request.user, **checked(BudgetForm(request.POST))))


@require_POST
def pick(request: Request, pk: UUID, is_job: bool = False) -> HttpResponse:
    origin, user = _origin(request, pk, is_job), request.user
    form, listing = PickForm(request.POST, origin), origin.listing
    outcome, (kind, _colon, chosen) = checked(form)["outcome"], form.cleaned_data["into"].partition(":")
    picked = Picked(origin, form.positions(), outcome)
    if kind == "set":
        return redirect(picked.add_to(access.model(user, chosen, Role.EDITOR, "rules"), user=user))
    source = set_rows.source_on(access.dataset(user, chosen), listing.target) if chosen else origin.source
    return redirect(picked.start(source, user=user))


def _origin(request: Request, pk: UUID, is_job: bool) -> Origin:
    if is_job:
        return Origin(mining_run(request, pk, Role.EDITOR))
    return Origin(ModelPage.of(request, pk, Tree, Role.EDITOR).revision)


def mining_run(request: Request, pk: UUID, need: Role) -> Job:
    job = access.job(request.user, pk, need)
    if job.kind != "mine" or job.state != Job.State.DONE or job.dataset is None:
        raise Http404
    return job


urlpatterns = [
    path("tables/<uuid:pk>/mine/", mine, name="mine"),
    path("tables/<uuid:pk>/policy/", build_policy, name="policy"),
    path("jobs/<uuid:pk>/rules/", mined, name="mined"),
    path("jobs/<uuid:pk>/pick/", pick, {"is_job": True}, name="pick_mined"),
    path("jobs/<uuid:pk>/budget/", budget, {"is_job": True}, name="budget_mined"),
    path("models/<uuid:pk>/pick/", pick, name="pick_rules"),
    path("models/<uuid:pk>/budget/", budget, name="budget_rules"),
    path("models/<uuid:pk>/simplify/", simplify, name="simplify"),
]
