"""A revision's counting query, with its weight and its exclusions."""

from trees import storage
from trees.core.base.i18n import _
from trees.core.data.roles import with_roles
from trees.core.monitor.query import Counting, counting_query
from trees.models import Revision
from trees.services.library.source import Source
from trees.services.monitor.batches import date_features


def query_of(revision: Revision, how: Counting, *, weighted: bool = True) -> str:
    name = _("{model}, revision {number}").format(model=revision.model.name, number=revision.number)
    exclusions = []
    if revision.snapshot and (source := Source.of(revision)).roles.exclusions:
        seen = with_roles(storage.table_of(source.snapshot), dict(source.roles))
        exclusions = [one.parsed(seen) for one in source.roles.exclusions]
    return counting_query(
        storage.content_of(revision),
        how,
        name,
        weight=weight_of(revision) if weighted else None,
        exclusions=exclusions,
        known=date_features(revision).values(),
    )


def weight_of(revision: Revision) -> str | None:
    return revision.setup.get("roles", {}).get("weight") or None
