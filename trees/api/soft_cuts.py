"""A tree's soft cuts: its bands, its borderline rows, and how rows divide among its leaves."""

from typing import Any
from uuid import UUID

import numpy as np
from ninja import Field, Router, Schema

from trees.api.lookups import REVISION, Named, asked_revision
from trees.api.schemas import Rows
from trees.core.derive import with_derived
from trees.core.ingest.rows import read_rows
from trees.core.models.tree.model import Leaves
from trees.core.scoring import new_categories
from trees.http import Request
from trees.services.tree import soft

router = Router(tags=["Models"])


class BandOut(Schema):
    node: int
    column: str = Field(validation_alias="feature.name")
    low: float = Field(description="Dates are seconds since 1970, as in a rule's conditions.")
    cut: float
    high: float


class BorderlineOut(Schema):
    rule_id: int
    borderline: float | None = Field(description="The share of its training rows that lie in a band.")


class SoftCutsOut(Schema):
    bands: list[BandOut]
    rules: list[BorderlineOut]


class ShareOut(Schema):
    rule_id: int
    share: float


class BlendOut(Schema):
    blend: dict[str, float] = Field(description="Each class's probability, or the `mean`.")
    rules: list[ShareOut] = Field(description="Those that the row divides among, the largest share first.")


class SoftScores(Schema):
    revision: int
    results: list[BlendOut]
    new_categories: dict[str, int]
    unreadable: dict[str, int]


@router.get(f"{REVISION}/soft-cuts", response=SoftCutsOut)
def get_soft_cuts(request: Request, model: UUID, revision: Named) -> dict[str, Any]:
    """The band around each cut of a tree, within which a row goes partly down both branches."""
    found = asked_revision(request, model, revision)
    cuts = soft.soft_cuts(found)
    shares = soft.borderline(found)[Leaves(cuts.tree).nodes].tolist()
    return {
        "bands": [band for node in range(cuts.tree.shape.n_nodes) for band in cuts.bands(node)],
        "rules": [
            {"rule_id": rule, "borderline": None if np.isnan(share) else share}
            for rule, share in enumerate(shares, 1)
        ],
    }


@router.post(f"{REVISION}/soft-score", response=SoftScores)
def score_softly(request: Request, model: UUID, revision: Named, asked: Rows) -> dict[str, Any]:
    """Like `score`, with a tree's cuts softened. `score` and the exports keep the hard cuts."""
    found = asked_revision(request, model, revision)
    cuts = soft.soft_cuts(found)
    tree, features = cuts.tree, cuts.tree.used_features
    reading = read_rows(asked.rows, features, asked.options)
    table, names = with_derived(reading.table, features), tree.target.classes or ["mean"]
    results: list[dict[str, Any]] = [
        {"blend": dict(zip(names, blend, strict=True)), "rules": []} for blend in cuts.blend(table).tolist()
    ]
    for parts in cuts.divided(table):
        for row, leaf, share in zip(*parts.take(np.argsort(-parts.shares, kind="stable")), strict=True):
            results[row]["rules"].append({"rule_id": int(tree.rule_ids[leaf]), "share": share})
    return {
        "revision": found.number,
        "results": results,
        "new_categories": new_categories(features, table),
        "unreadable": reading.unreadable,
    }
