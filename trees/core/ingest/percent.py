"""A percent sign that only some numbers have: 5.2 beside 5.2% is the same, or 100 times as much."""

import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.i18n import _
from trees.core.ingest.grid import matching
from trees.core.ingest.questions import Choice, Question

_SIGNED = r"\d.*%"
_BARE = r"^[-+(]?[\d.,' ]*[1-9][\d.,' ]*[-)]?$"  # zero is the same either way


def has_percent(texts: pa.Array) -> bool:
    return bool(matching(texts, _SIGNED).any())


def settle_percent(name: str, texts: pa.Array, answer: str | None, fitted: bool | None = None) -> pa.Array:
    """The texts as the answer says. `fitted` is whether a model's own table had the sign."""
    if answer == "add":
        return pc.if_else(
            matching(texts, _BARE), pc.replace_substring_regex(texts, r"([-)]?)$", r"%\1"), texts
        )
    if answer == "drop":
        return pc.replace_substring_regex(texts, " ?%", "")
    if answer is None and (fitted or has_percent(texts)):
        signed, bare = (
            texts.filter(matching(texts, pattern))[:1].to_pylist() for pattern in (_SIGNED, _BARE)
        )
        if signed and fitted is False:
            raise _unexpected_sign(name, signed[0])
        if bare:
            raise _missing_sign(name, bare[0], signed)
    return texts


def _missing_sign(name: str, bare: str, signed: list[str]) -> Question:
    if signed:
        asked = _("“{name}” has percentages such as “{signed}”, but “{bare}” has no % sign.")
    else:
        asked = _("The model’s table had percentages in “{name}”, but “{bare}” has no % sign.")
    return Question(
        asked.format(name=name, bare=bare, signed="".join(signed)),
        [
            Choice(_("{number} means {number}%").format(number=bare), {"percent": {name: "add"}}),
            Choice(_("Numbers without % are fractions, so 0.5 is 50%"), {"percent": {name: "keep"}}),
        ],
    )


def _unexpected_sign(name: str, signed: str) -> Question:
    asked = _("“{name}” has percentages such as “{signed}”, but the model’s table had plain numbers there.")
    return Question(
        asked.format(name=name, signed=signed),
        [
            Choice(_("The model’s table wrote 50% as 50"), {"percent": {name: "drop"}}),
            Choice(_("The model’s table wrote 50% as 0.5"), {"percent": {name: "keep"}}),
        ],
    )
