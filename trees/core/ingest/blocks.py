"""A text file as UTF-8, a block of whole lines at a time."""

import codecs
from collections.abc import Callable, Iterator

from trees.core.base.i18n import _
from trees.core.ingest.questions import Question

Chunks = Callable[[], Iterator[bytes]]  # each call goes through the file from its start

_STEPS_BACK = 200


def blocks(chunks: Chunks, encoding: str) -> Iterator[bytes]:
    """Each block ends with a line end, which is probably not inside quotes."""
    rest: list[bytes] = []
    for chunk in _as_utf8(chunks(), encoding):
        if cut := _last_row_end(chunk, sum(earlier.count(b'"') for earlier in rest)):
            yield b"".join([*rest, memoryview(chunk)[:cut]])
            rest.clear()
        rest.append(chunk[cut:])
    if last := b"".join(rest):
        yield last if last.endswith((b"\n", b"\r")) else last + b"\n"


def _as_utf8(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        # Files that were joined end to end have byte-order marks in the middle too.
        yield from (decoder.decode(chunk).replace("\ufeff", "").encode() for chunk in chunks)
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        raise wrong_encoding(error, encoding) from None


def wrong_encoding(error: UnicodeError, encoding: str) -> Question:
    start = getattr(error, "start", 0)
    near = getattr(error, "object", b"")[max(start - 20, 0) : start + 20]
    shown = near if isinstance(near, str) else near.decode(encoding, "replace")
    return Question(
        _("The file is not all {encoding} text, near “{text}”. Set another encoding.").format(
            encoding=encoding, text=" ".join(shown.split())
        )
    )


def _last_row_end(chunk: bytes, quotes_before: int) -> int:
    """Just past the last line end that follows an even number of quotes; 0 if no line ends."""
    last = cut = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
    quotes = quotes_before + (chunk.count(b'"', 0, cut) if b'"' in chunk else 0)
    for _step in range(_STEPS_BACK):
        if not cut or quotes % 2 == 0:
            return cut or last
        earlier = chunk.rfind(b"\n", 0, cut - 1) + 1
        quotes -= chunk.count(b'"', earlier, cut)
        cut = earlier
    return last
