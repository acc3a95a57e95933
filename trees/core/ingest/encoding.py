"""A text's encoding, by one call to chardet. Where chardet is unsure, the analyst is shown each reading."""

import re
from itertools import dropwhile, islice

import chardet

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, gettext_noop
from trees.core.ingest.blocks import Chunks
from trees.core.ingest.questions import Choice, Question

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY = {
    "gb18030": gettext_noop("Simplified Chinese"),
    "big5hkscs": gettext_noop("Traditional Chinese"),
    "cp932": gettext_noop("Japanese"),
    "cp949": gettext_noop("Korean"),
    "cp1252": gettext_noop("Western European"),
    "cp1250": gettext_noop("Central European"),
    "cp1251": gettext_noop("Cyrillic"),
    "cp1253": gettext_noop("Greek"),
    "cp1254": gettext_noop("Turkish"),
}
_CLOSE = 0.5  # chardet is unsure when a second reading has this share of the first one's confidence
_LINES = 2000
# A digit or a pipe just after a byte beyond ASCII may be the second half of a letter.
_BETWEEN_WORDS = re.compile(rb'[\s,;"]+|(?<![\x80-\xff])[\d.|]+')
_SHOWN = 60


def encoding_of(chunks: Chunks) -> str:
    sample = _sample(chunks)
    ranked = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=[*_UNICODE, *_LEGACY], compat_names=False
    )
    if ranked[0]["encoding"] is None:
        raise RulewoodError(
            _("The file holds bytes that are not text, such as NUL. If it is a table, set its encoding.")
        )
    readings: dict[str, tuple[str, float]] = {}  # encodings that give the same text are one reading
    for found in ranked:
        name = str(found["encoding"])
        readings.setdefault(sample.decode(name, "replace"), (name, found["confidence"]))
    (best, confidence), *others = readings.values()
    if others and others[0][1] >= _CLOSE * confidence:
        choices = [_choice(name, text) for text, (name, _confidence) in readings.items()]
        raise Question(_("The file’s encoding is not clear. Which of these reads right?"), choices)
    return best


def _sample(chunks: Chunks) -> bytes:
    """Each word beyond ASCII, once. chardet knows prose, which digits and repeated cells would drown."""
    # The first accent may come after a million lines.
    telling = dropwhile(bytes.isascii, chunks())
    text = b"".join(islice(telling, 2)) or next(chunks(), b"")
    if b"\0" in text:  # UTF-16 cannot be cut at single bytes
        return text
    lines = [line for line in text.splitlines() if not line.isascii()][:_LINES]
    words = dict.fromkeys(_BETWEEN_WORDS.split(b"\n".join(lines)))
    return b"\n".join(word for word in words if not word.isascii())


def _choice(encoding: str, text: str) -> Choice:
    shown = " ".join(text[:_SHOWN].split()) + ("…" if len(text) > _SHOWN else "")
    script = _(_LEGACY[encoding]) if encoding in _LEGACY else "Unicode"
    label = _("{text} ({script}, {encoding})").format(text=shown, script=script, encoding=encoding)
    return Choice(label, {"encoding": encoding})
