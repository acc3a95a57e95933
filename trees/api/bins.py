"""Bins from a tree's cuts, and applying bins to a table."""

from typing import Any
from uuid import UUID

from ninja import Field, Router, Status

from trees import storage
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision, table_in
from trees.api.schemas import Body, JobOut, Making
from trees.core.models.bins.apply import BinOutput
from trees.core.models.bins.model import BinSet
from trees.core.models.tree.model import Tree
from trees.http import Request
from trees.models import Role
from trees.services.bins import bin_applying, binning
from trees.services.library.source import Source

router = Router(tags=["Bins"])


class FromTree(Making):
    columns: list[str] = Field([], description="By default, all that the tree tests.")


class Applying(Body):
    table: UUID | None = Field(None, description="By default, the binning's own.")
    output: BinOutput = "label"
    as_table: bool = Field(False, description="Make a new table of the team's, instead of a file.")


@router.post(f"{REVISION}/bins", response={202: JobOut}, auth=writer)
def bins_from_tree(request: Request, model: UUID, revision: Named, asked: FromTree) -> Any:
    """Takes a tree's cuts as bins. When the job is done, its `model` is the binning."""
    tree = asked_revision(request, model, revision, Role.EDITOR, [Tree.kind])
    columns = asked.columns or [feature.name for feature in storage.content_of(tree).used_features]
    return Status(202, binning.start_from_tree(tree, columns, user=request.user, name=asked.name))


@router.post(f"{REVISION}/apply", response={202: JobOut}, auth=writer)
def apply_bins(request: Request, model: UUID, revision: Named, asked: Applying) -> Any:
    """When the job is done, it has the binned rows as its `file`, or as its `table`."""
    bins = asked_revision(request, model, revision, Role.EDITOR, [BinSet.kind])
    dataset = table_in(bins.model.team, asked.table) if asked.table else Source.of(bins).snapshot.dataset
    job = bin_applying.start_applying(bins, dataset, asked.output, user=request.user, as_table=asked.as_table)
    return Status(202, job)
