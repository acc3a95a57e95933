"""What SQL and SAS tell their reader, in comments and errors that no name can break out of."""

import re

from trees.core.base.formatting import one_line
from trees.core.derive import computed_notes, recipe_notes
from trees.core.models.protocol import Model


def refusal(name: str) -> str:
    """How the error of a query starts when it cannot take a column."""
    return f"The column {mention(name)} must hold"


def mention(name: str) -> str:
    return f"“{harmless(name)}”"


def harmless(text: str) -> str:
    """For a comment or a message: without what could end that, or what a client might act on."""
    return re.sub(r"""['"`$\\]""", "_", one_line(text)).replace("&", "＆")


def recipes(model: Model, engine: str) -> list[str]:
    """The derived columns that it computes, and those that it must be given."""
    required = "Required derived columns, which this export does not compute:"
    return [
        *_recipes("From those it computes:", computed_notes(model.used_features, engine)),
        *_recipes(required, recipe_notes(model.used_features, engine)),
    ]


def _recipes(title: str, notes: dict[str, str]) -> list[str]:
    """Quotes are curled, as some clients take a straight one in a comment for the start of a text."""
    lines = [title] if notes else []
    for name, recipe in notes.items():
        recipe = re.sub(r"'([^']*)'", r"‘\1’", re.sub(r'"([^"]*)"', r"“\1”", recipe))
        unharmed = harmless(recipe) == recipe and ";" not in recipe
        lines.append(f"  {mention(name)}: {recipe if unharmed else 'see its recipe in the text export'}")
    return lines
