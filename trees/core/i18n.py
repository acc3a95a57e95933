"""Translation for the core, which knows no Django. The app supplies the translator; without it, English."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def use_translator(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


def _(text: str) -> str:
    """The text in the reader's language."""
    return _translate(text)


def gettext_noop(text: str) -> str:
    """Marks text that is translated later, when it is shown."""
    return text
