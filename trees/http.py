"""What pages and the API both need of requests and responses."""

from io import BytesIO
from mimetypes import guess_type
from typing import IO

from django.http import FileResponse, Http404, HttpRequest

from trees.core.base.errors import RulewoodError
from trees.core.export import FORMATS, as_file
from trees.models import Job, User
from trees.services.jobs import TooMany
from trees.services.library.revisions import Outdated

API_PREFIX = "/api/"


class Request(HttpRequest):
    """One that has passed the sign-in or shown a token."""

    user: User


def download(content: bytes | IO[bytes], name: str, media_type: str) -> FileResponse:
    """A file to save, which the browser must never run as a page."""
    safe_name = "".join("_" if c in '\\/:*?"<>|' or not c.isprintable() else c for c in name)
    file = BytesIO(content) if isinstance(content, bytes) else content
    response = FileResponse(file, as_attachment=True, filename=safe_name, content_type=media_type)
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


def status_of(error: RulewoodError) -> int:
    return 409 if isinstance(error, Outdated) else 429 if isinstance(error, TooMany) else 400


def job_download(job: Job) -> FileResponse:
    """A finished job's file, under the name in its result."""
    if not job.has_download:
        raise Http404
    name = job.result.get("filename", "result")
    return download(job.file.open("rb"), name, guess_type(name)[0] or "application/octet-stream")


def export_download(content: str | bytes, name: str, format: str) -> FileResponse:
    chosen = FORMATS[format]
    return download(as_file(content, format), f"{name}.{chosen.extension}", chosen.media_type)
