"""Graphviz at work, in the child process. It imports nothing heavy, so that the child starts quickly."""

import ctypes
from typing import Any

from trees.core.base.child import Refusal
from trees.core.base.errors import listed
from trees.core.base.i18n import gettext_noop


def draw(order: bytes) -> bytes:
    """The order is the format on a line of its own, then the DOT source."""
    format, source = order.decode().split("\n", 1)
    try:
        import pygraphviz
    except ImportError as error:
        raise Refusal(
            gettext_noop(
                "Pictures need pygraphviz and its system libraries, but: {error}. On Debian or Ubuntu, "
                "install libglib2.0-0, libx11-6, libxext6, libxrender1 and libexpat1. "
                "The DOT export works without them."
            ),
            error=str(error),
        ) from None
    # An SVG holds its text as text, and the viewer's fonts draw it.
    if format != "svg" and (missing := _without_glyphs(source, pygraphviz._graphviz.__file__)):
        raise Refusal(
            gettext_noop(
                "No font on this computer can draw {characters}. Install one (on Debian or Ubuntu: "
                "fonts-noto-cjk for Chinese, Japanese and Korean, fonts-noto-core for most other scripts, "
                "fonts-noto-color-emoji for emoji), or take the SVG, which uses the viewer's fonts."
            ),
            characters=listed(missing),
        )
    return pygraphviz.AGraph(string=source).draw(format=format, prog="dot")


def _without_glyphs(text: str, extension: str) -> list[str]:
    """Ask the very Pango that Graphviz draws with, which would put a box for each of these characters."""
    library = ctypes.CDLL(extension)
    if not hasattr(library, "pango_layout_get_unknown_glyphs_count"):
        return []  # a build that draws with the system's own text engine and its fallback fonts

    def call(name: str, *arguments: Any) -> ctypes.c_void_p:
        function = getattr(library, name)
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    fonts = call("pango_cairo_font_map_get_default")
    layout = call("pango_layout_new", call("pango_font_map_create_context", fonts))

    def is_box(character: str) -> bool:
        library.pango_layout_set_text(layout, character.encode(), -1)
        return bool(library.pango_layout_get_unknown_glyphs_count(layout))

    return [
        character
        for character in sorted({*text}, reverse=True)
        if character.isprintable() and is_box(character)
    ]
