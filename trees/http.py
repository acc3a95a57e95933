"""What pages and the API both need of requests and responses."""

from io import BytesIO
from typing import IO

from django.http import FileResponse

from trees.core.base.errors import RulewoodError
from trees.services.jobs import TooMany
from trees.services.library.revisions import Outdated


def download(content: bytes | IO[bytes], name: str, media_type: str) -> FileResponse:
    """A file to save, which the browser must never run as a page."""
    safe_name = "".join("_" if c in '\\/:*?"<>|' or not c.isprintable() else c for c in name)
    file = BytesIO(content) if isinstance(content, bytes) else content
    response = FileResponse(file, as_attachment=True, filename=safe_name, content_type=media_type)
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


def status_of(error: RulewoodError) -> int:
    return 409 if isinstance(error, Outdated) else 429 if isinstance(error, TooMany) else 400
