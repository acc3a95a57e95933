"""What pages and the API both need of requests and responses."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from io import BytesIO
from mimetypes import add_type, guess_type
from typing import IO, Any

from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from trees.core.base.errors import RulewoodError
from trees.core.export import FORMATS
from trees.models import Dataset, Job, User
from trees.services import results
from trees.services.jobs import TooMany
from trees.services.library.revisions import Outdated
from trees.storage import disk

INTERRUPTED = "rulewood.interrupted"  # in the META of a request whose first handler was stopped
API_PREFIX = "/api/"
THREADS = 32
_MOST_WAITING, _MOST_OF_ONE = 24, 16
_STATUSES = {Outdated: 409, TooMany: 429, disk.Full: 507}

add_type("text/csv", ".csv")  # Windows with Excel calls it a workbook, which Firefox would save as .xls
add_type(FORMATS["xlsx"].media_type, ".xlsx")


class Request(HttpRequest):
    """One that has passed the sign-in or shown a token."""

    user: User


class WaitingRoom:
    """Requests that wait for another process leave some threads free, and no asker takes every place."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def place(self, environ: Mapping[str, Any]) -> Iterator[None]:
        asker = environ.get("HTTP_AUTHORIZATION") or environ.get("HTTP_COOKIE") or environ["REMOTE_ADDR"]
        with self._lock:
            if self._taken.total() >= _MOST_WAITING or self._taken[asker] >= _MOST_OF_ONE:
                raise busy()
            self._taken[asker] += 1
        try:
            yield
        finally:
            with self._lock:
                self._taken -= Counter([asker])


waiting_room = WaitingRoom()


def busy() -> TooMany:
    return TooMany(_("The server is busy with other large requests. Try again in a moment."))


def by_script(request: HttpRequest) -> bool:
    """Whether a page's script is asking, rather than the browser for a whole page."""
    return request.headers.get("Accept") == "application/json" or "HX-Request" in request.headers


def download(content: bytes | IO[bytes], name: str, media_type: str) -> FileResponse:
    """A file to save, which the browser must never run as a page."""
    safe_name = "".join("_" if c in '\\/:*?"<>|' or not c.isprintable() else c for c in name)
    file = BytesIO(content) if isinstance(content, bytes) else content
    response = FileResponse(file, as_attachment=True, filename=safe_name, content_type=media_type)
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


def status_of(error: RulewoodError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def version_download(dataset: Dataset, number: int) -> FileResponse:
    """Version 1 is the table's first file."""
    if number == 1:
        return download(dataset.original.open("rb"), dataset.filename, "application/octet-stream")
    version = get_object_or_404(dataset.versions, number=number)
    return download(version.file.open("rb"), version.filename, "application/octet-stream")


def job_download(job: Job) -> FileResponse:
    """A finished job's file, under the name in its result."""
    if not job.has_download:
        raise Http404
    name = Job.objects.values_list("result__filename", flat=True).get(pk=job.pk) or "result"
    return download(job.file.open("rb"), name, guess_type(name)[0] or "application/octet-stream")


def export_download(request: HttpRequest, made: bytes | Job, name: str, format: str) -> FileResponse:
    """The answer is the file however long its job takes, so a program need not know that there is one."""
    chosen = FORMATS[format]
    with waiting_room.place(request.META) if isinstance(made, Job) and made.unfinished else nullcontext():
        content = results.awaited(made).file.open("rb") if isinstance(made, Job) else made
    return download(content, f"{name}.{chosen.extension}", chosen.media_type)
