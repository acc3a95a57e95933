"""Graphviz's HTML-like labels. The user's text enters only through `escaped`."""

import html
import textwrap

from trees.core.base.formatting import one_line, width


def lines(texts: list[str]) -> str:
    """A whole label, of those that are not empty."""
    return f"<{table([f'<td>{text}</td>' for text in texts if text], padding=1)}>"


def large(text: str, points: int) -> str:
    return f'<font point-size="{points}"><b>{text}</b></font>'


def table(rows: list[str], *, padding: int = 0, spacing: int = 0) -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table border="0" cellborder="0" cellpadding="{padding}" cellspacing="{spacing}">{body}</table>'


def swatch(colour: str, across: int, down: int) -> str:
    return f'<td bgcolor="{colour}" fixedsize="true" width="{across}" height="{down}"></td>'


def escaped(text: str, across: int, most_lines: int) -> str:
    """Wrapped and cut short. Graphviz reads a backslash as an escape even inside an HTML label."""
    text = one_line(text)
    across = max(8, across * len(text) // max(1, width(text)))
    lines = textwrap.wrap(text, across, break_on_hyphens=False) or [f"“{text[:across]}”"]
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [" ".join(lines[most_lines - 1 :])[: across - 1] + "…"]
    # Its HTML reader also stumbles over a bare "]".
    return "<br/>".join(html.escape(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines)
