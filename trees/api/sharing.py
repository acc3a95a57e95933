"""Publishing a revision, the links that show it to anyone, and copying it to another team."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from trees import access
from trees.api.auth import writer
from trees.api.lookups import REVISION, Named, asked_revision
from trees.api.schemas import Body, ModelOut, Name
from trees.http import Request
from trees.models import Role, SavedModel, ShareLink
from trees.services.library import items, sharing

router = Router(tags=["Sharing"])


class Linking(Body):
    title: Name = Field("", description="That readers see. By default, the model's name.")
    days: int | None = Field(30, ge=1, le=3650, description="Until it expires. Null is never.")


class LinkOut(Schema):
    id: UUID
    title: str
    revision: int = Field(validation_alias="revision.number")
    path: str = Field(description="On this server. Anyone who has it can read the model.")
    expires_at: datetime | None

    @staticmethod
    def resolve_path(link: ShareLink) -> str:
        return link.get_absolute_url()


class Copying(Body):
    team: UUID


@router.post(f"{REVISION}/publish", response=ModelOut, auth=writer)
def publish(request: Request, model: UUID, revision: Named) -> SavedModel:
    found = asked_revision(request, model, revision, Role.EDITOR)
    items.publish(found.model, found, user=request.user)
    return found.model


@router.post("/models/{uuid:model}/withdraw", response=ModelOut, auth=writer)
def withdraw(request: Request, model: UUID) -> SavedModel:
    """No revision is published any more."""
    found = access.model(request.user, model, Role.EDITOR)
    items.publish(found, None, user=request.user)
    return found


@router.post(f"{REVISION}/link", response={201: LinkOut}, auth=writer)
def new_link(request: Request, model: UUID, revision: Named, asked: Linking) -> Any:
    """It shows the rules and their counts, and no rows."""
    found = asked_revision(request, model, revision, Role.EDITOR)
    title = asked.title or found.model.name
    return Status(201, sharing.create_link(found, user=request.user, title=title, days=asked.days))


@router.get("/models/{uuid:model}/links", response=list[LinkOut])
@paginate
def list_links(request: Request, model: UUID) -> Any:
    links = ShareLink.objects.filter(revision__model=access.model(request.user, model))
    return links.select_related("revision").defer("revision__report")


@router.post("/models/{uuid:model}/links/{uuid:link}/revoke", response={204: None}, auth=writer)
def revoke_link(request: Request, model: UUID, link: UUID) -> Any:
    own = access.model(request.user, model, Role.EDITOR)
    sharing.revoke(get_object_or_404(ShareLink, pk=link, revision__model=own), user=request.user)
    return Status(204, None)


@router.post(f"{REVISION}/copy", response={201: ModelOut}, auth=writer)
def copy_model(request: Request, model: UUID, revision: Named, asked: Copying) -> Any:
    """To another of your teams, without its rows or history."""
    found = asked_revision(request, model, revision, Role.EDITOR)
    team = access.team(request.user, asked.team, Role.EDITOR)
    return Status(201, sharing.copy(found, team, user=request.user))
