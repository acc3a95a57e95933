"""Translation for the core, which knows no Django. The app supplies its languages; without them, English."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import Context, ContextVar, copy_context
from functools import lru_cache
from gettext import NullTranslations

from trees.core.base.translated import Translated

_ENGLISH = NullTranslations()
_only: ContextVar[NullTranslations | None] = ContextVar("only", default=None)
_carried: ContextVar[int | None] = ContextVar("carried", default=None)  # the reader, on another thread


class Languages:
    """The app's catalogues, and which of them is the reader's."""

    def __init__(
        self,
        codes: Sequence[str],
        catalogue: Callable[[str], NullTranslations],
        active: Callable[[], str | None],
    ) -> None:
        self._codes, self._catalogue, self._active = codes, catalogue, active

    def catalogues(self) -> list[NullTranslations]:
        return [*map(self._catalogue, self._codes)]

    def reader(self) -> int:
        if (carried := _carried.get()) is not None:
            return carried
        return self._codes.index(code) if (code := self._active()) in self._codes else 0


_languages: Languages | None = None


def use_languages(languages: Languages) -> None:
    global _languages
    _languages = languages


def _(text: str) -> str:
    """The text in the reader's language. It remembers the others, in case it is stored."""
    if _languages is None or not text:
        return text
    if only := _only.get():
        return only.gettext(text)
    return _translated(_languages, _languages.reader(), text)


@lru_cache(maxsize=8192)
def _translated(languages: Languages, reader: int, text: str) -> str:
    return Translated.of([one.gettext(text) for one in languages.catalogues()], reader)


def ngettext(singular: str, plural: str, number: int) -> str:
    if _languages is None or _only.get():
        return (_only.get() or _ENGLISH).ngettext(singular, plural, number)
    return for_reader([one.ngettext(singular, plural, number) for one in _languages.catalogues()])


def gettext_noop(text: str) -> str:
    """Marks text that is translated later, when it is shown."""
    return text


def for_reader(wordings: Sequence[str]) -> str:
    """Text from its wording in each language. The first stands in for any that has none."""
    if _languages is None:
        return wordings[0]
    lacking = len(_languages.catalogues()) - len(wordings)
    return Translated.of([*wordings, *[wordings[0]] * lacking], _languages.reader())


def reworded(text: str) -> str:
    """For this reader, text that may have been made for another and kept in memory."""
    return for_reader(text.wordings) if isinstance(text, Translated) else text


def readers_context() -> Context:
    """For work on another thread, where the app would not know the reader's language."""
    context = copy_context()
    context.run(_carried.set, _languages.reader() if _languages else None)
    return context


def english() -> AbstractContextManager[None]:
    """For text that programs read, which must not depend on who asked for it."""
    return _only_in(_ENGLISH)


def is_for_programs() -> bool:
    return _only.get() is _ENGLISH


def one_language() -> AbstractContextManager[None]:
    """For much text that only this reader will see, which is made faster without the other languages."""
    own = _languages.catalogues()[_languages.reader()] if _languages else None
    return _only_in(_only.get() or own)


@contextmanager
def _only_in(catalogue: NullTranslations | None) -> Iterator[None]:
    earlier = _only.set(catalogue)
    try:
        yield
    finally:
        _only.reset(earlier)
