"""Translation for the core, which knows no Django. The app supplies the translator; without it, English."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from gettext import NullTranslations

_ENGLISH = NullTranslations()
_translate: Callable[[str], str] = _ENGLISH.gettext
_translate_count: Callable[[str, str, int], str] = _ENGLISH.ngettext
_in_english = ContextVar("in_english", default=False)


def use_translator(translate: Callable[[str], str], translate_count: Callable[[str, str, int], str]) -> None:
    global _translate, _translate_count
    _translate, _translate_count = translate, translate_count


def _(text: str) -> str:
    """The text in the reader's language."""
    return text if _in_english.get() else _translate(text)


def ngettext(singular: str, plural: str, number: int) -> str:
    return (_ENGLISH.ngettext if _in_english.get() else _translate_count)(singular, plural, number)


def gettext_noop(text: str) -> str:
    """Marks text that is translated later, when it is shown."""
    return text


@contextmanager
def english() -> Iterator[None]:
    """For text that programs read, which must not depend on who asked for it."""
    earlier = _in_english.set(True)
    try:
        yield
    finally:
        _in_english.reset(earlier)
