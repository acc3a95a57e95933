"""Models side by side, swap sets, retiring rules, and a table's policy in force."""

from typing import Any, Literal
from uuid import UUID

from django.http import Http404
from django.http.response import HttpResponseBase
from ninja import Field, Router

from trees import access
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision
from trees.api.schemas import Body
from trees.core.comparison.lineup import MOST_MODELS, Measure, Terms
from trees.core.swap.deciders import MOST_OUTCOMES
from trees.http import Request, export_download
from trees.models import Dataset, Role
from trees.services.library.champions import Champion
from trees.services.swap import in_force
from trees.services.swap.comparing import Comparison, usual_champion
from trees.services.swap.side_by_side import SideBySide, companions, usual_among
from trees.services.swap.trials import Rows

router = Router(tags=["Comparing"])


class Other(Body):
    model: UUID
    revision: int | Literal["latest", "published"] = "latest"


class LiningUp(Body):
    others: list[Other] | None = Field(
        None, max_length=MOST_MODELS - 1, description="By default, the table's latest few models."
    )
    in_force: bool = Field(True, description="Add the table's policy in force.")
    by: Measure | None = Field(None, description=Terms.model_fields["by"].description)
    share: float | None = Field(None, description=Terms.model_fields["share"].description)


class Comparing(Body):
    champion: Champion | None = Field(None, description="By default, the table's policy in force.")
    rows: Rows = Field("validation", description="All rows are used if the model holds none out.")
    cut_off: int | None = Field(None, description="The challenger's, if it is a scorecard.")
    declines: tuple[str, ...] = Field(
        (), max_length=MOST_OUTCOMES, description="The challenger's outcomes that mean decline, or contact."
    )


class Listing(Comparing):
    cell: str = Field(
        "swapped_in",
        description="A key of `sets`, a place in `cells` from 0, or `rule-1` for a retired rule.",
    )


class Putting(Body):
    policy: Champion | None = Field(None, description="Null takes the present one out of force.")


@router.post(f"{REVISION}/side-by-side")
def side_by_side(request: Request, model: UUID, revision: Named, asked: LiningUp) -> dict[str, Any]:
    """This revision and `others` on the same held-out rows, best first. A read-only token is enough."""
    first = asked_revision(request, model, revision)
    if asked.others is None:
        others = [one.latest for one in usual_among(companions(first), first)]
    else:
        others = [asked_revision(request, one.model, str(one.revision)) for one in asked.others]
    if any(one.model.team_id != first.model.team_id for one in others):
        raise Http404
    revisions = [*dict.fromkeys([first, *others])]
    return SideBySide(revisions, Terms.of(by=asked.by, share=asked.share), asked.in_force).to_json()


@router.post(f"{REVISION}/swap")
def swap_sets(request: Request, model: UUID, revision: Named, asked: Comparing) -> dict[str, Any]:
    """`a` is the champion and `b` this revision. It stores nothing, so a read-only token is enough.

    While `questions` has any, there are `cells` but no `sets`: answer them with `declines`.
    """
    return _comparison(request, model, revision, asked).to_json()


@router.post(f"{REVISION}/swap/rows")
def swap_rows(request: Request, model: UUID, revision: Named, asked: Listing) -> HttpResponseBase:
    """The rows behind a cell, as CSV."""
    comparison = _comparison(request, model, revision, asked)
    made = comparison.file_of(asked.cell, user=request.user)
    return export_download(request, made, comparison.filename(asked.cell).removesuffix(".csv"), "csv")


@router.get(f"{REVISION}/retiring")
def retiring(request: Request, model: UUID, revision: Named, rows: Rows = "validation") -> dict[str, Any]:
    """For each rule of a set, the rows whose outcome would change without it."""
    return Comparison(asked_revision(request, model, revision, kinds=["rules"]), rows=rows).retiring_json()


@router.get("/tables/{uuid:table}/in-force")
def get_in_force(request: Request, table: UUID) -> dict[str, Any]:
    """The table's policy in force, with the figures of each of its outcomes."""
    return _in_force(access.dataset(request.user, table))


@router.post("/tables/{uuid:table}/in-force", auth=writer)
def put_in_force(request: Request, table: UUID, asked: Putting) -> dict[str, Any]:
    dataset = access.dataset(request.user, table, Role.EDITOR)
    in_force.put(dataset, asked.policy, user=request.user)
    return _in_force(dataset)


def _comparison(request: Request, model: UUID, revision: str, asked: Comparing) -> Comparison:
    found = asked_revision(request, model, revision)
    return Comparison(
        found, asked.champion or usual_champion(found), asked.rows, asked.cut_off, asked.declines
    )


def _in_force(dataset: Dataset) -> dict[str, Any]:
    if (policy := Champion.in_force(dataset)) is None:
        return {"policy": None, "title": "", "outcomes": []}
    return {
        "policy": dataset.in_force,
        "title": policy.title(dataset),
        "outcomes": in_force.figures(dataset, policy),
    }
