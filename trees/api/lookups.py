"""Finding what a request names."""

import json
from collections.abc import Sequence
from typing import Annotated, TypeVar
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Path
from ninja.errors import HttpError

from trees import access
from trees.core.base.errors import RulewoodError
from trees.core.ingest import ReadOptions
from trees.http import Request
from trees.models import Dataset, Revision, Role, SavedModel, Team

REVISION = "/models/{uuid:model}/revisions/{revision}"
Named = Annotated[str, Path(description="A number, `latest` or `published`.")]
Options = TypeVar("Options", bound=ReadOptions)


def asked_revision(
    request: Request, model: UUID, asked: str, need: Role = Role.VIEWER, kinds: Sequence[str] = ()
) -> Revision:
    found = access.model(request.user, model, need)
    if kinds and found.kind not in kinds:
        message = _("This route is for a model of the kind {kinds}, and this one’s is {kind}.")
        raise HttpError(404, message.format(kinds=" / ".join(kinds), kind=found.kind))
    if asked == "published" and found.published_id is None:
        raise HttpError(404, _("No revision is published."))
    return access.revision(found, asked)


def table_in(team: Team, pk: UUID) -> Dataset:
    """One that a body names must be of the same team as the route's own object."""
    return get_object_or_404(access.datasets(team), pk=pk)


def rules_in(team: Team, pk: UUID) -> SavedModel:
    return get_object_or_404(access.models(team), pk=pk, kind="rules")


def read_options(text: str, kind: type[Options]) -> Options:
    try:
        return kind.of(**json.loads(text))
    except (json.JSONDecodeError, TypeError):
        raise RulewoodError(_("The options must be a JSON object.")) from None
