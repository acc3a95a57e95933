"""Requests that waitress turns away before Django sees them, answered in words and in the asker's format."""

import json
from contextlib import suppress
from http import HTTPStatus

from django.http import HttpRequest
from django.http.cookie import parse_cookie
from django.utils import translation
from django.utils.translation import gettext as _
from waitress.buffers import OverflowableBuffer
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from trees.http import API_PREFIX
from trees.services.tables import uploads
from trees.storage import disk


class _Body(OverflowableBuffer):
    """Once the disk is full it drops the rest, since a client hears no answer until it has sent it all."""

    lost = False

    def append(self, data: bytes) -> None:
        if self.lost:
            return
        self.lost = True
        with disk.unless_full():
            super().append(data)
            self.lost = False

    def close(self) -> None:
        with suppress(OSError):  # closing writes what is left
            super().close()


class _Refusal(Error):
    def __init__(self, code: int, message: str, *, as_json: bool) -> None:
        super().__init__(json.dumps({"error": message}, ensure_ascii=False) if as_json else message)
        self.code, self.media_type = code, "application/json" if as_json else "text/plain; charset=utf-8"

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        status = f"{self.code} {HTTPStatus(self.code).phrase}"
        return status, [("Content-Type", self.media_type)], self.body.encode()


class Parser(HTTPRequestParser):
    error: Error | None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        is_lost = self.body_rcv is not None and self.body_rcv.buf.lost
        if self.completed and (self.error or is_lost) and not isinstance(self.error, _Refusal):
            wants_json = self.headers.get("ACCEPT") == "application/json"
            with translation.override(self._language()):
                self.error = _Refusal(
                    *self._cause(), as_json=wants_json or getattr(self, "path", "").startswith(API_PREFIX)
                )
        return consumed

    def _cause(self) -> tuple[int, str]:
        if self.error is None:
            return HTTPStatus.INSUFFICIENT_STORAGE, str(disk.Full())
        if self.error.code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            message = _("The file is over the limit of {limit:,} {unit}.")
            return self.error.code, message.format(limit=uploads.limits().bytes, unit=_("bytes"))
        return self.error.code, _("The server refused this request: {reason}.").format(reason=self.error.body)

    def _language(self) -> str:
        request = HttpRequest()
        request.COOKIES = parse_cookie(self.headers.get("COOKIE", ""))
        request.META["HTTP_ACCEPT_LANGUAGE"] = self.headers.get("ACCEPT_LANGUAGE", "")
        return translation.get_language_from_request(request)
